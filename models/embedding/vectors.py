"""What `als` and `node2vec` share."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from models.arrays import Floats, Ints, Scores
from models.device import single_threaded
from models.learned.cpu_loops import dots_among
from models.ranking.scores import PairScorer, Score
from models.recommender import Recommender
from models.settings import Count


class Embedding(Recommender):
    """Scores a pair by the dot product of the user's and the item's vector."""

    trains = False
    is_worth_sharing = True

    dimensions: Annotated[Count, Field(le=4096)] = 64

    _users: Floats
    _items: Floats

    def score(self, users: Ints) -> Scores:
        with single_threaded():
            return self._users[users] @ self._items.T

    def scores_for_selection(self) -> Score:
        among = partial(dots_among, self._users, self._items)
        return PairScorer(self.score, among) if type(self).score is Embedding.score else self.score


def carry_over(vectors: Floats, numbers: Ints, earlier: Floats, earlier_numbers: Ints) -> None:
    """For a warm start: everyone who had a vector takes it again."""
    _, now, before = np.intersect1d(numbers, earlier_numbers, return_indices=True)
    is_learned = earlier[before].any(axis=1)
    vectors[now[is_learned]] = earlier[before[is_learned]]
