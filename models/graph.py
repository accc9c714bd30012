"""The network that a recommender or re-ranker is given."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array

from models.arrays import Bools, Ints


@dataclass(frozen=True)
class Graph:
    """A simple undirected graph of two groups. People are its rows, 0 to `size` - 1."""

    adjacency: csr_array
    """Symmetric, with 1.0 for a link and sorted indices."""
    minority: Bools
    people: Ints
    """Each row's number in the whole run, ascending. A person's row can change; this cannot."""
    features: csr_array | None = None
    vocabulary: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Each feature column's number in the whole run, ascending."""

    @classmethod
    def from_links(cls, links: ArrayLike, minority: ArrayLike) -> Self:
        """From pairs of rows, and whether each person is in the minority."""
        minority = np.asarray(minority, bool)
        return cls(adjacency_matrix(links, len(minority)), minority, np.arange(len(minority)))

    @property
    def size(self) -> int:
        return len(self.minority)

    @property
    def degree(self) -> Ints:
        return np.diff(self.adjacency.indptr)

    # What `Ratings` has too. Here the items are the people themselves.

    @property
    def items(self) -> Ints:
        return self.people

    @property
    def item_degree(self) -> Ints:
        return self.degree

    @property
    def popularity(self) -> Ints:
        return self.degree

    @property
    def excluded(self) -> csr_array:
        """What can never be in each person's list: they themselves, and their neighbours."""
        return self.adjacency + eye_array(self.size, format="csr")

    def links(self) -> Ints:
        """Each link once, as a pair of rows with the lower first."""
        pairs = np.column_stack(self.adjacency.tocoo().coords)
        return pairs[pairs[:, 0] < pairs[:, 1]]


def adjacency_matrix(links: ArrayLike, size: int) -> csr_array:
    """The symmetric 0/1 matrix of pairs of rows; repeats and self-links fall away."""
    pairs = np.asarray(links, np.int32).reshape(-1, 2)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    ends = (pairs.ravel(), pairs[:, ::-1].ravel())
    matrix = csr_array((np.ones(pairs.size), ends), shape=(size, size))
    matrix.data[:] = 1
    return matrix


def reciprocal(values: ArrayLike) -> np.ndarray:
    """1 / values, with 0 for 0: someone without links passes nothing on."""
    values = np.asarray(values, float)
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)
