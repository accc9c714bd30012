"""The maths of `neumf`."""

import math
from contextlib import nullcontext
from itertools import pairwise

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from models.arrays import Ints, Scores
from models.graph import Graph
from models.learned.losses import cross_entropy
from models.learned.ops import Ops
from models.learned.recommenders import NeuMF
from models.learned.scorers import TensorScorer, ops_for
from models.learned.trainer import Net, user_and_item_ids
from models.ranking.scores import TensorScores
from models.ratings import rows_of, with_values
from models.spare_core import at_once, spare_core

_PAIRS_AT_ONCE = {"cpu": 1200, "cuda": 2**21}


class NeuMFNet(Net):
    """The table has a row [u, u'] for each user, and then [i, i'] for each item."""

    def __init__(self, settings: NeuMF, graph: Graph, ops: Ops) -> None:
        super().__init__(graph, ops)
        self.dropout, width = settings.dropout, settings.dimensions
        self.row_ids = user_and_item_ids(graph)
        self.table = ops.parameter(ops.rng.normal(0, 0.01, (len(self.row_ids), 2 * width)))

        def uniform(fan_in: int, *shape: int) -> nn.Parameter:  # as torch.nn.Linear starts
            return ops.parameter(ops.rng.uniform(-1, 1, shape) / math.sqrt(fan_in))

        shapes = list(pairwise([2 * width, *settings.hidden]))
        self.weights = nn.ParameterList(uniform(rows, rows, columns) for rows, columns in shapes)
        self.biases = nn.ParameterList(uniform(rows, columns) for rows, columns in shapes)
        joined = width + settings.hidden[-1]
        self.on_product, self.on_mlp = uniform(joined, width), uniform(joined, settings.hidden[-1])
        self.offset = uniform(joined, 1)

    def logits(self, users: Tensor, items: Tensor) -> Tensor:
        p = self.dropout * self.training
        rows = users.ravel(), items.ravel() + self.graph.size
        product, hidden = self.ops.pair_terms(self.table, *rows, self.on_product, p)
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            is_inner = layer < len(self.weights)
            hidden = self.ops.linear_relu_dropout(hidden, weight, bias, p * is_inner)
        logits = product + hidden @ self.on_mlp + self.offset
        return logits.view(items.shape)

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        return cross_entropy(self.logits(users, items))

    def scorer(self) -> TensorScorer:
        return _NeuMFScorer(self)


class _NeuMFScorer(TensorScorer):
    """`logits` for all pairs, with the first layer split into a user's and an item's half."""

    def __init__(self, net: NeuMFNet) -> None:
        users, items = net.table.detach().view(2, net.graph.size, 2, -1)
        on_user, on_item = net.weights[0].chunk(2)
        self.users, self.items = users[:, 0] * net.on_product, items[:, 0]
        self.user_halves = users[:, 1] @ on_user + net.biases[0]
        self.item_halves = items[:, 1] @ on_item
        _, *later = zip(net.weights, net.biases, strict=True)
        self.layers = [(weight.detach(), bias.detach()) for weight, bias in later]
        self.on_mlp, self.offset = net.on_mlp.detach(), net.offset.detach()

    def block(self, users: Ints) -> Tensor:
        scores = self.users[users] @ self.items.T + self.offset
        pairs = _PAIRS_AT_ONCE[scores.device.type]
        rows = max(1, pairs // len(self.items))
        by_user, by_item = self.user_halves[users].split(rows), self.item_halves.split(pairs)
        blocks = [
            (block, user_rows, item_rows)
            for some, user_rows in zip(scores.split(rows), by_user, strict=True)
            for block, item_rows in zip(some.split(pairs, 1), by_item, strict=True)
        ]
        with spare_core() if scores.is_cpu else nullcontext(at_once) as meanwhile:
            pending = meanwhile(self._add_mlp, blocks[len(blocks) // 2 :])
            self._add_mlp(blocks[: len(blocks) // 2])
            pending.result()
        return scores

    def among(self, users: Ints, candidates: csr_array) -> Scores | TensorScores:
        if not candidates.nnz:
            return candidates
        pairs, device = (
            np.array([users[rows_of(candidates)], candidates.indices], np.int64),
            self.items.device,
        )
        scores = []
        for user, item in torch.tensor(pairs, device=device).split(_PAIRS_AT_ONCE[device.type], 1):
            products = (self.users[user] * self.items[item]).sum(dim=1) + self.offset
            scores.append(products + self._mlp(self.user_halves[user] + self.item_halves[item]))
        return with_values(candidates, torch.cat(scores).cpu().numpy())

    def _add_mlp(self, blocks: list[tuple[Tensor, Tensor, Tensor]]) -> None:
        for scores, user_rows, item_rows in blocks:
            scores += self._mlp((user_rows[:, None] + item_rows).flatten(0, 1)).view(scores.shape)

    def _mlp(self, sums: Tensor) -> Tensor:
        """From each pair's two halves of the first layer, which it overwrites."""
        hidden = sums.relu_()
        for weight, bias in self.layers:
            hidden = ops_for(sums.device.type).matmul(hidden, weight, bias, relu=True)
        return (hidden @ self.on_mlp).flatten()
