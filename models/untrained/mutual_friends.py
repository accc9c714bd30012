"""Scores from the friends that two people share (Liben-Nowell and Kleinberg 2007).

With direction, a mutual friend is someone whom the user follows and who follows the candidate.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from models.arrays import Floats, Ints
from models.graph import Graph, reciprocal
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
        return self._adjacency[users] @ self._onward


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

    def score(self, users: Ints) -> csr_array:
        mutual = super().score(users)
        own = np.repeat(self._followees[users], np.diff(mutual.indptr))
        mutual.data /= own + self._followers[mutual.indices] - mutual.data
        return mutual
