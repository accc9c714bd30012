# How does fairness evolve among co-authors, and which network properties go with it?
#
# Cao et al.'s first and second questions, at their settings, on a stand-in for their DBLP network.
# It needs the `names` extra. NeuMF and NGCF take hours on a CPU; the paper made one replicate.

replicates: 5
k: [20, 50, 100]
network: {kind: replay, dataset: dblp}
recommenders: [random, gcn, lightgcn, fairdrop, bpr, neumf, ngcf]
