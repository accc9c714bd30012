# How much accuracy does a quota cost as its target rises, and how much fairness does it buy?
#
# figures/frontier.png sets the one against the other. overall.csv has each target's difference
# from the control, with an interval.

steps: 1
replicates: 5
k: 20

network:
  kind: bba
  nodes: 2000
  minority_ratio: 0.3
  homophily_ratio: 0.8
  triadic_closure: 0.5      # so that hidden links can be foreseen at all
  holdout: 0.1              # accuracy is judged on these hidden links

recommenders: [adamic_adar, gcn]
rerank: group_quota

sweep:
  rerank.target: [0.1, 0.2, 0.3, 0.4, 0.5]    # the minority's share of every list

arms:
  control: {rerank: null}   # has no target, so it runs once and is paired with each
  quota: {}
