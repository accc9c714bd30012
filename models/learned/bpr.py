from torch import Tensor

from models.graph import Graph
from models.learned.losses import bpr_loss
from models.learned.ops import Ops
from models.learned.scorers import DotScorer, Scorer
from models.learned.trainer import Learned, Net, user_and_item_ids
from models.settings import Count


class BPR(Learned):
    """A vector per user and per item, ranked by dot product (Rendle et al. 2009).

    Each person is both. On ratings, it learns who has rated what, and ignores the values.
    """

    works_on = ("people", "ratings")

    batch_size: Count | None = 2048

    def build(self, graph: Graph, ops: Ops) -> Net:
        return BPRNet(self, graph, ops)


class BPRNet(Net):
    def __init__(self, settings: BPR, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.row_ids = user_and_item_ids(graph)
        self.table = ops.xavier_normal([graph.size, len(graph.items)], settings.dimensions)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return bpr_loss(self.ops.pair_scores(self.table, users, items + self.graph.size))

    def scorer(self) -> Scorer:
        return DotScorer(*self.table.tensor_split([self.graph.size]))
