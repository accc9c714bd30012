"""Uniform draws of what is not a link."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from models.arrays import Floats, Ints
from models.compiled import compiled

if TYPE_CHECKING:
    from models.learned.ops import Ops

_IN_STEP = 256


class NegativeSampler:
    """Finds the n-th item outside a user's excluded ones directly, so it never has to retry."""

    def __init__(self, excluded: csr_array, ops: Ops) -> None:
        excluded, self._ops = excluded.sorted_indices(), ops
        starts = excluded.indptr.astype(np.int64)
        self.choices: Ints = excluded.shape[1] - np.diff(starts)
        """How many negatives each user has."""
        self._pairs = max(int(self.choices.sum()), 1)
        # How many negatives come before each excluded item, in its own row.
        before = excluded.indices - np.arange(excluded.nnz) + starts[:-1].repeat(np.diff(starts))
        self._starts, self._choices, self._totals = map(
            ops.tensor, (starts, self.choices, np.r_[0, self.choices.cumsum()])
        )
        self._before = self._searchable(before)

    def items_for(self, users: Tensor) -> Tensor:
        """An item for each of some users, shaped like them."""
        choices = self._choices[users]
        nth = (self._ops.uniform(users.shape) * choices).long() % choices  # CUDA can draw a 1
        passed = torch.searchsorted(self._before, self._totals[users] + nth, right=True)
        return nth + passed - self._starts[users]

    def users_of_pairs(self, shape: tuple[int, ...]) -> Tensor:
        """Users by their number of negatives, so that with `items_for` all pairs are as likely."""
        return torch.searchsorted(self._totals, self._ops.below(self._pairs, shape), right=True) - 1

    def _searchable(self, before: Ints) -> Tensor:
        """Counted over all rows, which makes one ascending array."""
        earlier = self._totals[:-1].repeat_interleave(self._starts.diff(), output_size=len(before))
        return self._ops.tensor(before) + earlier


class CpuNegativeSampler(NegativeSampler):
    """The same draws, by searching only where the answer can be."""

    def items_for(self, users: Tensor) -> Tensor:
        arrays = (self._starts, self._before, self._choices, users, self._ops.uniform(users.shape))
        return torch.from_numpy(_outside(*(a.numpy().ravel() for a in arrays))).view(users.shape)

    def users_of_pairs(self, shape: tuple[int, ...]) -> Tensor:
        pairs = self._ops.below(self._pairs, shape).numpy().ravel()
        return torch.from_numpy(_owners(self._totals.numpy(), pairs)).view(shape)

    def _searchable(self, before: Ints) -> Tensor:
        return torch.from_numpy(
            np.pad(before.astype(np.int32), (0, 1))
        )  # a finished search looks on


@compiled()
def _outside(starts: Ints, before: Ints, choices: Ints, users: Ints, draws: Floats) -> Ints:
    """Bisects for many users in step, so that no branch hangs on a comparison."""
    items = np.empty_like(users)
    places, spans, nths = np.empty((3, _IN_STEP), np.int64)
    for first in range(0, len(users), _IN_STEP):
        some, widest = users[first : first + _IN_STEP].view(np.uint64), 0
        for i, user in enumerate(some):
            places[i], spans[i] = starts[user], starts[1:][user] - starts[user]
            nths[i], widest = int(draws[first + i] * choices[user]), max(widest, spans[i])
        while widest:
            for i in range(len(some)):
                half = spans[i] >> 1
                places[i] += (spans[i] - half) * (before[np.uint64(places[i] + half)] <= nths[i])
                spans[i] = half
            widest >>= 1
        for i, user in enumerate(some):
            items[first + i] = nths[i] + places[i] - starts[user]
    return items


@compiled()
def _owners(totals: Ints, pairs: Ints) -> Ints:
    """Whose span of `totals` each number is in. Spans are nearly equal, so a guess is close."""
    users, per_pair = np.empty_like(pairs), (len(totals) - 1) / max(totals[-1], 1)
    for i, pair in enumerate(pairs):
        user = int(pair * per_pair)
        while totals[user] > pair:
            user -= 1
        while totals[user + 1] <= pair:
            user += 1
        users[i] = user
    return users
