"""The ratings that a recommender or re-ranker is given."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from models.arrays import Ints
from models.graph import Graph
from models.groups import Groups


@dataclass(frozen=True, kw_only=True, eq=False)
class Ratings(Graph):
    """A bipartite graph of users and items, with a value on each link."""

    values: csr_array
    """The training ratings. A stored 0 is a rating."""
    listeners: Ints
    scale: tuple[float, float]
    """The least and the greatest possible rating."""

    @classmethod
    def of(
        cls,
        values: csr_array,
        listeners: Ints,
        scale: tuple[float, float],
        groups: Groups,
        ids: np.ndarray,
    ) -> Self:
        """`listeners` gives `popularity`, and `groups` and `ids` are the users'."""
        links, rows = with_values(values, np.ones(values.nnz)), np.arange(len(ids))
        graph = Graph(adjacency=links, groups=groups, people=rows, ids=ids, kind="bipartite")
        return cls(**vars(graph), values=values, listeners=listeners, scale=scale)

    @classmethod
    def from_triples(
        cls, users: ArrayLike, items: ArrayLike, ratings: ArrayLike, shape: tuple[int, int]
    ) -> Self:
        """With nothing held out, and the scale that the ratings span. No pair may repeat."""
        values = csr_array((np.asarray(ratings, float), (users, items)), shape)
        scale, rows = (float(values.data.min()), float(values.data.max())), np.arange(shape[0])
        listeners = np.bincount(values.indices, minlength=shape[1])
        return cls.of(values, listeners, scale, Groups(0 * rows, ("all",)), rows)

    @property
    def popularity(self) -> Ints:
        """Each item's users, with held-out ratings counted, as Wundervald counts them."""
        return self.listeners


def with_values(matrix: csr_array, values: ArrayLike) -> csr_array:
    """The same cells, holding other values."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def rows_of(matrix: csr_array) -> Ints:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
