"""The one training loop, and what a model supplies to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from models.arrays import Ints, Scores
from models.device import single_threaded
from models.graph import Graph
from models.learned.adam import Adam
from models.learned.ops import Ops
from models.learned.scorers import Scorer, ops_for
from models.ranking.top_k import Score, TensorScores
from models.recommender import Recommender, Training
from models.settings import Count, Positive, Whole
from models.spare_core import spare_core

Width = Annotated[Count, Field(le=4096)]
Depth = Annotated[Count, Field(le=32)]


class Net(nn.Module, ABC):
    """A model's parameters and maths, on one graph."""

    table: nn.Parameter
    """The one parameter whose rows belong to people or features."""
    row_ids: Ints
    """Who or what each row of `table` is for, so that a warm start can find it again."""
    negatives_keep_the_user = True
    """A negative is a non-neighbour of the positive's user, or else any unlinked pair."""

    def __init__(self, graph: Graph, ops: Ops) -> None:
        super().__init__()
        self.graph, self.ops = graph, ops
        self.positives = graph.adjacency
        """The (user, item) pairs to learn: each link in both directions."""

    def begin_epoch(self, epoch: int) -> None:
        """A chance to change `positives`."""

    @abstractmethod
    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        """Both have a column per example: the positive pair, and below it its negatives."""

    @abstractmethod
    def scorer(self) -> Scorer: ...


def user_and_item_ids(graph: Graph) -> Ints:
    """`row_ids` for a table that holds everyone as a user, and then every item."""
    return np.concatenate([2 * graph.people, 2 * graph.items + 1])


class Learned(Recommender):
    """A recommender trained with Adam on links and fresh uniform non-neighbours."""

    dimensions: Width = 64
    learning_rate: Positive = 0.001
    epochs: Whole = 100
    negatives: Annotated[Count, Field(le=100)] = 1
    """Per positive."""
    batch_size: Count | None = None
    """Positives per update; None takes all at once."""

    @abstractmethod
    def build(self, graph: Graph, ops: Ops) -> Net: ...

    def fit(self, graph: Graph, training: Training) -> None:
        with single_threaded(), spare_core() as meanwhile, torch.enable_grad():
            ops = ops_for(training.device)(training.device, training.rng, meanwhile)
            net = self.build(graph, ops)
            if training.warm_start:
                self._resume(net)
            update = Adam(list(net.parameters()), self.learning_rate, meanwhile)
            for users, items in self._batches(net):
                update(ops.gradients(net.loss(users, items), update.parameters))
            with torch.no_grad():
                self._scorer = net.eval().scorer()
        self._learned: tuple[Ints, dict[str, Tensor]] = (net.row_ids, net.state_dict())

    def score(self, users: Ints) -> Scores:
        with single_threaded():
            return self._scorer(users).cpu().numpy()

    def scorer(self) -> Score:
        if type(self).score is Learned.score:
            return lambda users: TensorScores(self._scorer(users))
        return self.score

    def _batches(self, net: Net) -> Iterator[Tensor]:
        """Each is shaped (user or item, the positive and then its negatives, example)."""
        ops, sampler = net.ops, net.ops.sampler(net.graph.excluded)
        positives = None
        for epoch in range(self.epochs):
            net.begin_epoch(epoch)
            if positives is not net.positives:
                positives = net.positives
                ends = np.array(positives.tocoo().coords, np.int64)
                pairs = ops.tensor(ends.compress(sampler.choices[ends[0]] > 0, axis=1))
            if not (size := pairs.shape[1]):
                continue
            ordered = pairs
            if self.batch_size is not None:
                ordered = pairs.gather(1, ops.permutation(size).expand(2, -1))
            examples = ordered[:, None].repeat(1, 1 + self.negatives, 1)
            users, items = examples[:, 1:]
            if not net.negatives_keep_the_user:
                users[:] = sampler.users_of_pairs(users.shape)
            items[:] = sampler.items_for(users)
            yield from examples.split(self.batch_size or size, dim=2)

    def _resume(self, net: Net) -> None:
        """Copy the previous fit's parameters. Rows for newcomers keep their random start."""
        row_ids, state = self._learned
        _, now, before = np.intersect1d(net.row_ids, row_ids, return_indices=True)
        table = net.table.detach().clone()
        table[now] = state["table"][before].to(table.device)
        net.load_state_dict({**state, "table": table})
