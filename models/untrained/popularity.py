import numpy as np

from models.arrays import Ints, Scores
from models.graph import Graph
from models.recommender import Recommender, Training


class Popularity(Recommender):
    """The best-connected people or most rated items first, for every user."""

    trains = False
    works_on = ("people", "ratings")

    def fit(self, graph: Graph, training: Training) -> None:
        self._degree = graph.item_degree.astype(np.float32)

    def score(self, users: Ints) -> Scores:
        return np.broadcast_to(self._degree, (len(users), len(self._degree)))
