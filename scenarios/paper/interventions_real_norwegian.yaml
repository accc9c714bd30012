# What if the minority ratio or the homophily ratio of Norway's real boards were another?
#
# Cao et al.'s four interventions, on the real last snapshot in place of a simulated one. Labels
# move to change the minority ratio, and links are swapped to change the homophily ratio.
# A minority of 10% cannot have half of all links across groups unless it is far better connected.
# So where the paper holds the homophily ratio at 0.5, these arms hold assortativity at 0.

replicates: 5
k: [20, 50, 100]

network:
  kind: replay
  dataset: norwegian
  first: 62
  relabel: {minority_ratio: 0.5, assortativity: 0}

recommenders: [random, gcn, bpr]

arms:
  neutral: {}
  original: {network.relabel: null}
  mr_increase: {network.relabel.minority_ratio: 0.9}
  mr_decrease: {network.relabel.minority_ratio: 0.1}
  hr_increase: {network.rewire: {homophily_ratio: 0.9}}  # each gets a placebo arm
  hr_decrease: {network.rewire: {homophily_ratio: 0.1}}
baseline: neutral
