# How does fairness evolve among Enron's employees, and which network properties go with it?
#
# Cao et al.'s first and second questions, at their settings, on CMU's Enron corpus.
# Bring its files: --set network.folder=DIR. It needs the `names` extra.

replicates: 5
k: [20, 50, 100]
network: {kind: replay, dataset: enron_maildir}
recommenders: [random, gcn, lightgcn, fairdrop, bpr, neumf, ngcf]
