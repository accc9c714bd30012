"""How visible the minority is, against everyone else: means over the users who have a list."""

import numpy as np

from metrics.basics import Measures, mean, ratio
from metrics.chance import expected_distances
from metrics.compiled import compiled
from metrics.measure import Observation


def rank_discounts(length: int) -> np.ndarray:
    """1 / log2(rank + 1), for ranks from 1."""
    return 1 / np.log2(np.arange(length) + 2)


def visibility(observation: Observation) -> Measures:
    """How visible the minority is in the lists.

    With m the minority's share of a list and mr its share of people (Cao et al., eq. 8-17):

    vd: |1 - 2m|, from 0 (equal visibility) to 1. svd: 1 - 2m, positive if the majority leads.
    rvd: |mr - m|, 0 when proportional. mv: m; and among each group's own lists, if it has any.
    mv_error: the standard error of mv, with each list as one observation.
    vd_random, rvd_random: their expectation for random lists of the same lengths.
    vd_excess, rvd_excess: the measure minus that.
    exposure: m with rank r weighted by 1 / log2(r + 1); fair at mr.
    mrrd: |1 / best majority rank - 1 / best minority rank|, and 1 for a list of one group.
    """
    assert observation.candidates is not None
    lists, minority = observation.lists, observation.graph.minority
    candidates = observation.candidates.sum(axis=1)
    minority_candidates = observation.candidates[:, observation.graph.groups.is_protected].sum(
        axis=1
    )
    k, mr = lists.shape[1], mean(minority)
    listed = lists[:, 0] >= 0
    per_list = _per_list(lists, minority, rank_discounts(k))
    share, exposure, mrrd, lengths = per_list[:, listed]
    own = minority[listed[: len(minority)]]
    in_a_group = share[: len(own)]  # any rows after the people's are of users in no group
    from_half, from_mr = expected_distances(
        candidates[listed], minority_candidates[listed], lengths.astype(np.int64), [0.5, mr]
    )
    vd, vd_random = mean(np.abs(1 - 2 * share)), 2 * mean(from_half)
    rvd, rvd_random = mean(np.abs(mr - share)), mean(from_mr)
    return {
        "vd": vd,
        "svd": mean(1 - 2 * share),
        "rvd": rvd,
        "mv": mean(share),
        "mv_error": ratio(mean((share - mean(share)) ** 2), len(share) - 1) ** 0.5,
        "vd_random": vd_random,
        "rvd_random": rvd_random,
        "vd_excess": vd - vd_random,
        "rvd_excess": rvd - rvd_random,
        "mv_minority_users": mean(in_a_group[own]),
        "mv_majority_users": mean(in_a_group[~own]),
        "exposure": mean(exposure),
        "mrrd": mean(mrrd),
    }


@compiled()
def _per_list(lists: np.ndarray, minority: np.ndarray, discounts: np.ndarray) -> np.ndarray:
    """Rows of m, exposure, mrrd and length, with a column per user."""
    result = np.full((4, len(lists)), np.nan)
    for user, items in enumerate(lists):
        length = count = other_group_rank = 0
        weight = exposure = 0.0
        for position, item in enumerate(items):
            if item < 0:
                break
            length += 1
            count += minority[item]
            weight += discounts[position]
            exposure += discounts[position] * minority[item]
            if not other_group_rank and minority[item] != minority[items[0]]:
                other_group_rank = length
        if length:
            mrrd = 1 - 1 / other_group_rank if other_group_rank else 1.0  # one group has rank 1
            result[0, user], result[1, user] = count / length, exposure / weight
            result[2, user], result[3, user] = mrrd, length
    return result
