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
    def among(graph: Graph, listable: Bools | None = None) -> Candidates:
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
        self._graph, self._degree = graph, graph.degree
        self._codes = self._of_links(graph.groups)
        self._counts = np.full((graph.size, len(graph.groups.labels)), -1, np.int32)
        """By the graph's own groups, of the users who have been narrowed so far."""

    def narrowed(self, users: Ints) -> csr_array:
        most = np.minimum(self._graph.adjacency[users] @ self._degree, len(self.listable))
        found = np.empty(int(most.sum()), np.int32)
        self._counts[users] = counts = self._walk(users, self._codes, self._counts.shape[1], found)
        starts = np.pad(counts.sum(axis=1).cumsum(dtype=np.int32), (1, 0))
        found = found[: starts[-1]]
        return csr_array((np.ones(len(found)), found, starts), (len(users), len(self.listable)))

    def count(self, groups: Groups) -> Ints:
        if groups is self._graph.groups and self._counts.min() >= 0:
            return self._counts
        everyone, codes = np.arange(len(self.listable)), self._of_links(groups)
        return self._walk(everyone, codes, len(groups.labels), np.empty(0, np.int32))

    def _of_links(self, groups: Groups) -> Ints:
        """The group of whom each link leads to, or -1, so that a walk reads them in order."""
        codes = np.where(self.listable, groups.codes, -1).astype(np.int16)
        return codes[self._graph.adjacency.indices]

    def _walk(self, users: Ints, codes: Ints, group_count: int, found: Ints) -> Ints:
        counts, links = np.zeros((len(users), group_count), np.int32), self._graph.adjacency
        _two_hops(links.indptr, links.indices, users, codes, counts, found)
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
    """Count people at distance 2 by their link's code, but for -1, and fill `found` if given."""
    seen = np.zeros(len(starts) // 8 + 1, np.uint8)  # bits, so that a million fit in the cache
    total = 0
    for row, user in enumerate(users):
        own = friends[starts[user] : starts[user + 1]]
        _is_new(seen, user)
        for friend in own:
            _is_new(seen, friend)
        for friend in own:
            for link in range(np.uint64(starts[friend]), np.uint64(starts[friend + 1])):
                if _is_new(seen, friends[link]) and codes[link] >= 0:
                    counts[row, np.uint64(codes[link])] += 1
                    if len(found):
                        found[total] = friends[link]
                        total += 1
        seen[user >> 3] = 0
        for friend in own:
            seen[friend >> 3] = 0
            for other in friends[starts[friend] : starts[friend + 1]]:
                seen[np.uint64(other >> 3)] = 0


@compiled(inline="always")
def _is_new(seen: np.ndarray, person: int) -> bool:
    """It is not, from now on."""
    byte, bit = np.uint64(person >> 3), np.uint8(1 << (person & 7))
    before = seen[byte]
    seen[byte] = before | bit
    return not before & bit
