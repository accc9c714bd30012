from abc import abstractmethod
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints, Scores
from models.graph import Graph
from models.ratings import Ratings
from models.recommender import Recommender, Training


class Predictor(Recommender):
    """Ranks by predicted rating, clipped to the scale. A subclass has `learn` and `estimate`."""

    trains = False
    works_on: ClassVar[tuple[str, ...]] = ("ratings",)

    @abstractmethod
    def learn(self, ratings: Ratings, training: Training) -> None: ...

    @abstractmethod
    def estimate(self, users: Ints, wanted: csr_array) -> Floats:
        """A rating for each stored cell of `wanted`, which has a row for each of some users.

        NaN or a masked cell, where there is nothing to go by, becomes the mean of all ratings.
        """

    def estimate_all(self, users: Ints) -> Floats:
        """The same for every item. Override it where a whole block has a quicker form."""
        count = len(self._items)
        starts, items = np.arange(len(users) + 1) * count, np.tile(self._items, len(users))
        return self._estimated(users, starts, items).reshape(len(users), count)

    def fit(self, graph: Graph, training: Training) -> None:
        assert isinstance(graph, Ratings)  # by `works_on`
        self._mean, self._scale = float(graph.values.data.mean()), graph.scale
        self._items = graph.items.astype(np.int32)
        self.learn(graph, training)

    def predict(self, wanted: csr_array) -> Floats:
        """The predicted rating of each stored cell of a matrix of users by items."""
        return self._bounded(
            self._estimated(np.arange(wanted.shape[0]), wanted.indptr.copy(), wanted.indices.copy())
        )

    def score(self, users: Ints) -> Scores:
        return self._bounded(self.estimate_all(users))

    def _estimated(self, users: Ints, starts: Ints, items: Ints) -> Floats:
        """`estimate` sees only where the cells are, and never a held-out rating."""
        wanted = csr_array((np.ones(len(items)), items, starts), (len(users), len(self._items)))
        estimates: Floats = np.ma.asarray(self.estimate(users, wanted), float).filled(np.nan)
        if estimates.shape != items.shape:
            raise ValueError(
                f"{type(self).__name__}.estimate must give one number for each of the "
                f"{len(items)} stored cells of `wanted`, not the shape {estimates.shape}"
            )
        return estimates

    def _bounded(self, estimates: Floats) -> Floats:
        estimates = np.ma.filled(estimates, np.nan)
        return np.clip(np.where(np.isnan(estimates), self._mean, estimates), *self._scale)
