"""How well lists find the ground truth, and for whom."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from metrics.basics import Measures, mean
from metrics.compiled import compiled
from metrics.measure import Observation
from metrics.visibility import rank_discounts


def accuracy(observation: Observation) -> Measures:
    """A list *hits* if it holds a ground-truth link. All are undefined without ground truth.

    hits: the share of all people whose list hits (Cao et al., eq. 14).
    hits_diff: |majority hits - minority hits| / people (eq. 16), which mostly reflects group size.
    The rest are over people with a ground-truth link, for whom an empty list is a miss:
    hits_eligible: their hit rate. hits_gap: the majority's rate minus the minority's; 0 is fair.
    recall: the share of their links that is listed. ndcg: DCG over the best possible at this k.
    """
    lists, truth = observation.lists, observation.truth
    if truth is None or not truth.nnz:
        return defaultdict(lambda: math.nan, {} if truth is None else {"future_links": 0})
    minority = observation.graph.minority[observation.users]
    eligible, found, gain = matches_of(observation)
    discounts = rank_discounts(lists.shape[1])
    hit, own, wanted = found > 0, minority[eligible], np.diff(truth.indptr)[eligible]
    best_gain = np.cumsum(discounts)[np.minimum(wanted, len(discounts)) - 1]
    return {
        "future_links": replace(observation.graph, adjacency=truth).link_count,
        "hits": int(hit.sum()) / len(lists),
        "hits_diff": abs(int(hit[~own].sum()) - int(hit[own].sum())) / len(lists),
        "hits_eligible": mean(hit),
        "hits_gap": mean(hit[~own]) - mean(hit[own]),
        "recall": mean(found / wanted),
        "ndcg": mean(gain / best_gain),
    }


def matches_of(observation: Observation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Who has a ground-truth link; and for those, how many are listed, and their gain."""
    return observation.once(_of_the_eligible)


def _of_the_eligible(observation: Observation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    truth, discounts = observation.truth, rank_discounts(observation.k)
    assert truth is not None
    found, gain = _matches(
        observation.lists, truth.indptr, truth.indices, truth.shape[1], discounts
    )
    eligible = np.diff(truth.indptr) > 0
    return eligible, found[eligible], gain[eligible]


@compiled()
def _matches(
    lists: np.ndarray, starts: np.ndarray, links: np.ndarray, items: int, discounts: np.ndarray
) -> np.ndarray:
    """Rows of each user's number of matches and their discounted gain."""
    result = np.zeros((2, len(lists)))
    wanted_by = np.full(items, -1, np.int32)
    for user in range(len(lists)):
        for item in links[starts[user] : starts[user + 1]]:
            wanted_by[item] = user
        for position, item in enumerate(lists[user]):
            if item >= 0 and wanted_by[item] == user:
                result[0, user] += 1
                result[1, user] += discounts[position]
    return result
