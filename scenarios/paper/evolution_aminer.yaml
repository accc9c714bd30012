# How does fairness evolve among AMiner's co-authors, and which network properties go with it?
#
# Cao et al.'s first and second questions, at their settings, on AMiner's citation data.
# Bring its files: --set network.folder=DIR. It needs the `names` extra.

replicates: 5
k: [20, 50, 100]
network: {kind: replay, dataset: aminer}
recommenders: [random, gcn, lightgcn, fairdrop, bpr, neumf, ngcf]
