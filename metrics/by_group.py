"""A row of measures for each group."""

from typing import Any

import numpy as np

from metrics.accuracy import matches_of
from metrics.basics import gini
from metrics.composition import column_means, composition_of
from metrics.measure import Observation
from metrics.popularity import times_listed

OFFER_COUNTS = ("offered", "accepted", "offered_to", "accepted_by")
COLUMNS = (
    *("people", "share", "visibility", "visibility_random", "visibility_error"),
    *("exposure", "exposure_gini", "degree", "hit_rate", *OFFER_COUNTS),
)
Columns = dict[str, np.ndarray]
"""Each has a value per group."""


def by_group(observation: Observation) -> list[dict[str, Any]]:
    """Of an observation of all users. On ratings, nothing that needs a group of items is defined.

    people, share: its size. degree: its members' mean in-degree, or number of ratings.
    visibility: its mean share of lists; with that of random lists, and its standard error.
    exposure: the same, with top places counting more.
    exposure_gini: the Gini of how often each of its members is listed.
    hit_rate: of its members who have a ground-truth link, the share whose list holds one.
    offered, accepted: offers of its members. offered_to, accepted_by: offers to them.
    """
    graph, groups = observation.graph, observation.graph.groups
    are_listed = graph.kind != "bipartite"
    degree = graph.item_degree if are_listed else np.diff(observation.profiles.indptr)
    columns = dict.fromkeys(COLUMNS, np.full(len(groups.labels), np.nan))
    columns |= {"people": groups.sizes, "share": groups.shares}
    columns["degree"] = _means(degree, groups.codes, len(groups.labels))
    columns |= _in_lists(observation) if are_listed else {}
    if observation.truth is not None:
        eligible, found, _ = matches_of(observation)
        columns["hit_rate"] = _means(found > 0, groups.codes[eligible], len(groups.labels))
    columns |= {} if observation.offers is None else _of_offers(observation, are_listed)
    rows = zip(groups.labels, *(each.tolist() for each in columns.values()), strict=True)
    return [dict(zip(["group", *columns], row, strict=True)) for row in rows]


def _in_lists(observation: Observation) -> Columns:
    assert observation.candidates is not None
    lists, groups = composition_of(observation), observation.graph.groups
    candidates, visibility = observation.candidates[lists.users], lists.visibility
    variance = column_means((lists.shares - visibility) ** 2)
    times = observation.once(times_listed)
    return {
        "visibility": visibility,
        "visibility_random": column_means(candidates / np.einsum("ij->i", candidates)[:, None]),
        "visibility_error": np.sqrt(variance / (len(lists.users) - 1 or np.nan)),
        "exposure": lists.exposure,
        "exposure_gini": np.array([gini(times[groups.codes == c]) for c in range(len(visibility))]),
    }


def _of_offers(observation: Observation, are_listed: bool) -> Columns:
    offers, groups, columns = observation.offers, observation.graph.groups, {}
    kinds = {("offered_to", "offered"): offers.made, ("accepted_by", "accepted"): offers.accepted}
    for names, chosen in kinds.items():
        for name, people in zip(names[: 1 + are_listed], offers.pairs(chosen).T, strict=False):
            columns[name] = np.bincount(groups.codes[people], minlength=len(groups.labels))
    return columns


def _means(values: np.ndarray, codes: np.ndarray, groups: int) -> np.ndarray:
    counts = np.bincount(codes, minlength=groups)
    return np.bincount(codes, values, groups) / np.where(counts, counts, np.nan)
