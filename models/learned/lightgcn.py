"""The maths of `lightgcn`."""

from torch import Tensor

from models.graph import Graph
from models.learned.losses import bpr_loss
from models.learned.ops import Ops
from models.learned.recommenders import LightGCN
from models.learned.scorers import TensorScorer, cosine_scorer
from models.learned.trainer import Net


class LightGCNNet(Net):
    def __init__(self, settings: LightGCN, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.layers, self.row_ids = settings.layers, graph.people
        self.table = ops.xavier_uniform(graph.size, settings.dimensions)
        self.propagate = ops.propagation(graph.adjacency)

    def encode(self) -> Tensor:
        total: Tensor = self.table
        for _ in range(self.layers):
            total = self.table + self.propagate(total)
        return total / (self.layers + 1)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return bpr_loss(self.ops.pair_scores(self.encode(), users, items))

    def scorer(self) -> TensorScorer:
        return cosine_scorer(self.encode())
