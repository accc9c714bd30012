"""Scores from random walks that restart at the user."""

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array

from models.arrays import Floats, Ints, Scores
from models.compiled import compiled
from models.graph import Graph, reciprocal
from models.recommender import Recommender, Training
from models.settings import Positive
from models.spare_core import spare_core

_TOLERANCE = 1e-15
_WALKS_AT_ONCE = 128
_MOST_SOLVED_EXACTLY = 2_000
"""People. Beyond that, walks are kept in single precision, and stop once a sample has settled."""
_SAMPLE, _LEADING, _SETTLED = 32, 1_000, 1e-4
"""Of so many users, so many of the highest scores must be within this share of the exact ones."""


class RestartingWalk(Recommender):
    """Scores everyone by the visits of a walk that restarts at the user."""

    trains = False

    damping: Annotated[Positive, Field(le=0.99)] = 0.85
    """d, the chance of walking on rather than restarting."""

    def fit(self, graph: Graph, training: Training) -> None:
        self._graph, self._along = graph, transition(graph.incoming, graph.degree)
        self._rounds: int | None = None

    def score(self, users: Ints) -> Scores:
        is_exact = self._graph.size <= _MOST_SOLVED_EXACTLY
        self._rounds = None if is_exact else self._rounds or self._rounds_to_settle()
        scores = np.empty((len(users), self._graph.size), float if is_exact else np.float32)

        def fill(places: Ints) -> None:
            for some in np.array_split(places, -(-len(places) // _WALKS_AT_ONCE) or 1):
                rounds = islice(self._walks(self._homes(users[some], scores.dtype)), self._rounds)
                scores[some] = self._visits(deque(rounds, 1)[0]).T

        with spare_core() as meanwhile:
            first, second = np.array_split(np.arange(len(users)), 2)
            pending = meanwhile(fill, second)
            fill(first)
            pending.result()
        return scores

    @abstractmethod
    def _walks(self, homes: Floats) -> Iterator[Floats]:
        """Where the walkers are after each round, until that is exact. The next overwrites it.

        Both have a row per person, and a column per walk.
        """

    def _visits(self, walkers: Floats) -> Floats:
        return np.maximum(walkers, 0)

    def _homes(self, users: Ints, dtype: Any) -> Floats:
        homes = np.zeros((self._graph.size, len(users)), dtype)
        homes[users, np.arange(len(users))] = 1
        return homes

    def _rounds_to_settle(self) -> int:
        """For users of all degrees. A network of long chains takes more than one with hubs."""
        by_degree = np.argsort(self._graph.degree, kind="stable")
        linked = by_degree[min(np.count_nonzero(self._graph.degree == 0), len(by_degree) - 1) :]
        homes = self._homes(linked[np.linspace(0, len(linked) - 1, _SAMPLE).astype(int)], float)
        exact = self._visits(deque(self._walks(homes), 1)[0])
        is_leading = (exact > 0) & (exact >= np.sort(exact, axis=0)[-_LEADING:][0])
        for done, walkers in enumerate(self._walks(homes), 1):  # noqa: B007
            if np.allclose(self._visits(walkers)[is_leading], exact[is_leading], _SETTLED, 0):
                break
        return done


class PersonalizedPageRank(RestartingWalk):
    """The share of time that a walker spends at each person: x = (1 - d) e + d P x.

    With direction it goes from follower to followee, and restarts from one who follows nobody.
    """

    def _walks(self, homes: Floats) -> Iterator[Floats]:
        if self._graph.is_directed:
            return _by_power_iteration(self._along, homes, self.damping)
        return by_chebyshev_iteration(self._along, lambda walkers: walkers, homes, self.damping)


def transition(arriving: csr_array, leaving: Ints) -> csr_array:
    """P, from each person's arriving links and their number of leaving ones."""
    return csr_array(arriving @ diags_array(reciprocal(leaving)))


def hop(transition: csr_array, walkers: Floats) -> Floats:
    return _step(np.zeros_like(walkers), 0.0, 1.0, transition, walkers)


def _by_power_iteration(transition: csr_array, homes: Floats, damping: float) -> Iterator[Floats]:
    """For any P. Those who do not walk on restart, so the visits always sum to 1."""
    at_home, is_stuck = homes.nonzero(), transition.sum(axis=0) == 0
    current, spare = homes.copy(), np.zeros_like(homes)
    for done in range(math.ceil(math.log(_TOLERANCE, damping))):
        following = _step(spare, 0.0, damping, transition, current)
        stuck = current[is_stuck].sum(axis=0, dtype=float)
        following[at_home] += (1 - damping + damping * stuck)[at_home[1]]
        spare, current = current, following
        yield current
        if done % 8 == 7 and np.abs(current - spare).max(initial=0) < 10 * _TOLERANCE:
            return


def by_chebyshev_iteration(
    transition: csr_array, first: Callable[[Floats], Floats], homes: Floats, damping: float
) -> Iterator[Floats]:
    """Ever nearer solutions of x = (1 - d) homes + d P first(x).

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
        yield current


def _step(
    result: Floats, own: float, moved: float, transition: csr_array, walkers: Floats
) -> Floats:
    """Make `result` own * result + moved * transition @ walkers, in one pass."""
    _blend(transition.indptr, transition.indices, transition.data, walkers, own, moved, result)
    return result


@compiled(fastmath={"contract"}, nogil=True)
def _blend(
    starts: Ints,
    columns: Ints,
    values: Floats,
    walkers: Floats,
    own: float,
    moved: float,
    out: Floats,
) -> None:
    """Sums are in double precision, so that their order cannot break a tie in single."""
    sums, width = np.empty(out.shape[1]), out.shape[1]
    for row in range(len(out)):
        sums[:] = 0
        start, end = starts[row], starts[row + 1]
        rest = end - (end - start) % 4
        for at in range(start, rest, 4):  # four links a pass, since passes are what takes the time
            a, b, c, d = values[at], values[at + 1], values[at + 2], values[at + 3]
            w, x = np.uint64(columns[at]), np.uint64(columns[at + 1])
            y, z = np.uint64(columns[at + 2]), np.uint64(columns[at + 3])
            for i in range(width):
                sums[i] += (
                    a * walkers[w, i] + b * walkers[x, i] + c * walkers[y, i] + d * walkers[z, i]
                )
        for at in range(rest, end):
            a, w = values[at], np.uint64(columns[at])
            for i in range(width):
                sums[i] += a * walkers[w, i]
        for i in range(width):
            out[row, i] = own * out[row, i] + moved * sums[i]
