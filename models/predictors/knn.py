from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.graph import reciprocal
from models.predictors.base import Predictor
from models.randomness import scramble
from models.ratings import Ratings
from models.recommender import Training
from models.settings import Count

_Cells = tuple[Ints, Ints, Floats]
"""A compressed sparse matrix's starts, indices and values."""

_TIE_BITS = 24
"""Similarities that agree in all but these last bits are equal. The bits hold a random place."""


class UserKNN(Predictor):
    """The ratings of an item's most similar users, averaged by similarity: Surprise's KNNBasic.

    Similarity is the cosine over the items that both have rated, and only a positive one counts.
    Among equally similar users, the last places go at random.
    """

    neighbors: Count = 40

    _centres: ClassVar[bool] = False

    def learn(self, ratings: Ratings, training: Training) -> None:
        by_user, by_item = ratings.values, ratings.values.tocsc()
        self._by_user, self._by_item = (
            (each.indptr.astype(np.int64), each.indices.astype(np.int32), each.data)
            for each in (by_user, by_item)
        )
        self._offsets = by_user.sum(axis=1) * reciprocal(ratings.degree) * self._centres
        self._ties = training.rng.integers(2**62, size=ratings.size).astype(np.uint64)

    def estimate(self, users: Ints, wanted: csr_array) -> Floats:
        cells = wanted.indptr.astype(np.int64), wanted.indices.astype(np.int32, copy=False)
        fitted = self._by_user, self._by_item, self._offsets, self._centres
        return _estimates(np.asarray(users, np.int64), *cells, *fitted, self.neighbors, self._ties)


class UserKNNAverage(UserKNN):
    """The user's mean, plus their neighbours' deviations from theirs: Surprise's KNNWithMeans."""

    _centres: ClassVar[bool] = True


@compiled()
def _estimates(
    users: Ints,
    starts: Ints,
    items: Ints,
    by_user: _Cells,
    by_item: _Cells,
    offsets: Floats,
    centres: bool,
    most: int,
    ties: np.ndarray,
) -> Floats:
    """One user's similarities at a time, so that no matrix of users by users is held."""
    result = np.full(len(items), np.nan)
    item_starts, raters, values = by_item
    sums, similarity = np.zeros((len(offsets), 3)), np.zeros(len(offsets))
    priority, scratch = np.zeros(len(offsets), np.int64), np.empty(len(offsets), np.int64)
    for row, user in enumerate(users):
        if starts[row] == starts[row + 1] or by_user[0][user] == by_user[0][user + 1]:
            continue
        _similarities(user, by_user, by_item, ties[user], sums, similarity, priority)
        for cell in range(starts[row], starts[row + 1]):
            first, last = item_starts[items[cell]], item_starts[items[cell] + 1]
            least = 1
            if last - first > most:
                least = _least_priority(raters[first:last], priority, most, scratch)
            total = weight = 0.0
            for at in range(first, last):
                other = raters[at]
                share = similarity[other] * (priority[other] >= least)
                total += share * (values[at] - offsets[other])
                weight += share
            if weight > 0:
                result[cell] = offsets[user] + total / weight
            elif centres and last > first:
                result[cell] = offsets[user]
    return result


@compiled(error_model="numpy")
def _similarities(
    user: int,
    by_user: _Cells,
    by_item: _Cells,
    tie: np.uint64,
    sums: Floats,
    similarity: Floats,
    priority: Ints,
) -> None:
    """Fill in everyone's similarity to a user, and their priority: 0 unless they count."""
    item_starts, raters, values = by_item
    for own in range(by_user[0][user], by_user[0][user + 1]):
        item, rating = by_user[1][own], by_user[2][own]
        for at in range(item_starts[item], item_starts[item + 1]):
            other, theirs = raters[at], values[at]
            sums[other, 0] += rating * theirs
            sums[other, 1] += rating * rating
            sums[other, 2] += theirs * theirs
    for other in range(len(similarity)):
        product = sums[other, 0]
        similarity[other] = product / np.sqrt(sums[other, 1] * sums[other, 2]) if product > 0 else 0
    sums[:] = 0
    bits, low = similarity.view(np.int64), (1 << _TIE_BITS) - 1
    for other in range(len(similarity)):
        place = np.int64(scramble(tie + np.uint64(other))) & low
        priority[other] = ((bits[other] + low // 2) & ~low | place) if bits[other] else 0


@compiled()
def _least_priority(raters: Ints, priority: Ints, most: int, scratch: Ints) -> int:
    """That of the last rater to count. A quickselect, in place and without branches on the data."""
    count = 0
    for rater in raters:
        scratch[count] = priority[rater]
        count += priority[rater] > 0
    if count <= most:
        return 1
    low, high = 0, count
    while True:
        middle = (low + high) // 2
        pivot, scratch[middle] = scratch[middle], scratch[high - 1]
        above = low
        for at in range(low, high - 1):
            value = scratch[at]
            scratch[at], scratch[above] = scratch[above], value
            above += value > pivot
        if above == most - 1:
            return pivot
        scratch[high - 1] = scratch[above]
        low, high = (low, above) if above >= most else (above + 1, high)
