# How does fairness evolve among Enron's employees, and which network properties go with it?
#
# Cao et al.'s first and second questions, at their settings. These 154 people stand in for their
# 2,339, so a list of 100 holds most of them: read the results at k = 20.

replicates: 5
k: [20, 50, 100]
network: {kind: replay, dataset: enron}
recommenders: [random, gcn, lightgcn, fairdrop, bpr, neumf, ngcf]
