from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.predictors.base import Predictor
from models.ratings import Ratings, rows_of
from models.recommender import Training
from models.settings import Count, NonNegative, Whole

_VECTORISED = {"reassoc", "contract"}


class NMF(Predictor):
    """The dot product of non-negative factors, by multiplicative updates (Luo et al. 2014).

    As in Surprise, both sides are updated at once. So the predictions' size swings from one epoch
    to the next, and an odd number of `epochs` gives another model than an even one.
    """

    dimensions: Annotated[Count, Field(le=4096)] = 15
    epochs: Whole = 50
    user_penalty: NonNegative = 0.06
    item_penalty: NonNegative = 0.06

    fits_negative_ratings = False

    def learn(self, ratings: Ratings, training: Training) -> None:
        if ratings.scale[0] < 0:
            raise ValueError("nmf cannot fit negative ratings")
        degrees, by_item = (ratings.degree, ratings.item_degree), ratings.values.tocsc()
        # Padding with zeros, which stay zero, fills whole vector registers.
        starts = [training.rng.uniform(0, 1, (len(each), self.dimensions)) for each in degrees]
        users, items = (np.pad(each, [(0, 0), (0, -self.dimensions % 8)]) for each in starts)
        cells = by_item.indptr.astype(np.int64), by_item.indices.astype(np.int32), by_item.data
        for _ in range(self.epochs):
            _update(users, items, *cells, degrees[0] * self.user_penalty, self.item_penalty)
        users[degrees[0] == 0] = items[degrees[1] == 0] = np.nan
        self._user_factors, self._item_factors = users, items

    def estimate(self, users: Ints, wanted: csr_array) -> Floats:
        cells = users[rows_of(wanted)], wanted.indices.astype(np.int32)
        return _dots(self._user_factors, self._item_factors, *cells)

    def estimate_all(self, users: Ints) -> Floats:
        return self._user_factors[users] @ self._item_factors.T


@compiled(fastmath=_VECTORISED, error_model="numpy")
def _update(
    users: Floats,
    items: Floats,
    starts: Ints,
    raters: Ints,
    values: Floats,
    user_penalties: Floats,
    item_penalty: float,
) -> None:
    """One epoch. An item is finished before the next, so that only users' sums are kept."""
    width = users.shape[1]
    user_rated, user_fitted = np.zeros_like(users), np.zeros_like(users)
    item_rated, item_fitted = np.zeros(width), np.zeros(width)
    for item in range(len(items)):
        own = items[item]
        for at in range(starts[item], starts[item + 1]):
            user, rating, fitted = raters[at], values[at], 0.0
            for f in range(width):
                fitted += users[user, f] * own[f]
            for f in range(width):
                user_rated[user, f] += own[f] * rating
                user_fitted[user, f] += own[f] * fitted
            for f in range(width):
                item_rated[f] += users[user, f] * rating
                item_fitted[f] += users[user, f] * fitted
        _rescale(own, item_rated, item_fitted, (starts[item + 1] - starts[item]) * item_penalty)
    for user in range(len(users)):
        _rescale(users[user], user_rated[user], user_fitted[user], user_penalties[user])


@compiled(inline="always")
def _rescale(factors: Floats, rated: Floats, fitted: Floats, penalty: float) -> None:
    """Also clears the sums."""
    for f in range(len(factors)):
        below = fitted[f] + penalty * factors[f]
        factors[f] = factors[f] * rated[f] / below if below > 0 else factors[f]
        rated[f] = fitted[f] = 0


@compiled(fastmath=_VECTORISED)
def _dots(user_factors: Floats, item_factors: Floats, users: Ints, items: Ints) -> Floats:
    result = np.zeros(len(users))
    for cell in range(len(users)):
        for f in range(user_factors.shape[1]):
            result[cell] += user_factors[users[cell], f] * item_factors[items[cell], f]
    return result
