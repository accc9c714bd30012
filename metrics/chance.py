"""What uniformly random lists would measure."""

import numpy as np
from scipy.special import gammaln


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
    total, n_members, drawn = (column[:, None] for column in np.unravel_index(distinct, shape))
    picked = np.arange(shape[2])
    # Factors that do not depend on `picked` cancel below; impossible counts meet gammaln's poles.
    log_factorial = gammaln(np.arange(-shape[2], shape[0] + shape[2]) + 1)
    log_weight = -sum(
        log_factorial[n + shape[2]]
        for n in (picked, n_members - picked, drawn - picked, total - n_members - drawn + picked)
    )
    chance = np.exp(log_weight - np.max(log_weight, axis=1, keepdims=True))
    chance /= chance.sum(axis=1, keepdims=True)
    return np.array(
        [(chance * np.abs(picked / drawn - target)).sum(axis=1)[which] for target in targets]
    )
