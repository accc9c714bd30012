"""The two that ignore who the user is."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Ints, Scores
from models.graph import Graph
from models.recommender import Recommender, Training


class Random(Recommender):
    """Everyone ties, so each list is a uniform draw from the user's candidates."""

    trains = False
    works_on = ("people", "ratings")

    def fit(self, graph: Graph, training: Training) -> None:
        self._size = len(graph.items)

    def score(self, users: Ints) -> Scores:
        return csr_array((len(users), self._size))


class Popularity(Recommender):
    """The best-connected people or most rated items first, for every user."""

    trains = False
    works_on = ("people", "ratings")

    def fit(self, graph: Graph, training: Training) -> None:
        self._degree = graph.item_degree.astype(np.float32)

    def score(self, users: Ints) -> Scores:
        return np.broadcast_to(self._degree, (len(users), len(self._degree)))
