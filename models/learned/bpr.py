"""The maths of `bpr`."""

from torch import Tensor

from models.graph import Graph
from models.learned.losses import bpr_loss
from models.learned.ops import Ops
from models.learned.recommenders import BPR
from models.learned.scorers import DotScorer, TensorScorer
from models.learned.trainer import Net, user_and_item_ids


class BPRNet(Net):
    def __init__(self, settings: BPR, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.row_ids = user_and_item_ids(graph)
        self.table = ops.xavier_normal([graph.size, len(graph.items)], settings.dimensions)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return bpr_loss(self.ops.pair_scores(self.table, users, items + self.graph.size))

    def scorer(self) -> TensorScorer:
        return DotScorer(*self.table.tensor_split([self.graph.size]))
