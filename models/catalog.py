"""The `kind` of each recommender and re-ranker. Each is imported only when it is used."""

ON_PEOPLE = {
    "random": "models.untrained.baselines:Random",
    "popularity": "models.untrained.baselines:Popularity",
    "common_neighbors": "models.untrained.mutual_friends:CommonNeighbors",
    "common_followed": "models.untrained.mutual_friends:CommonFollowed",
    "jaccard": "models.untrained.mutual_friends:Jaccard",
    "adamic_adar": "models.untrained.mutual_friends:AdamicAdar",
    "ppr": "models.untrained.walks:PersonalizedPageRank",
    "salsa": "models.untrained.salsa:Salsa",
    "wtf": "models.untrained.salsa:WhoToFollow",
    "als": "models.embedding.als:ALS",
    "node2vec": "models.embedding.node2vec:Node2Vec",
    "gcn": "models.learned.recommenders:GCN",
    "sage": "models.learned.recommenders:Sage",
    "gat": "models.learned.recommenders:GAT",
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
