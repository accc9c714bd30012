# Did co-author recommendations in computer science grow fairer to women?
#
# 9 yearly snapshots of 15 venues, which stand in for Cao et al.'s DBLP network. The data is
# downloaded on first use, unless it is in $FAIRLOOP_DATA/dblp.
# Gender is estimated from names, which needs the `names` extra and leaves many people out.
# To use your own labels instead: --set network.people=labels.csv

network:
  kind: replay
  dataset: dblp
  # The rest are this data set's defaults.
  first: "2007"
  last: "2015"
  horizon: 5                # accuracy is judged on the new links of the next 5 years
  feature_columns: {title: text}

recommenders: [random, adamic_adar, gcn]
