"""Scores from random walks that restart at the user."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array

from models.arrays import Floats, Ints, Scores
from models.compiled import compiled
from models.graph import Graph, reciprocal
from models.recommender import Recommender, Training
from models.settings import Positive

_TOLERANCE = 1e-15
_WALKS_AT_ONCE = 32  # narrow enough for the processor's cache


class RestartingWalk(Recommender):
    """Scores everyone by the visits of a walk that restarts at the user."""

    trains = False

    damping: Annotated[Positive, Field(le=0.99)] = 0.85
    """d, the chance of walking on rather than restarting."""

    def fit(self, graph: Graph, training: Training) -> None:
        self._graph, self._along = graph, transition(graph.incoming, graph.degree)

    def score(self, users: Ints) -> Scores:
        scores = np.empty((len(users), self._graph.size))
        for first in range(0, len(users), _WALKS_AT_ONCE):
            some = users[first : first + _WALKS_AT_ONCE]
            homes = np.zeros((scores.shape[1], len(some)))
            homes[some, np.arange(len(some))] = 1
            scores[first : first + len(some)] = self._visits(homes).T
        return scores

    @abstractmethod
    def _visits(self, homes: Floats) -> Floats:
        """Both have a row per person, and a column per walk."""


class PersonalizedPageRank(RestartingWalk):
    """The share of time that a walker spends at each person: x = (1 - d) e + d P x.

    With direction it goes from follower to followee, and restarts from one who follows nobody.
    """

    def _visits(self, homes: Floats) -> Floats:
        if self._graph.is_directed:
            return _by_power_iteration(self._along, homes, self.damping)
        return stationary(self._along, lambda walkers: walkers, homes, self.damping)


def transition(arriving: csr_array, leaving: Ints) -> csr_array:
    """P, from each person's arriving links and their number of leaving ones."""
    return csr_array(arriving @ diags_array(reciprocal(leaving)))


def hop(transition: csr_array, walkers: Floats) -> Floats:
    return _step(np.zeros_like(walkers), 0.0, 1.0, transition, walkers)


def _by_power_iteration(transition: csr_array, homes: Floats, damping: float) -> Floats:
    """For any P. Those who do not walk on restart, so the visits always sum to 1."""
    at_home = homes.nonzero()
    walks_on = damping * transition.sum(axis=0)
    current, spare = homes.copy(), np.zeros_like(homes)
    for done in range(math.ceil(math.log(_TOLERANCE, damping))):
        following = _step(spare, 0.0, damping, transition, current)
        following[at_home] += (1 - walks_on @ current)[at_home[1]]
        spare, current = current, following
        if done % 8 == 7 and np.abs(current - spare).max() < 10 * _TOLERANCE:
            break
    return current


def stationary(
    transition: csr_array, first: Callable[[Floats], Floats], homes: Floats, damping: float
) -> Floats:
    """Solve x = (1 - d) homes + d P first(x) by Chebyshev iteration.

    It takes 60 rounds at d = 0.85 where power iteration takes 213, but is right only for real
    eigenvalues. A walk on an undirected graph has those, and so has one that goes there and back.
    """
    shrinkage = damping / (1 + math.sqrt(1 - damping**2))
    at_home = homes.nonzero()
    previous, current, weight = np.zeros_like(homes), (1 - damping) * homes, 2.0
    for _ in range(math.ceil(math.log(_TOLERANCE, shrinkage))):
        weight = 1 / (1 - damping**2 * weight / 4)
        following = _step(previous, 1 - weight, weight * damping, transition, first(current))
        following[at_home] += weight * (1 - damping)
        previous, current = current, following
    return np.maximum(current, 0)


def _step(
    result: Floats, own: float, moved: float, transition: csr_array, walkers: Floats
) -> Floats:
    """Make `result` own * result + moved * transition @ walkers, in one pass."""
    _blend(transition.indptr, transition.indices, moved * transition.data, walkers, own, result)
    return result


@compiled(fastmath={"contract"})
def _blend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: Floats,
    walkers: Floats,
    own: float,
    out: Floats,
) -> None:
    for row in range(len(out)):
        for i in range(out.shape[1]):
            out[row, i] *= own
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value, column = values[entry], np.uint64(columns[entry])
            for i in range(out.shape[1]):
                out[row, i] += value * walkers[column, i]
