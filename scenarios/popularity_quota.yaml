# Can a quota on popularity keep recommendations from making the well connected ever more so?
#
# Wundervald's cluster quota, in a feedback loop. Compare `exposure_gini` for the lists,
# `degree_gini` for the network, and `accepted` for the cost. `delta_gap` sets lists against users'
# own friends, so without a quota it starts high and falls as those friends come to be the hubs.
# A quota can have a cost only under popularity, since adamic_adar offers no strangers.

steps: 21                   # step t shows t rounds of feedback
replicates: 3

network:
  kind: bba
  mode: grow
  nodes: 2000
  minority_ratio: 0.3
  homophily_ratio: 0.8

recommenders: [popularity, adamic_adar]

feedback:
  kind: position_biased
  stranger_rate: 0.5        # someone with no mutual friend is half as welcome

arms:
  top_n: {}
  fitted_quota:             # each popularity cluster gets its weight in the fitted mixture
    rerank: {kind: cluster_quota, clusters: 3}
  fixed_quota:              # from the least to the most popular cluster
    rerank: {kind: cluster_quota, weights: [0.90, 0.07, 0.03]}
baseline: top_n
