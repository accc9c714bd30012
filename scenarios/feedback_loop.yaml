# What do 20 rounds of accepted recommendations do to a network, and what does a quota change?
#
# Three arms start from the same network. overall.csv has each difference with its interval. The
# quota can have a cost only under gcn, since adamic_adar offers no strangers.

steps: 21                   # step t shows t rounds of feedback
replicates: 3

network:
  kind: bba
  mode: grow                # one lasting network; with `nodes` constant, only feedback changes it
  nodes: 2000
  minority_ratio: 0.3
  homophily_ratio: 0.8

recommenders: [adamic_adar, gcn]

feedback:
  kind: position_biased     # higher offers are accepted more often
  active_share: 0.2         # of people get offers at each step
  shown: 3
  stranger_rate: 0.5        # someone with no mutual friend is half as welcome

arms:
  no_feedback: {feedback: null}
  feedback: {}
  quota:
    rerank: {kind: group_quota, target: proportional}
baseline: feedback          # so the quota's effects are its own, not those of feedback too
