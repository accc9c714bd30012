"""The one training loop, and what a model supplies to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.optim.adam import adam

from models.arrays import Ints, Scores
from models.device import single_threaded
from models.graph import Graph
from models.learned.cpu_ops import CpuOps
from models.learned.negatives import NegativeSampler
from models.learned.ops import Ops
from models.learned.scorers import Scorer
from models.recommender import Recommender, Training
from models.settings import Count, Positive, Whole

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
        ops = (CpuOps if training.device == "cpu" else Ops)(training.device, training.rng)
        with single_threaded(), torch.enable_grad():
            net = self.build(graph, ops)
            if training.warm_start:
                self._resume(net)
            update = _Adam(list(net.parameters()), self.learning_rate)
            for users, items in self._batches(net):
                update(net.loss(users, items))
            with torch.no_grad():
                self._scorer = net.eval().scorer()
        self._learned: tuple[Ints, dict[str, Tensor]] = (net.row_ids, net.state_dict())

    def score(self, users: Ints) -> Scores:
        with single_threaded():
            return self._scorer(users)

    def _batches(self, net: Net) -> Iterator[Tensor]:
        """Each is shaped (user or item, the positive and then its negatives, example)."""
        rng, sampler = net.ops.rng, NegativeSampler(net.graph.excluded)
        positives = None
        for epoch in range(self.epochs):
            net.begin_epoch(epoch)
            if positives is not net.positives:
                positives = net.positives
                pairs = np.array(positives.tocoo().coords, np.int64)
                pairs = pairs.compress(sampler.choices[pairs[0]] > 0, axis=1)
            if not (size := pairs.shape[1]):
                continue
            ordered = (
                pairs if self.batch_size is None else pairs.take(rng.permutation(size), axis=1)
            )
            examples = np.repeat(ordered[:, None], 1 + self.negatives, axis=1)
            users, items = examples[:, 1:]
            if not net.negatives_keep_the_user:
                users[:] = sampler.users_of_pairs(users.shape, rng)
            items[:] = sampler.items_for(users, rng)
            yield from net.ops.tensor(examples).split(self.batch_size or size, dim=2)

    def _resume(self, net: Net) -> None:
        """Copy the previous fit's parameters. Rows for newcomers keep their random start."""
        row_ids, state = self._learned
        _, now, before = np.intersect1d(net.row_ids, row_ids, return_indices=True)
        table = net.table.detach().clone()
        table[now] = state["table"][before].to(table.device)
        net.load_state_dict({**state, "table": table})


class _Adam:
    """Fused Adam through torch's functional form; its optimiser class takes a second to import."""

    def __init__(self, parameters: list[Tensor], learning_rate: float) -> None:
        self.parameters, self.learning_rate = parameters, learning_rate
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.steps = [parameter.new_zeros(()) for parameter in parameters]

    def __call__(self, loss: Tensor) -> None:
        # The fused kernel reads a gradient's memory in its parameter's order.
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self.parameters)]
        with torch.no_grad():
            adam(
                self.parameters,
                gradients,
                self.means,
                self.squares,
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self.learning_rate,
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )
