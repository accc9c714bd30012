# Does a homophilic minority gain exposure beyond its share, and a heterophilic one lose it?
#
# After Fabbri et al. 2022, on simulated networks in place of their rewired real ones. groups.csv
# has the inequality of exposure within each group. See docs/replication.md. It needs the als extra.

steps: 21
replicates: 5
k: [3]
candidates: two_hop

network:
  kind: dpah
  nodes: 3000
  density: 0.003
  minority_ratio: 0.3
  homophily: {majority: 0.5, minority: 0.5}

recommenders: [random, adamic_adar, {kind: salsa, scope: two_hop}, als]

feedback: {kind: position_biased, active_share: 0.2, shown: 3}

arms:
  neutral: {}
  homophilic: {network.homophily.minority: 0.8}
  heterophilic: {network.homophily.minority: 0.2}
