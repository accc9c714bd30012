# Do quotas on popularity clusters lessen a music recommender's bias towards popular artists?
#
# Wundervald's study, on the Last.fm data of HetRec 2011, which stands in for hers. The data is
# downloaded on first use, unless it is in $FAIRLOOP_DATA/lastfm.

k: 5                        # a user has about 10 held-out artists
candidates: test            # rank those, as both papers do

network: {kind: ratings, dataset: lastfm}

recommenders: [user_item_avg, user_knn, user_knn_avg, nmf]

arms:
  top_n: {}
  quota: {rerank: cluster_quota}
