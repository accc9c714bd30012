"""Scores from random walks that restart at the user."""

import math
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


class PersonalizedPageRank(Recommender):
    """The share of time that a walker spends at each person: x = (1 - d) e + d P x."""

    trains = False

    damping: Annotated[Positive, Field(le=0.99)] = 0.85
    """d, the chance of walking on rather than restarting."""

    def fit(self, graph: Graph, training: Training) -> None:
        self._transition = csr_array(graph.adjacency @ diags_array(reciprocal(graph.degree)))

    def score(self, users: Ints) -> Scores:
        scores = np.empty((len(users), self._transition.shape[0]))
        for first in range(0, len(users), _WALKS_AT_ONCE):
            some = users[first : first + _WALKS_AT_ONCE]
            homes = np.zeros((scores.shape[1], len(some)))
            homes[some, np.arange(len(some))] = 1
            scores[first : first + len(some)] = self._visits(homes).T
        return scores

    def _visits(self, homes: Floats) -> Floats:
        return _stationary(self._transition, lambda walkers: walkers, homes, self.damping)


class Salsa(PersonalizedPageRank):
    """Personalised SALSA's authority score (Bahmani, Chowdhury and Goel 2010).

    The walker alternates between hubs and authorities, and restarts only as a hub:
    h = (1 - d) e + d P a, and a = P h.
    """

    def _visits(self, homes: Floats) -> Floats:
        def hop(walkers: Floats) -> Floats:
            return _step(np.zeros_like(walkers), 0.0, 1.0, self._transition, walkers)

        return hop(_stationary(self._transition, hop, homes, self.damping))


def _stationary(
    transition: csr_array, first: Callable[[Floats], Floats], homes: Floats, damping: float
) -> Floats:
    """Solve x = (1 - d) homes + d P first(x) by Chebyshev iteration.

    A walk on an undirected graph has real eigenvalues, so this takes 60 rounds at d = 0.85 where
    power iteration takes 213.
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
