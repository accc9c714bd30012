# What if the minority ratio or the homophily ratio at Enron had moved another way?
#
# Cao et al.'s third question, at their settings. Each step draws a new network with as many people
# as that snapshot, whose features come from real people of their group.
# These 154 people stand in for the paper's 2,339: read the results at k = 20.

replicates: 5
k: [20, 50, 100]

network:
  kind: bba
  node_pool: enron
  edges_per_node: 12        # not in the paper; about what the last real snapshot has
  minority_ratio: 0.5
  homophily_ratio: 0.5

recommenders: [random, gcn, bpr]

arms:
  neutral: {}
  original: {network: {kind: replay, dataset: enron}}
  mr_increase: {network.minority_ratio: {start: 0.5, end: 0.9}}
  mr_decrease: {network.minority_ratio: {start: 0.5, end: 0.1}}
  hr_increase: {network.homophily_ratio: {start: 0.5, end: 0.9}}
  hr_decrease: {network.homophily_ratio: {start: 0.5, end: 0.1}}
baseline: neutral
