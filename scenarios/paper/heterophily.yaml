# Why does a GCN show no visibility disparity under extreme heterophily, where BPR shows a lot?
#
# Cao et al. report a rise for both. This varies what their networks had and a plain BBA network
# lacks: features and more links a person. It also varies the length of training.

steps: 1
replicates: 5
k: 100

network: {kind: bba, nodes: 2303, minority_ratio: 0.5, homophily_ratio: 0.1}

recommenders:
  - random
  - bpr
  - {name: gcn_untrained, kind: gcn, epochs: 0}
  - {name: gcn_20_epochs, kind: gcn, epochs: 20}
  - gcn
  - {name: gcn_1000_epochs, kind: gcn, epochs: 1000}

sweep:
  network.edges_per_node: [2, 5, 29]    # about DBLP's, Norwegian's and Enron's in the paper

arms:
  no_features: {}
  company_features: {network.node_pool: norwegian}
  word_features: {network.node_pool: enron}
