"""Measures of lists of items, and of predicted ratings, for some of the users."""

import math

import numpy as np
from scipy.sparse import csr_array

from metrics.accuracy import accuracy
from metrics.basics import Measures, mean
from metrics.popularity import concentration, kept, popularity_lift


def item_list_measures(
    lists: np.ndarray,
    k: int,
    profiles: csr_array,
    popularity: np.ndarray,
    plain: np.ndarray,
    truth: csr_array | None = None,
) -> Measures:
    """Measure the first k of `lists`, which has a row per row of `profiles` and pads with -1.

    `profiles` has 1 for each of a user's items, `popularity` is each item's share of all users,
    `plain` holds the lists before re-ranking, and `truth` the items that a list should find.
    """
    top, plain = (np.ascontiguousarray(each[:, :k]) for each in (lists, plain))
    found = accuracy(top, np.zeros(len(top), bool), truth)
    return {
        **popularity_lift(top, profiles, popularity),
        **concentration(top, len(popularity)),
        "recall": found["recall"],
        "ndcg": found["ndcg"],
        "kept": kept(top, plain) if len(top) else math.nan,
        "short_lists": int((top[:, -1] < 0).sum()),
    }


def prediction_errors(lists: np.ndarray, k: int, errors: csr_array | None) -> Measures:
    """`errors` stores the absolute error of each held-out rating, even where that is 0.

    mae: their mean. mae_listed: the mean of those whose item is in its user's first k, which
    re-ranking changes by selection alone. Both are undefined without any such rating.
    listed_held_out: how many ratings that second mean is over.
    """
    if errors is None:
        return {"mae": math.nan, "mae_listed": math.nan, "listed_held_out": math.nan}
    users, items = errors.tocoo().coords
    listers, places = np.nonzero(lists[:, :k] >= 0)
    width = np.int64(errors.shape[1])
    listed = np.isin(users * width + items, listers * width + lists[listers, places], kind="sort")
    return {
        "mae": mean(errors.data),
        "mae_listed": mean(errors.data[listed]),
        "listed_held_out": int(listed.sum()),
    }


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
