"""Every measure of recommendation lists, at one k."""

import numpy as np
from scipy.sparse import csr_array

from metrics.accuracy import accuracy
from metrics.basics import Measures
from metrics.popularity import concentration, kept, popularity_lift
from metrics.visibility import visibility


def list_measures(
    lists: np.ndarray,
    k: int,
    minority: np.ndarray,
    adjacency: csr_array,
    candidates: np.ndarray,
    minority_candidates: np.ndarray,
    truth: csr_array | None = None,
    plain: np.ndarray | None = None,
) -> Measures:
    """Measure the first k of `lists`: a row per person, best first, padded at the end with -1.

    `candidates` and `minority_candidates` count whom each person could have been offered, `truth`
    holds the ground-truth links in both directions, and `plain` the lists before re-ranking.
    Without `truth`, users of neither group may follow the people, in `lists`, `adjacency` and the
    counts.
    """
    top, degree = np.ascontiguousarray(lists[:, :k]), np.diff(adjacency.indptr)[: len(minority)]
    return {
        **visibility(top, minority, candidates, minority_candidates),
        **accuracy(top, minority, truth),
        **concentration(top, len(minority)),
        "delta_gap": popularity_lift(top, adjacency, degree)["delta_gap"],
        "kept": kept(top, top if plain is None else np.ascontiguousarray(plain[:, :k])),
        "short_lists": int((top[:, -1] < 0).sum()) if top.shape[1] == k else len(top),
    }
