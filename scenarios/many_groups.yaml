# Which of four groups do recommendations leave behind, and does a quota for all of them help?
#
# The group `south` links mostly to others, while the rest keep to their own. groups.csv has each
# group's numbers.

steps: 11
replicates: 5
k: [5, 20]

network:
  kind: bba
  mode: grow
  nodes: 2000
  groups: {north: 0.5, east: 0.25, south: 0.15, west: 0.1}
  homophily_ratio: {north: 0.8, east: 0.7, south: 0.2, west: 0.7}

recommenders: [adamic_adar]

feedback: {kind: position_biased, cross_group_rate: 0.5}

arms:
  control: {}
  quota: {rerank: {kind: group_quota, target: proportional}}    # or a share for each group
