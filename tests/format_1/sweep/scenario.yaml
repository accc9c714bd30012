name: sweep
seed: 0
replicates: 2
k:
- 3
save: []
steps: 1
network:
  kind: bba
  holdout: null
  mode: grow
  nodes: 12
  edges_per_node: 2
  minority_ratio: 0.25
  homophily_ratio: 0.5
  triadic_closure: 0.0
  node_pool: null
recommenders:
- kind: adamic_adar
retrain_every: 1
warm_start: false
list_length: 3
candidates: all
rerank:
  kind: group_quota
  start: 0
  stop: null
  method: systematic
  at_least: false
feedback:
  kind: top
  start: 0
  stop: null
  active_share: 0.2
  shown: 3
  rate: 1.0
  cross_group_rate: 1.0
  stranger_rate: 1.0
  activity: uniform
  repeat_declined: false
  rewire: false
agent: null
sweep:
  rerank.target:
  - parity
  - 0.25
arms:
  control:
    rerank: null
  quota: {}
baseline: control
