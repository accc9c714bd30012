"""The one training loop, and what a model supplies to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.allocator import keeping_freed_memory
from models.arrays import Ints
from models.device import single_threaded
from models.graph import Graph
from models.learned.adam import Adam
from models.learned.gradients import Gradients
from models.learned.lazy_adam import LazyAdam
from models.learned.ops import Ops
from models.learned.recommenders import Learned
from models.learned.scorers import TensorScorer, ops_for
from models.recommender import Training
from models.spare_core import Meanwhile, spare_core

_WORTH_WAITING = 12
"""Rows of a table for each pair of a batch, from which only the batch's own are updated."""


class Net(nn.Module, ABC):
    """A model's parameters and maths, on one graph."""

    table: nn.Parameter
    """The one parameter whose rows belong to people or features."""
    row_ids: Ints
    """Who or what each row of `table` is for, so that a warm start can find it again."""
    negatives_keep_the_user = True
    """A negative is a non-neighbour of the positive's user, or else any unlinked pair."""
    is_only_a_table = False
    """Of users and then items, whose rows a batch reads only for its own."""

    def __init__(self, graph: Graph, ops: Ops) -> None:
        super().__init__()
        self.graph, self.ops = graph, ops
        self.positives = graph.adjacency
        """The (user, item) pairs to learn: each arc, or each link in both directions."""

    def begin_epoch(self, epoch: int) -> None:
        """A chance to change `positives`."""

    @abstractmethod
    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        """Both have a column per example: the positive pair, and below it its negatives."""

    @abstractmethod
    def scorer(self) -> TensorScorer: ...


def user_and_item_ids(graph: Graph) -> Ints:
    """`row_ids` for a table that holds everyone as a user, and then every item."""
    return np.concatenate([2 * graph.people, 2 * graph.items + 1])


class Trained(NamedTuple):
    scorer: TensorScorer
    row_ids: Ints
    parameters: dict[str, Tensor]


def train(settings: Learned, graph: Graph, training: Training, earlier: Trained | None) -> Trained:
    with single_threaded(), spare_core() as meanwhile:
        gradients = Gradients(meanwhile)
        ops = ops_for(training.device)(training.device, training.rng, gradients)
        net = settings.build(graph, ops)
        if earlier:
            _resume(net, earlier)
        with keeping_freed_memory(), torch.enable_grad():
            _descend(settings, net, gradients, meanwhile)
        with torch.no_grad():
            return Trained(net.eval().scorer(), net.row_ids, net.state_dict())


def _descend(settings: Learned, net: Net, gradients: Gradients, meanwhile: Meanwhile) -> None:
    if (lazy := _lazy_adam(settings, net, meanwhile)) is None:
        update = Adam(list(net.parameters()), settings.learning_rate, meanwhile)
        for users, items in batches(settings, net):
            update(gradients.of(net.loss(users, items), update.parameters))
        return
    for users, items in batches(settings, net):
        lazy.catch_up(rows := torch.cat([users[:1], items + net.graph.size]).numpy().ravel())
        lazy(rows, *gradients.of(net.loss(users, items), [net.table]))
    lazy.catch_up()


def _lazy_adam(settings: Learned, net: Net, meanwhile: Meanwhile) -> LazyAdam | None:
    if not ((batch := settings.batch_size) and net.is_only_a_table and net.table.is_cpu):
        return None
    if len(net.table) < _WORTH_WAITING * batch * (1 + settings.negatives):
        return None
    steps = settings.epochs * -(-net.positives.nnz // batch)
    return LazyAdam(net.table, settings.learning_rate, steps, meanwhile)


def batches(settings: Learned, net: Net) -> Iterator[Tensor]:
    """Each is shaped (user or item, the positive and then its negatives, example)."""
    ops, sampler = net.ops, net.ops.sampler(net.graph.excluded)
    positives = None
    for epoch in range(settings.epochs):
        net.begin_epoch(epoch)
        if positives is not net.positives:
            positives = net.positives
            ends = np.array(positives.tocoo().coords, np.int64)
            pairs = ops.tensor(ends.compress(sampler.choices[ends[0]] > 0, axis=1))
        if not (size := pairs.shape[1]):
            continue
        ordered = pairs
        if settings.batch_size is not None:
            ordered = pairs.gather(1, ops.permutation(size).expand(2, -1))
        examples = ordered[:, None].repeat(1, 1 + settings.negatives, 1)
        users, items = examples[:, 1:]
        if not net.negatives_keep_the_user:
            users[:] = sampler.users_of_pairs(users.shape)
        items[:] = sampler.items_for(users)
        yield from examples.split(settings.batch_size or size, dim=2)


def _resume(net: Net, earlier: Trained) -> None:
    """Copy the previous fit's parameters. Rows for newcomers keep their random start."""
    _, now, before = np.intersect1d(net.row_ids, earlier.row_ids, return_indices=True)
    table = net.table.detach().clone()
    table[now] = earlier.parameters["table"][before].to(table.device)
    net.load_state_dict({**earlier.parameters, "table": table})
