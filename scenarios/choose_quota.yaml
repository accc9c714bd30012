# Which quota gives the minority its share of the majority's lists, at the least cost?
#
# The groups keep to themselves, and take up less than a third as many offers across groups, so a
# quota has a price. choice.csv has the answer, and overall.csv every target's value and cost.

goal: {measure: mv_majority_users, at_least: 0.2, cost: accepted}

steps: 12
replicates: 8               # enough to tell neighbouring targets apart
k: 10

network: {kind: bba, mode: grow, nodes: 1000, minority_ratio: 0.2, homophily_ratio: 0.9}

recommenders: [adamic_adar, ppr]
feedback: {kind: position_biased, cross_group_rate: 0.3}
rerank: {kind: group_quota, at_least: true}     # only ever promotes the minority

sweep:
  rerank.target: [0.1, 0.2, 0.3, 0.4, 0.5]

arms:
  control: {rerank: null}
  quota: {}
