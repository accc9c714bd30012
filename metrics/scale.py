"""How large a difference must be to be worth telling."""

from typing import Any

import numpy as np

from metrics.catalog import BUILT_IN

_HALF_A_POINT = {
    *(name for name, measure in BUILT_IN.items() if measure.fair is not None),
    *("mr", "hr_random", "cc", "same_group", "coverage", "kept"),
    *("vd_random", "rvd_random", "tvd_random", "reciprocity", "mv_degree"),
    *("degree_gini", "exposure_gini", "popularity_gini"),
}


def negligible(measure: str, level: Any) -> Any:
    """Half a percentage point of a share or the like; of anything else, 1% of its level."""
    if measure in _HALF_A_POINT:
        return 0.5 if measure == "delta_gap" else 0.005
    return np.fmax(0.01 * np.abs(level), 1e-12)


def room_of(fair_measure: object, fair: Any) -> Any:
    """What a gap from a fair value is a share of, so that groups of other sizes compare.

    A share of lists can fall by at most the share of people, and homophily can rise only to 1.
    """
    return {"mr": fair, "hr_random": 1 - fair}.get(str(fair_measure), 0 * fair + 1)
