"""Who may appear in whose list."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Bools, Ints
from models.compiled import compiled
from models.graph import Graph
from models.ratings import with_values


class Candidates:
    """Every listable item but a user's excluded ones. Users and items need not be the same set."""

    def __init__(self, excluded: csr_array, listable: Bools | None = None) -> None:
        self.excluded = excluded
        self.listable = np.ones(excluded.shape[1], bool) if listable is None else listable

    @staticmethod
    def among(graph: Graph, listable: Bools | None = None) -> "Candidates":
        """Everyone but oneself and one's neighbours, or every item that one has not rated."""
        return Candidates(graph.excluded, listable)

    def narrowed(self, users: Ints) -> csr_array | None:
        """Each user's candidates as a sparse row, where they are few enough to enumerate."""
        return None

    def count(self, items: Bools | None = None) -> Ints:
        """How many candidates each user has, in all or among some items."""
        counted = self.listable if items is None else self.listable & items
        return counted.sum() - (self.excluded @ counted).astype(np.int64)


class TwoHopCandidates(Candidates):
    """Listable people at distance 2."""

    def __init__(self, graph: Graph, listable: Bools | None = None) -> None:
        super().__init__(graph.excluded, listable)
        self._adjacency = graph.adjacency

    def narrowed(self, users: Ints) -> csr_array:
        most = np.minimum(
            self._adjacency[users] @ np.diff(self._adjacency.indptr), len(self.listable)
        )
        found = np.empty(int(most.sum()), np.int32)
        starts = self._walk(users, self.listable, found).astype(np.int32)
        found = found[: starts[-1]]
        return csr_array((np.ones(len(found)), found, starts), (len(users), len(self.listable)))

    def count(self, items: Bools | None = None) -> Ints:
        counted = self.listable if items is None else self.listable & items
        return np.diff(self._walk(np.arange(len(counted)), counted, np.empty(0, np.int32)))

    def _walk(self, users: Ints, wanted: Bools, found: Ints) -> Ints:
        return _two_hops(self._adjacency.indptr, self._adjacency.indices, users, wanted, found)


class ListedCandidates(Candidates):
    """Each user's own: the stored cells of their row of a matrix."""

    def __init__(self, listed: csr_array) -> None:
        super().__init__(csr_array(listed.shape))
        self._listed = with_values(listed, np.ones(listed.nnz))

    def narrowed(self, users: Ints) -> csr_array:
        return self._listed[users]

    def count(self, items: Bools | None = None) -> Ints:
        return (self._listed @ (self.listable if items is None else items)).astype(np.int64)


@compiled()
def _two_hops(starts: Ints, friends: Ints, users: Ints, wanted: Bools, found: Ints) -> Ints:
    """Running totals of wanted people at distance 2, who are put in `found` unless it is empty."""
    seen_by = np.full(len(wanted), -1, np.int32)
    totals = np.zeros(len(users) + 1, np.int64)
    total = 0
    for row, user in enumerate(users):
        own = friends[starts[user] : starts[user + 1]]
        seen_by[user] = row
        for friend in own:
            seen_by[friend] = row
        for friend in own:
            for other in friends[starts[friend] : starts[friend + 1]]:
                if seen_by[other] != row and wanted[other]:
                    seen_by[other] = row
                    if len(found):
                        found[total] = other
                    total += 1
        totals[row + 1] = total
    return totals
