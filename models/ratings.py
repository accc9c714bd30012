"""The ratings that a recommender or re-ranker is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from models.arrays import Ints


@dataclass(frozen=True)
class Ratings:
    """Users are rows and items are columns. It has what `Graph` has, where that makes sense."""

    values: csr_array
    """The training ratings, with sorted indices. A stored 0 is a rating."""
    popularity: Ints
    """Each item's number of users, held-out ratings included, as Wundervald counts it."""
    scale: tuple[float, float]
    """The least and the greatest possible rating."""

    @classmethod
    def from_triples(
        cls, users: ArrayLike, items: ArrayLike, ratings: ArrayLike, shape: tuple[int, int]
    ) -> Self:
        """With nothing held out, and the scale that the ratings span. No pair may repeat."""
        values = csr_array((np.asarray(ratings, float), (users, items)), shape)
        scale = float(values.data.min()), float(values.data.max())
        return cls(values, np.bincount(values.indices, minlength=shape[1]), scale)

    @cached_property
    def adjacency(self) -> csr_array:
        """1.0 where a user has rated an item."""
        return with_values(self.values, np.ones(self.values.nnz))

    @property
    def excluded(self) -> csr_array:
        return self.adjacency

    @property
    def size(self) -> int:
        return self.values.shape[0]

    @property
    def people(self) -> Ints:
        return np.arange(self.size)

    @property
    def items(self) -> Ints:
        return np.arange(self.values.shape[1])

    @property
    def degree(self) -> Ints:
        return np.diff(self.values.indptr)

    @property
    def item_degree(self) -> Ints:
        """Unlike `popularity`, this knows nothing of the held-out ratings."""
        return np.bincount(self.values.indices, minlength=self.values.shape[1])


def with_values(matrix: csr_array, values: ArrayLike) -> csr_array:
    """The same cells, holding other values."""
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def rows_of(matrix: csr_array) -> Ints:
    """The row of each stored cell."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
