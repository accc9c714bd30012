# After 30 rounds of accepted recommendations, how visible is the minority among follows?
#
# After Ferrara et al. 2022. In each round everyone follows their top offer, and unfollows someone
# at random. See docs/replication.md. node2vec takes most of the time.

steps: 31
k: [1, 10]
measures: [pagerank_top]    # their measure of the minority's visibility

network:
  kind: dpah
  nodes: 1000
  density: 0.03
  minority_ratio: 0.3

# With direction, common_neighbors is their "two-hops".
recommenders: [ppr, wtf, common_neighbors, common_followed, node2vec]

feedback: {kind: top, active_share: 1, shown: 1, rewire: true}

sweep:
  network.homophily.majority: [0.2, 0.8]
  network.homophily.minority: [0.2, 0.8]
