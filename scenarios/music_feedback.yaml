# When listeners take up what they are recommended, does popularity snowball, and do quotas stop it?
#
# Ten rounds on Last.fm's data. An accepted artist gets its listener's median rating.
# figures/popularity_bias.png shows the result.

steps: 11
k: 10
list_length: 40             # room for offers beyond those that were declined

network: {kind: ratings, dataset: lastfm}

recommenders: [popularity, user_item_avg, nmf]

feedback: {kind: position_biased, active_share: 1}

arms:
  top_n: {}
  quota: {rerank: cluster_quota}
