"""How much of the minority's share of lists its degrees explain."""

import numpy as np

from metrics.basics import Measures
from metrics.compiled import compiled
from metrics.measure import Observation

SHUFFLES = 999
_ENOUGH_AS_FAR = 50
"""Once so many shuffles lie as far out as the real groups, p is known to a seventh of itself."""


def expected_by_degree(observation: Observation) -> Measures:
    """mv_degree: the exact expectation of `mv`, were groups shuffled among people of equal degree.

    The lists stay as they are. With direction, a degree is an in-degree.
    """
    graph, weights = observation.graph, observation.once(_weights_in_mv)
    shares = _mean_of_own_class(graph.minority, graph.item_degree)
    return {"mv_degree": (weights * shares).sum() if weights.any() else np.nan}


def shuffle_test(observation: Observation) -> Measures:
    """mv_degree_p: how often such a shuffle puts `mv` at least as far from `mv_degree`.

    It is two-sided, and stops early where p is plainly large (Besag and Clifford 1991).
    """
    graph, weights = observation.graph, observation.once(_weights_in_mv)
    if not weights.any():
        return {"mv_degree_p": np.nan}
    degree, minority = graph.item_degree, graph.minority
    surplus = weights - _mean_of_own_class(weights, degree)
    sizes, members = np.bincount(degree), np.bincount(degree, minority).astype(np.int64)
    distance = abs(surplus[minority].sum()) - 1e-12  # so that rounding cannot break a tie
    by_class = surplus[np.lexsort((surplus, degree))]  # the same for any order of people
    return {"mv_degree_p": _p_value(by_class, sizes, members, distance, np.random.default_rng(0))}


def _mean_of_own_class(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return (np.bincount(classes, values) / np.maximum(np.bincount(classes), 1))[classes]


def _weights_in_mv(observation: Observation) -> np.ndarray:
    """What each person would add to `mv` by being in the minority."""
    lists = observation.lists
    return _shares_of_lists(lists, observation.graph.size) / max((lists[:, 0] >= 0).sum(), 1)


@compiled()
def _shares_of_lists(lists: np.ndarray, people: int) -> np.ndarray:
    shares = np.zeros(people)
    for items in lists:
        length = len(items)
        while length and items[length - 1] < 0:
            length -= 1
        for item in items[:length]:
            shares[item] += 1 / length
    return shares


@compiled()
def _p_value(
    surplus: np.ndarray,
    sizes: np.ndarray,
    members: np.ndarray,
    distance: float,
    rng: np.random.Generator,
) -> float:
    """`surplus` is in the order of the classes, whose `sizes` and minority `members` are given."""
    as_far = 0
    for shuffles in range(1, SHUFFLES + 1):
        total, start = 0.0, 0
        for degree, size in enumerate(sizes):
            for at in range(start, start + members[degree]):
                drawn = at + int(rng.random() * (start + size - at))
                surplus[at], surplus[drawn] = surplus[drawn], surplus[at]
                total += surplus[at]
            start += size
        as_far += abs(total) >= distance
        if as_far == _ENOUGH_AS_FAR:
            return as_far / shuffles
    return (as_far + 1) / (SHUFFLES + 1)
