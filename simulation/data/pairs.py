"""Sets of pairs of people, as sorted arrays with one integer per pair."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from models import Bools, Ints

NO_PAIRS: Ints = np.empty(0, np.int64)


def directed(first: ArrayLike, second: ArrayLike) -> Ints:
    return (np.asarray(first, np.int64) << 32) | np.asarray(second, np.int64)


def undirected(first: ArrayLike, second: ArrayLike) -> Ints:
    return directed(np.minimum(first, second), np.maximum(first, second))


def ends(pairs: Ints) -> Ints:
    """A row of two people for each pair."""
    return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])


def union(*parts: Ints) -> Ints:
    """Sorted and distinct. Sorting is far quicker here than NumPy's hashed `unique`."""
    values = np.sort(np.concatenate(parts))
    return values[np.diff(values, prepend=-1) != 0]


def contains(sorted_set: Ints, values: Ints) -> Bools:
    if not len(sorted_set):
        return np.zeros(values.shape, bool)
    return sorted_set.take(np.searchsorted(sorted_set, values), mode="clip") == values


def without(values: Ints, sorted_set: Ints) -> Ints:
    return values[~contains(sorted_set, values)]


def among(pairs: Ints, people: Ints) -> Ints:
    """The pairs that have both ends among some people."""
    return pairs[np.isin(ends(pairs), people).all(axis=1)]


def packed(links: Ints, is_directed: bool) -> Ints:
    """One integer for each row of two people. Without direction, their order does not matter."""
    return (directed if is_directed else undirected)(*links.T)


def of_links(links: Ints, is_directed: bool) -> Ints:
    """The set of some rows of two people, without self-links."""
    return union(packed(links, is_directed)[links[:, 0] != links[:, 1]])


@dataclass
class Changes:
    """What agents have done to a network so far."""

    added: Ints = field(default_factory=NO_PAIRS.copy)
    dropped: Ints = field(default_factory=NO_PAIRS.copy)

    def __bool__(self) -> bool:
        return bool(len(self.added) or len(self.dropped))

    def record(self, added: Ints, dropped: Ints) -> None:
        self.added = union(self.added, added)
        self.dropped = union(without(self.dropped, union(added)), dropped)

    def applied_to(self, links: Ints) -> Ints:
        return without(union(links, self.added), self.dropped) if self else links
