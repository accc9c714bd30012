"""A recommender's scores, for a network that has gained or lost people since its training."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from models.arrays import Ints, Scores
from models.ranking.scores import Score, Scorer, TensorScores, checked_scores, is_shared


class Translated(Scorer):
    """By the rows of the later network. `people` and `trained_on` hold people's numbers."""

    def __init__(self, score: Score, people: Ints, trained_on: Ints) -> None:
        _, now, then = np.intersect1d(people, trained_on, return_indices=True)
        self._score, self._now, self._then = score, _as_slice(now), _as_slice(then)
        self._same_person = csr_array(
            (np.ones(len(now)), (now, then)), (len(people), len(trained_on))
        )
        self._has_only_grown = np.array_equal(people[: len(trained_on)], trained_on)
        self.cold_users = np.setdiff1d(np.arange(len(people)), now)

    def __call__(self, users: Ints) -> Scores | TensorScores:
        return self._by_later_rows(self._score(self._earlier(users)), len(users))

    def among(self, users: Ints, candidates: csr_array) -> Scores | TensorScores:
        if not isinstance(self._score, Scorer):
            return self(users)
        scores = self._score.among(self._earlier(users), candidates @ self._same_person)
        return self._by_later_rows(scores, len(users))

    def _earlier(self, users: Ints) -> Ints:
        return self._same_person[users].indices.astype(np.int64)

    def _by_later_rows(self, scores: Any, users: int) -> Scores | TensorScores:
        later, earlier = self._same_person.shape
        if isinstance(scores, TensorScores):
            return TensorScores(self._moved(scores.tensor, scores.tensor.new_empty((users, later))))
        scores = checked_scores(scores, (users, earlier))
        if issparse(scores) and self._has_only_grown:
            return csr_array((scores.data, scores.indices, scores.indptr), (users, later))
        if issparse(scores):
            return scores @ self._same_person.T
        if is_shared(scores):
            return np.broadcast_to(self._moved(scores[:1], np.empty((1, later))), (users, later))
        return self._moved(scores, np.empty((users, later), scores.dtype))

    def _moved(self, scores: Any, into: Any) -> Any:
        into[:, self._now], into[:, self.cold_users] = scores[:, self._then], 0
        return into


def _as_slice(places: Ints) -> slice | Ints:
    """Where people have only been added, copying is then far quicker."""
    is_a_run = len(places) and places[-1] - places[0] == len(places) - 1
    return slice(places[0], places[-1] + 1) if is_a_run else places
