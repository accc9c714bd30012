# Over the next five years, what would a quota do for women in economics, and at what cost?
#
# The co-author network of 2020, the data's last whole year, is projected to 2025. Offers act on top.
# `fairloop backtest projection --periods 5` shows how far such a projection can be trusted.

replicates: 5
k: [20]
network: {kind: replay, dataset: nber, first: "2020", last: "2020", project: 5}
recommenders: [adamic_adar]

feedback:                   # assumed; `fairloop calibrate` fits these to a log of offers
  kind: position_biased
  rate: 0.5
  cross_group_rate: 0.8

arms:
  control: {}
  quota: {rerank: {kind: group_quota, target: proportional}}
