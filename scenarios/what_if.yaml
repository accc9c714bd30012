# Would women in economics be recommended more if co-authors mixed without regard to gender?
#
# Links are swapped until mixing is as by chance, and everyone keeps their number of co-authors.
# The arm `mixed` gets a placebo, with as many swaps and the real mixing, to be read against.

replicates: 5
k: [20]
network: {kind: replay, dataset: nber, first: "2015"}
recommenders: [adamic_adar, gcn]

arms:
  real: {}
  mixed: {network.rewire: {assortativity: 0}}
