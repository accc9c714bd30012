# Which mixes of group size and homophily make recommendations lopsided?
#
# A phase diagram of visibility disparity (figures/phase.png). Each point is a network of its own.

steps: 1
k: [20, 100]

network: {kind: bba, nodes: 1000}

recommenders: [random, gcn, bpr]

sweep:                      # every combination
  network.minority_ratio: [0.1, 0.2, 0.3, 0.4, 0.5]
  network.homophily_ratio: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
