"""The `kind` of each recommender and re-ranker. Each is imported only when it is used."""

ON_PEOPLE = {
    "random": "models.untrained.baselines:Random",
    "popularity": "models.untrained.baselines:Popularity",
    "common_neighbors": "models.untrained.mutual_friends:CommonNeighbors",
    "jaccard": "models.untrained.mutual_friends:Jaccard",
    "adamic_adar": "models.untrained.mutual_friends:AdamicAdar",
    "ppr": "models.untrained.walks:PersonalizedPageRank",
    "salsa": "models.untrained.walks:Salsa",
    "gcn": "models.learned.recommenders:GCN",
    "lightgcn": "models.learned.recommenders:LightGCN",
    "fairdrop": "models.learned.recommenders:FairDrop",
    "bpr": "models.learned.recommenders:BPR",
    "neumf": "models.learned.recommenders:NeuMF",
    "ngcf": "models.learned.recommenders:NGCF",
}
PREDICTORS = {
    "user_item_avg": "models.predictors.average:UserItemAverage",
    "user_knn": "models.predictors.knn:UserKNN",
    "user_knn_avg": "models.predictors.knn:UserKNNAverage",
    "nmf": "models.predictors.nmf:NMF",
}
RECOMMENDERS = ON_PEOPLE | PREDICTORS

RERANKERS = {
    "cluster_quota": "models.rerankers.cluster_quota:ClusterQuota",
    "group_quota": "models.rerankers.group_quota:GroupQuota",
    "fa_ir": "models.rerankers.fa_ir:FaIr",
}
