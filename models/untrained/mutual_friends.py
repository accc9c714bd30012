"""Scores from the friends that two people share (Liben-Nowell and Kleinberg 2007).

With direction, a mutual friend is someone whom the user follows and who follows the candidate.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.graph import Graph, reciprocal
from models.in_common import Rows, rows_of
from models.ranking.scores import PairScorer, Score
from models.ratings import with_values
from models.recommender import Recommender, Training


class CommonNeighbors(Recommender):
    """The number of mutual friends."""

    trains = False

    def weights(self, graph: Graph) -> Floats:
        """What each person counts for as a mutual friend."""
        return np.ones(graph.size)

    def fit(self, graph: Graph, training: Training) -> None:
        self._adjacency = graph.adjacency
        self._onward = csr_array(diags_array(self.weights(graph)) @ graph.adjacency)

    def score(self, users: Ints) -> csr_array:
        return self._scaled(users, self._adjacency[users] @ self._onward)

    def _among(self, users: Ints, candidates: csr_array) -> csr_array:
        cells = candidates.indptr, candidates.indices
        sums = _path_sums(rows_of(self._adjacency), rows_of(self._onward), users, *cells)
        return self._scaled(users, with_values(candidates, sums))

    def scores_for_selection(self) -> Score:
        is_own = type(self).score is CommonNeighbors.score
        return PairScorer(self.score, self._among) if is_own else self.score

    def _scaled(self, users: Ints, mutual: csr_array) -> csr_array:
        return mutual


class CommonFollowed(CommonNeighbors):
    """The number of people whom both the user and the candidate follow (Ferrara et al. 2022)."""

    def fit(self, graph: Graph, training: Training) -> None:
        self._adjacency, self._onward = graph.adjacency, graph.incoming


class AdamicAdar(CommonNeighbors):
    """The sum of 1 / ln(degree) over mutual friends, whose neighbours count in either direction."""

    def weights(self, graph: Graph) -> Floats:
        either_way = graph.adjacency + graph.incoming if graph.is_directed else graph.adjacency
        return reciprocal(np.log(np.maximum(np.diff(either_way.indptr), 1)))


class Jaccard(CommonNeighbors):
    """Mutual friends as a share of the user's followees and the candidate's followers together."""

    def fit(self, graph: Graph, training: Training) -> None:
        super().fit(graph, training)
        self._followees, self._followers = graph.degree, graph.item_degree

    def _scaled(self, users: Ints, mutual: csr_array) -> csr_array:
        own = np.repeat(self._followees[users], np.diff(mutual.indptr))
        mutual.data /= np.maximum(own + self._followers[mutual.indices] - mutual.data, 1)
        return mutual


@compiled(nogil=True)
def _path_sums(first: Rows, onward: Rows, users: Ints, starts: Ints, items: Ints) -> Floats:
    """`first[users] @ onward` in only some cells, which SciPy cannot do. `first` holds ones."""
    (own_starts, friends, _), (onward_starts, others, weights) = first, onward
    sums, cell_of = np.zeros(len(items)), np.full(len(onward_starts), -1, np.int32)
    for row, user in enumerate(users):
        for cell in range(starts[row], starts[row + 1]):
            cell_of[np.uint64(items[cell])] = cell
        for friend in friends[own_starts[user] : own_starts[user + 1]]:
            links = slice(onward_starts[friend], onward_starts[friend + 1])
            for other, weight in zip(others[links], weights[links]):  # noqa: B905
                found = cell_of[np.uint64(other)]
                if found >= starts[row]:
                    sums[np.uint64(found)] += weight
    return sums
