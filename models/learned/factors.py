"""The maths of `bpr`, and of `ngcf`, which passes its user and item vectors through layers."""

import numpy as np
import torch
from scipy.sparse import block_array
from torch import Tensor, nn

from models.graph import Graph
from models.learned.losses import bpr_loss
from models.learned.ops import Ops, normalized
from models.learned.receptive_fields import Field, ReceptiveFields
from models.learned.recommenders import BPR, NGCF
from models.learned.scorers import DotScorer, TensorScorer
from models.learned.trainer import Net, user_and_item_ids


class BPRNet(Net):
    is_only_a_table = True

    def __init__(self, settings: BPR, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.row_ids = user_and_item_ids(graph)
        self.table = ops.xavier_normal([graph.size, len(graph.items)], settings.dimensions)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return bpr_loss(self.ops.pair_scores(self.table, users, items + self.graph.size))

    def scorer(self) -> TensorScorer:
        return DotScorer(*self.table.tensor_split([self.graph.size]))


class NGCFNet(BPRNet):
    is_only_a_table = False

    def __init__(self, settings: NGCF, graph: Graph, ops: Ops) -> None:
        super().__init__(settings, graph, ops)
        self.settings, width, layers = settings, settings.dimensions, range(settings.layers)
        sides = [[ops.xavier_normal([width], width) for _ in layers] for _ in ("W1", "W2")]
        self.weights = nn.ParameterList(
            torch.cat(pair).detach() for pair in zip(*sides, strict=True)
        )
        # Two biases, as in RecBole: under Adam their sum moves twice as fast as one would.
        self.biases = nn.ParameterList(ops.parameter(np.zeros((2, width))) for _ in layers)
        links = graph.adjacency
        self.fields = ReceptiveFields(
            normalized(block_array([[None, links], [links.T, None]], format="csr")), ops
        )

    def encode(self, fields: list[Field]) -> list[Tensor]:
        layers: list[Tensor] = [self.table]
        p = self.settings.dropout * self.training
        for field, weight, bias in zip(fields, self.weights, self.biases, strict=True):
            terms = self.ops.sums_and_products(*field.own_and_neighbours(layers[-1]))
            mixed = self.ops.linear(terms, weight, bias.sum(dim=0))
            layers.append(self.ops.leaky_unit_rows(mixed, 0.2, p))
        return layers

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        items = items + self.graph.size
        rows = torch.cat([users[:1], items])
        table, *later = self.encode(fields := self.fields.of(rows, self.settings.layers))
        on_table = self.ops.pair_scores(table, torch.cat([users, rows]), torch.cat([items, rows]))
        scores, own_squares = on_table.tensor_split([len(users)])
        for field, layer in zip(fields, later, strict=True):
            scores = scores + self.ops.pair_scores(layer, field.place(users), field.place(items))
        # Every layer after the table adds exactly 1 to a vector's squared norm.
        norms = (own_squares + self.settings.layers).sum(dim=1).sqrt()
        return bpr_loss(scores) + self.settings.penalty * norms.sum() / users.shape[1]

    def scorer(self) -> TensorScorer:
        layers = self.encode([self.fields.whole] * self.settings.layers)
        return DotScorer(*torch.cat(layers, dim=1).tensor_split([self.graph.size]))
