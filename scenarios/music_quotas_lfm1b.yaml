# What do cluster quotas do on Wundervald's own data, with her settings?
#
# Download the four files of https://zenodo.org/record/3475975 (1.1 GB) to $FAIRLOOP_DATA/lfm1b,
# or name their folder: --set network.folder=DIR

k: 30
list_length: 30
candidates: test

network: {kind: ratings, dataset: lfm1b}

recommenders: [user_item_avg, user_knn, user_knn_avg, nmf]

arms:
  top_n: {}
  quota:
    rerank: {kind: cluster_quota, weights: [0.90, 0.07, 0.03]}    # least to most popular
