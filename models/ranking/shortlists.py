"""Each user's best candidates per class, and the ways to merge them into one list."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import NOBODY, Floats, Ints, unmasked
from models.compiled import compiled
from models.ranking.priorities import VACANT, scores_of

ANY_CLASS = -1


@dataclass(frozen=True)
class Shortlists:
    """For a block of users, a full-length list from each class of item."""

    users: Ints
    items: Ints
    """Shaped (user, class, rank), best first, and padded with -1."""
    priorities: Ints
    """Shaped like `items`. Orders one user's items across classes, with ties already broken."""
    tie_bits: int
    """How many of a priority's low bits break ties."""

    @property
    def scores(self) -> Floats:
        """The recommender's, to about ten digits. Shaped like `items`, and padded with NaN."""
        return scores_of(self.priorities, self.tie_bits)

    @property
    def length(self) -> int:
        return self.items.shape[2]

    def best(self) -> Ints:
        """The plain lists: best first, whatever the class."""
        return self.items[:, 0] if self.items.shape[1] == 1 else self.merge()

    def merge(
        self, slots: ArrayLike = ANY_CLASS, minimums: ArrayLike = 0, maximums: ArrayLike = 0
    ) -> Ints:
        """Fill the lists slot by slot, each with the best unused item of a class that is due.

        `slots[user, rank]` names the class due at a rank (-1: none), and a class is also due while
        the list so far holds fewer than `minimums[user, rank, class]` of it. When no class is due,
        or those due are exhausted, the best item of a class that is below its `maximums` takes the
        slot, or else the best of any. All three broadcast.
        """
        users, classes, length = self.items.shape
        slots = np.asarray(unmasked(slots, "the re-ranker"), np.int64)
        if ((slots < ANY_CLASS) | (slots >= classes)).any():
            raise ValueError(f"slots must name a class from 0 to {classes - 1}, or -1 for any")
        bounds = (np.asarray(unmasked(b, "the re-ranker"), np.int64) for b in (minimums, maximums))
        least, most = (np.broadcast_to(each, (users, length, classes)) for each in bounds)
        slots = np.broadcast_to(slots, (users, length))
        return _merge(self.items, self.priorities, slots, least, most)

    def check(self, lists: Ints) -> None:
        """Refuse lists that are not full-length arrangements of shortlisted items."""
        shape = (len(self.users), self.length)
        if lists.shape != shape or lists.dtype.kind != "i":
            raise ValueError(f"a re-ranker must return whole numbers of shape {shape}")
        row = _first_invalid(self.items.reshape(shape[0], -1), lists.astype(np.int64))
        if row >= 0:
            raise ValueError(
                f"the re-ranked list of user {self.users[row]} repeats an item, "
                "holds one that is not shortlisted, or leaves a slot empty that it could fill"
            )


@compiled()
def _merge(items: Ints, priorities: Ints, slots: Ints, minimums: Ints, maximums: Ints) -> Ints:
    users, classes, length = items.shape
    lists = np.full((users, length), NOBODY, np.int32)
    taken = np.empty(classes, np.int64)
    for user in range(users):
        taken[:] = 0
        for rank in range(length):
            chosen, best, best_claim = -1, VACANT, 0
            for label in range(classes):
                priority = priorities[user, label, taken[label]]
                due = slots[user, rank] == label or taken[label] < minimums[user, rank, label]
                claim = 2 if due else int(taken[label] < maximums[user, rank, label])
                if priority != VACANT and (
                    claim > best_claim or (claim == best_claim and priority > best)
                ):
                    chosen, best, best_claim = label, priority, claim
            if chosen < 0:
                break
            lists[user, rank] = items[user, chosen, taken[chosen]]
            taken[chosen] += 1
    return lists


@compiled()
def _first_invalid(shortlisted: Ints, lists: Ints) -> int:
    open_to = np.full(shortlisted.max() + 1, -1, np.int32)
    for user in range(len(lists)):
        available = 0
        for item in shortlisted[user]:
            if item != NOBODY:
                open_to[item] = user
                available += 1
        for rank, item in enumerate(lists[user]):
            if rank >= available and item == NOBODY:
                continue
            if not 0 <= item < len(open_to) or open_to[item] != user:
                return user
            open_to[item] = -1
    return -1
