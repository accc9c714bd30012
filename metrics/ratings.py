"""Measures of ratings, and of their predictions."""

import math

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures, gini, mean
from metrics.measure import Observation


def of_the_ratings(observation: Observation) -> Measures:
    """The sizes of a table of ratings, held-out ones included, and the Gini of popularity."""
    popularity = observation.graph.popularity
    sizes = {"users": len(observation.users), "items": len(popularity)}
    return {**sizes, "ratings": observation.profiles.nnz, "popularity_gini": gini(popularity)}


def prediction_errors(observation: Observation) -> Measures:
    """The absolute errors of the held-out ratings.

    mae: their mean. mae_listed: the mean of those whose item is in its user's first k, which
    re-ranking changes by selection alone. Both are undefined without any such rating.
    listed_held_out: how many ratings that second mean is over.
    """
    lists, errors = observation.lists, observation.errors
    if errors is None:
        return {"mae": math.nan, "mae_listed": math.nan, "listed_held_out": math.nan}
    users, items = errors.tocoo().coords
    listers, places = np.nonzero(lists >= 0)
    width = np.int64(errors.shape[1])
    listed = np.isin(users * width + items, listers * width + lists[listers, places], kind="sort")
    of_listed = {"mae_listed": mean(errors.data[listed]), "listed_held_out": int(listed.sum())}
    return {"mae": mean(errors.data), **of_listed}


def mainstreaminess_thirds(plays: csr_array) -> np.ndarray:
    """0, 1 or 2 for each user, by the cosine between their play counts and everyone's summed.

    Users with the same cosine stay together.
    """
    lengths = np.sqrt(plays.power(2).sum(axis=1))
    overall = plays.sum(axis=0)
    cosine = plays @ overall / np.maximum(lengths * np.linalg.norm(overall), np.finfo(float).tiny)
    cosine = cosine.round(12)
    ordered = np.sort(cosine)
    middle = np.searchsorted(ordered, cosine, "left") + np.searchsorted(ordered, cosine, "right")
    return 3 * middle // (2 * len(cosine))
