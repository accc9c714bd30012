# Did co-author recommendations in economics grow fairer to women?
#
# 16 yearly snapshots of who had written an NBER working paper with whom. The data is downloaded
# on first use, unless it is in $FAIRLOOP_DATA/nber.

network:
  kind: replay
  dataset: nber
  # The rest are this data set's defaults.
  first: "2000"
  last: "2015"
  horizon: 5                # accuracy is judged on the new links of the next 5 years
  feature_columns: {title: text}

recommenders: [random, adamic_adar, gcn, bpr]
