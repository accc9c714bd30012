import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints
from models.graph import reciprocal
from models.predictors.base import Predictor
from models.ratings import Ratings, rows_of, with_values
from models.recommender import Training
from models.settings import NonNegative, Whole


class UserItemAverage(Predictor):
    """The mean rating, plus a user's and an item's bias, by alternating least squares.

    Koren 2010; Surprise's BaselineOnly. Someone or something unseen has no bias.
    """

    epochs: Whole = 10
    user_penalty: NonNegative = 15.0
    item_penalty: NonNegative = 10.0

    def learn(self, ratings: Ratings, training: Training) -> None:
        rated = ratings.adjacency
        above_mean = with_values(rated, ratings.values.data - self._mean)
        user_sums, item_sums = above_mean.sum(axis=1), above_mean.sum(axis=0)
        per_user = reciprocal(self.user_penalty + ratings.degree)
        per_item = reciprocal(self.item_penalty + ratings.item_degree)
        self._user_bias, self._item_bias = np.zeros_like(per_user), np.zeros_like(per_item)
        for _ in range(self.epochs):
            self._item_bias = (item_sums - rated.T @ self._user_bias) * per_item
            self._user_bias = (user_sums - rated @ self._item_bias) * per_user

    def estimate(self, users: Ints, wanted: csr_array) -> Floats:
        return self._estimates(users[rows_of(wanted)], wanted.indices)

    def estimate_all(self, users: Ints) -> Floats:
        return self._estimates(users[:, None], self._items)

    def _estimates(self, users: Ints, items: Ints) -> Floats:
        return self._mean + self._user_bias[users] + self._item_bias[items]
