# How visible were women in recommendations among Enron's employees, month by month?
#
# 19 monthly snapshots of who had written to whom. These 154 people stand in for Cao et al.'s
# larger Enron network. The data is downloaded on first use, unless it is in $FAIRLOOP_DATA/enron.

k: [5, 10, 20]              # a list of 100 would hold nearly everyone

network:
  kind: replay
  dataset: enron
  # The rest are this data set's defaults.
  first: 2000-07
  last: 2002-01
  horizon: 5                # accuracy is judged on the new links of the next 5 months
  feature_columns: {subject: text}

recommenders: [random, adamic_adar, gcn, lightgcn, fairdrop, bpr]
