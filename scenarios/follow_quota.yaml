# Can a quota bring back a minority that "Who to Follow" hides, and what does it cost?
#
# Both groups mostly follow their own, which leaves the smaller one few followers.

steps: 16
replicates: 5
k: [3, 20]
measures: [pagerank_top]

network:
  kind: dpah
  nodes: 1000
  density: 0.01
  minority_ratio: 0.2
  homophily: {minority: 0.7, majority: 0.7}

recommenders: [wtf]

feedback:
  kind: position_biased
  cross_group_rate: {majority: 0.5, minority: 0.8}    # by the group of whoever gets the offer

arms:
  control: {}
  quota: {rerank: {kind: group_quota, target: proportional}}
