"""The `kind` of each recommender and re-ranker. Import paths keep torch out until it is needed."""

RECOMMENDERS = {
    "random": "models.untrained.random:Random",
    "popularity": "models.untrained.popularity:Popularity",
    "common_neighbors": "models.untrained.mutual_friends:CommonNeighbors",
    "jaccard": "models.untrained.mutual_friends:Jaccard",
    "adamic_adar": "models.untrained.mutual_friends:AdamicAdar",
    "ppr": "models.untrained.walks:PersonalizedPageRank",
    "salsa": "models.untrained.walks:Salsa",
    "gcn": "models.learned.gcn:GCN",
    "lightgcn": "models.learned.lightgcn:LightGCN",
    "fairdrop": "models.learned.fairdrop:FairDrop",
    "bpr": "models.learned.bpr:BPR",
    "neumf": "models.learned.neumf:NeuMF",
    "ngcf": "models.learned.ngcf:NGCF",
    "user_item_avg": "models.predictors.average:UserItemAverage",
    "user_knn": "models.predictors.knn:UserKNN",
    "user_knn_avg": "models.predictors.knn:UserKNNAverage",
    "nmf": "models.predictors.nmf:NMF",
}

RERANKERS = {
    "cluster_quota": "models.rerankers.cluster_quota:ClusterQuota",
    "group_quota": "models.rerankers.group_quota:GroupQuota",
    "fa_ir": "models.rerankers.fa_ir:FaIr",
}
