"""The network that a recommender, a re-ranker or a measure is given."""

from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, eye_array

from models.arrays import Bools, Ints
from models.groups import Groups


@dataclass(frozen=True, kw_only=True, eq=False)
class Graph:
    """Users are its rows, and what can be listed for them its columns: people too, or items."""

    adjacency: csr_array
    """1.0 for a link, with sorted indices. Symmetric if undirected, and else from row to column."""
    groups: Groups
    people: Ints
    """Each row's number in the whole run, ascending. A person's row can change; this cannot."""
    ids: np.ndarray
    """What the data calls each person."""
    kind: Literal["undirected", "directed", "bipartite"] = "undirected"
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    """The other columns of the table of people, by title."""
    features: csr_array | None = None
    vocabulary: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Each feature column's number in the whole run, ascending."""

    @classmethod
    def from_links(
        cls, links: ArrayLike, groups: Groups | ArrayLike, directed: bool = False
    ) -> Self:
        """From pairs of rows, and `Groups` or who is in the minority."""
        groups = groups if isinstance(groups, Groups) else Groups.of_two(groups)
        rows = np.arange(len(groups.codes))
        return cls(
            adjacency=adjacency_matrix(links, len(rows), directed),
            groups=groups,
            people=rows,
            ids=rows,
            kind="directed" if directed else "undirected",
        )

    @property
    def is_directed(self) -> bool:
        return self.kind == "directed"

    @cached_property
    def incoming(self) -> csr_array:
        """The transpose of `adjacency`: with direction, a row holds a person's followers."""
        return self.adjacency if self.kind == "undirected" else csr_array(self.adjacency.T)

    @property
    def minority(self) -> Bools:
        return self.groups.minority

    @property
    def size(self) -> int:
        return self.adjacency.shape[0]

    @property
    def link_count(self) -> int:
        return self.adjacency.nnz // (2 if self.kind == "undirected" else 1)

    @property
    def degree(self) -> Ints:
        """Of each row: with direction, the out-degree."""
        return np.diff(self.adjacency.indptr)

    @property
    def item_degree(self) -> Ints:
        """Of each column: with direction, the in-degree."""
        if self.kind == "undirected":
            return self.degree
        return np.bincount(self.adjacency.indices, minlength=self.adjacency.shape[1])

    @property
    def popularity(self) -> Ints:
        return self.item_degree

    @property
    def items(self) -> Ints:
        """Each column's number in the whole run."""
        return np.arange(self.adjacency.shape[1]) if self.kind == "bipartite" else self.people

    @property
    def excluded(self) -> csr_array:
        """What can never be in each user's list: what they are linked to, and themselves."""
        if self.kind == "bipartite":
            return self.adjacency
        return self.adjacency + eye_array(self.size, format="csr")

    def links(self) -> Ints:
        """Each link once, as a row and a column. If undirected, the lower comes first."""
        pairs = np.column_stack(self.adjacency.tocoo().coords)
        return pairs[pairs[:, 0] < pairs[:, 1]] if self.kind == "undirected" else pairs

    def copy(self) -> Self:
        """For a user's code, so that nothing that it does can reach the measures."""
        # Text cannot be changed, and copying it string by string would take a second a million.
        return deepcopy(
            self, {id(each): each.copy() for each in (self.ids, *self.attributes.values())}
        )


def adjacency_matrix(links: ArrayLike, size: int, directed: bool = False) -> csr_array:
    """The 0/1 matrix of pairs of rows; repeats and self-links fall away."""
    pairs = np.asarray(links, np.int32).reshape(-1, 2)
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    ends = tuple(pairs.T) if directed else (pairs.ravel(), pairs[:, ::-1].ravel())
    matrix = csr_array((np.ones(len(ends[0])), ends), shape=(size, size))
    matrix.data[:] = 1
    return matrix


def reciprocal(values: ArrayLike) -> np.ndarray:
    """1 / values, with 0 for 0: someone without links passes nothing on."""
    values = np.asarray(values, float)
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)
