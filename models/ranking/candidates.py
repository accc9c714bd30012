"""Who may appear in whose list."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Bools, Ints
from models.compiled import compiled
from models.graph import Graph
from models.groups import Groups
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

    def count(self, groups: Groups) -> Ints:
        """How many candidates of each group each user has, shaped (user, group)."""
        members = self._members(groups)
        return members.sum(axis=0) - (self.excluded @ members).astype(np.int32).toarray()

    def _members(self, groups: Groups) -> csr_array:
        """1 for each listable item, in the column of its group."""
        items = np.flatnonzero(self.listable)
        cells, shape = (items, groups.codes[items]), (len(self.listable), len(groups.labels))
        return csr_array((np.ones(len(items), np.int32), cells), shape)


class TwoHopCandidates(Candidates):
    """Listable people at distance 2: with direction, those whom one's followees follow."""

    def __init__(self, graph: Graph, listable: Bools | None = None) -> None:
        super().__init__(graph.excluded, listable)
        self._adjacency = graph.adjacency

    def narrowed(self, users: Ints) -> csr_array:
        most = np.minimum(
            self._adjacency[users] @ np.diff(self._adjacency.indptr), len(self.listable)
        )
        found = np.empty(int(most.sum()), np.int32)
        counts = self._walk(users, np.zeros(len(self.listable), np.int8), 1, found)
        starts = np.pad(counts.cumsum(dtype=np.int32), (1, 0))
        found = found[: starts[-1]]
        return csr_array((np.ones(len(found)), found, starts), (len(users), len(self.listable)))

    def count(self, groups: Groups) -> Ints:
        everyone = np.arange(len(self.listable))
        return self._walk(everyone, groups.codes, len(groups.labels), np.empty(0, np.int32))

    def _walk(self, users: Ints, codes: Ints, group_count: int, found: Ints) -> Ints:
        codes = np.where(self.listable, codes, -1).astype(np.int16)
        counts = np.zeros((len(users), group_count), np.int32)
        _two_hops(self._adjacency.indptr, self._adjacency.indices, users, codes, counts, found)
        return counts


class ListedCandidates(Candidates):
    """Each user's own: the stored cells of their row of a matrix."""

    def __init__(self, listed: csr_array) -> None:
        super().__init__(csr_array(listed.shape))
        self._listed = with_values(listed, np.ones(listed.nnz))

    def narrowed(self, users: Ints) -> csr_array:
        return self._listed[users]

    def count(self, groups: Groups) -> Ints:
        return (self._listed @ self._members(groups)).astype(np.int32).toarray()


@compiled(nogil=True)
def _two_hops(
    starts: Ints, friends: Ints, users: Ints, codes: Ints, counts: Ints, found: Ints
) -> None:
    """Count people at distance 2 by any code but -1, and put them in `found` unless it is empty."""
    seen_by = np.full(len(codes), -1, np.int32)
    total = 0
    for row, user in enumerate(users):
        own = friends[starts[user] : starts[user + 1]]
        seen_by[user] = row
        for friend in own:
            seen_by[friend] = row
        for friend in own:
            for other in friends[starts[friend] : starts[friend + 1]]:
                if seen_by[other] != row and codes[other] >= 0:
                    seen_by[other] = row
                    counts[row, codes[other]] += 1
                    if len(found):
                        found[total] = other
                        total += 1
