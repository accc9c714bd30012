# Does ranking by PageRank reduce, keep or amplify the minority's share of the top?
#
# After Espín-Noboa et al. 2022, who find that it depends on the majority: whether that is
# homophilic (0.8), neutral (0.5) or heterophilic (0.2). See docs/replication.md.

replicates: 10
k: [10]
measures: [pagerank_top]    # the minority's share of the top tenth

network:
  kind: dpah
  nodes: 2000
  density: 0.0015
  minority_ratio: 0.2

recommenders: [ppr]

sweep:
  network.homophily.majority: [0.2, 0.5, 0.8]
  network.homophily.minority: [0.2, 0.5, 0.8]
