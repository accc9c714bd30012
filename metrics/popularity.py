"""Which items lists favour, whatever their group."""

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures, gini, mean, ratio
from metrics.compiled import compiled
from metrics.measure import Observation


def of_the_lists(observation: Observation) -> Measures:
    """All that follows here, and counts of lists. On ratings, popularity is a share of users."""
    graph, lists, plain = observation.graph, observation.lists, observation.plain
    popularity = graph.popularity / graph.size if graph.kind == "bipartite" else graph.popularity
    return {
        **concentration(observation.once(times_listed)),
        **popularity_lift(lists, observation.profiles, popularity),
        "kept": kept(lists, plain) if plain is not None and len(lists) else np.nan,
        "lists": int((lists[:, 0] >= 0).sum()),
        "short_lists": int((lists[:, -1] < 0).sum()),
        "cold_users": observation.cold_users,
    }


def times_listed(observation: Observation) -> np.ndarray:
    """For each person or item."""
    return _counts(observation.lists, observation.graph.adjacency.shape[1])


@compiled()
def _counts(lists: np.ndarray, items: int) -> np.ndarray:
    """`np.bincount` would first copy all lists, at twice their size."""
    counts = np.zeros(items + 1, np.int64)
    for item in lists.flat:
        counts[item] += 1  # padding goes to the last
    return counts[:-1]


def concentration(times: np.ndarray) -> Measures:
    """exposure_gini: the Gini of how often each item is listed; undefined if none is.

    coverage: the share of items listed at all.
    """
    return {"exposure_gini": gini(times), "coverage": mean(times > 0)}


def popularity_lift(lists: np.ndarray, profiles: csr_array, popularity: np.ndarray) -> Measures:
    """Over users who have both a list and a profile; undefined if none has.

    list_popularity, profile_popularity: the mean over users of the mean popularity of each.
    delta_gap: 100 x (the first - the second) / the second. From -100 up; 0 means no bias.
    """
    listed, own = _mean_per_list(lists, popularity), np.diff(profiles.indptr)
    both = (own > 0) & (lists[:, 0] >= 0)
    of_lists, of_profiles = mean(listed[both]), mean((profiles @ popularity)[both] / own[both])
    lift = 100 * ratio(of_lists - of_profiles, of_profiles)
    return {"delta_gap": lift, "list_popularity": of_lists, "profile_popularity": of_profiles}


def kept(lists: np.ndarray, plain: np.ndarray) -> float:
    """The share of each plain list that is still in its re-ranked one: 1 without re-ranking."""
    items = int(max(lists.max(initial=0), plain.max(initial=0))) + 1
    return mean(_surviving_shares(lists, plain, items)[plain[:, 0] >= 0])


@compiled()
def _mean_per_list(lists: np.ndarray, values: np.ndarray) -> np.ndarray:
    result = np.empty(len(lists))
    for user, items in enumerate(lists):
        total, length = 0.0, 0
        for item in items:
            if item >= 0:
                total += values[item]
                length += 1
        result[user] = total / max(length, 1)
    return result


@compiled()
def _surviving_shares(lists: np.ndarray, plain: np.ndarray, items: int) -> np.ndarray:
    result = np.empty(len(lists))
    listed_for = np.full(items, -1, np.int32)
    for user in range(len(lists)):
        for item in lists[user]:
            if item >= 0:
                listed_for[item] = user
        survivors = length = 0
        for item in plain[user]:
            if item >= 0:
                survivors += listed_for[item] == user
                length += 1
        result[user] = survivors / max(length, 1)
    return result
