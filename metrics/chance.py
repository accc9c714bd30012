"""What uniformly random lists would measure."""

import numpy as np

from metrics.compiled import compiled

_NEGLIGIBLE = 1e-20


def expected_distances(
    candidates: np.ndarray,
    members: np.ndarray,
    k: np.ndarray | int,
    targets: list[float],
) -> np.ndarray:
    """E|m - target|, with a row per target and a column per user.

    m is a group's share of k people drawn from the user's candidates (all, if there are fewer), of
    whom `members` are in it, so its count is hypergeometric. Every user must have a candidate, and
    can have their own k.
    """
    cases = candidates, members, np.minimum(candidates, k)
    shape = tuple(int(column.max(initial=0)) + 1 for column in cases)
    distinct, which = np.unique(np.ravel_multi_index(cases, shape), return_inverse=True)
    distances = _distances(*np.array(np.unravel_index(distinct, shape)), np.array(targets, float))
    return distances[:, which]


@compiled(error_model="numpy")
def _distances(
    totals: np.ndarray, members: np.ndarray, drawn: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """From the likeliest count outwards, each chance following from its neighbour's."""
    distances = np.zeros((len(targets), len(totals)))
    for case in range(len(totals)):
        inside, outside, k = members[case], totals[case] - members[case], drawn[case]
        likeliest, all_chances = (k + 1) * (inside + 1) // (totals[case] + 2), 0.0
        for step in (1, -1):
            count, chance = likeliest, 1.0
            while chance > _NEGLIGIBLE:
                if step == 1 or count != likeliest:
                    all_chances += chance
                    for n in range(len(targets)):
                        distances[n, case] += chance * abs(count / k - targets[n])
                lower = min(count, count + step)
                up = (inside - lower) * (k - lower)
                down = (lower + 1) * (outside - k + lower + 1)
                chance *= up / down if step == 1 else down / up
                count += step
        for n in range(len(targets)):
            distances[n, case] /= all_chances
    return distances
