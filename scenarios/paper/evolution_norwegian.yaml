# How does fairness evolve on Norway's boards, and which network properties go with it?
#
# Cao et al.'s first and second questions, at their settings and on their data. The same runs answer
# both: the figures over time, and correlations.csv and forecast.csv.

replicates: 5
k: [20, 50, 100]
network: {kind: replay, dataset: norwegian}
recommenders: [random, gcn, lightgcn, fairdrop, bpr, neumf, ngcf]
