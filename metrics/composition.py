"""How lists are made up of any number of groups. Each value is over the users who have a list."""

from typing import NamedTuple

import numpy as np

from metrics.basics import Measures, mean
from metrics.chance import expected_distances
from metrics.compiled import compiled
from metrics.measure import Observation
from metrics.visibility import rank_discounts


class Composition(NamedTuple):
    """Of the lists that are not empty."""

    users: np.ndarray
    shares: np.ndarray
    """Of each list's places, shaped (list, group)."""
    exposure: np.ndarray
    """Each group's mean share, with top places counting more."""
    lengths: np.ndarray
    ndkl: np.ndarray

    @property
    def visibility(self) -> np.ndarray:
        return column_means(self.shares)


def composition_of(observation: Observation) -> Composition:
    return observation.once(_composition)


def column_means(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij->j", values) / (len(values) or np.nan)


def proportionality(observation: Observation) -> Measures:
    """How near the lists are to the groups' shares of people.

    tvd: half the sum of |share of a list - share of people|, which for two groups is `rvd`.
    tvd_random: its expectation for random lists of the same lengths. tvd_excess: tvd minus that.
    impact_ratio: the lowest of any group's visibility over its share of people; 1 is fair.
    same_group: the share of a list in its user's group.
    ndkl: the mean of each prefix's KL divergence in nats from the population's shares, with rank r
    weighted by 1 / log2(r + 1) (Geyik et al. 2019); 0 is fair.
    """
    lists, groups = composition_of(observation), observation.graph.groups
    people, present = groups.shares, groups.sizes > 0
    tvd = mean(np.einsum("ij->i", np.abs(lists.shares - people))) / 2
    by_chance = _random_tvd(observation, lists)
    with_a_group = lists.users[lists.users < len(groups.codes)]  # they come first
    return {
        "tvd": tvd,
        "tvd_random": by_chance,
        "tvd_excess": tvd - by_chance,
        "impact_ratio": float((lists.visibility[present] / people[present]).min()),
        "same_group": mean(lists.shares[np.arange(len(with_a_group)), groups.codes[with_a_group]]),
        "ndkl": mean(lists.ndkl),
    }


def _random_tvd(observation: Observation, lists: Composition) -> float:
    assert observation.candidates is not None
    candidates, people = observation.candidates[lists.users], observation.graph.groups.shares
    in_all = np.einsum("ij->i", candidates)
    distances = [
        mean(expected_distances(in_all, candidates[:, code], lists.lengths, [people[code]])[0])
        for code in range(1 if len(people) == 2 else len(people))  # of two, both are as far off
    ]
    return sum(distances) / min(len(distances), 2)


def _composition(observation: Observation) -> Composition:
    groups, users = observation.graph.groups, np.flatnonzero(observation.lists[:, 0] >= 0)
    counts = np.arange(observation.k + 1)
    given = groups.codes.astype(np.int16), np.log(np.maximum(groups.shares, 1e-300))
    discounts, x_log_x = rank_discounts(observation.k), counts * np.log(np.maximum(counts, 1))
    by_rank = discounts, discounts / counts[1:], discounts.cumsum(), x_log_x
    shares, exposure, lengths, ndkl = _per_list(observation.lists, users, *given, *by_rank)
    return Composition(users, shares, exposure / (len(users) or np.nan), lengths, ndkl)


@compiled()
def _per_list(
    lists: np.ndarray,
    users: np.ndarray,
    codes: np.ndarray,
    log_shares: np.ndarray,
    discounts: np.ndarray,
    per_place: np.ndarray,
    totals: np.ndarray,
    x_log_x: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """n times a prefix's divergence is the sum of c ln(c / share) over groups, less n ln n."""
    shares, exposure = np.empty((len(users), len(log_shares))), np.zeros(len(log_shares))
    lengths, ndkl = np.empty(len(users), np.int64), np.empty(len(users))
    counts, weights = np.empty(len(log_shares), np.int64), np.empty(len(log_shares))
    for row, user in enumerate(users):
        counts[:], weights[:], length, terms, divergence = 0, 0, 0, 0.0, 0.0
        for item in lists[user]:
            if item < 0:
                break
            group = codes[item]
            terms += x_log_x[counts[group] + 1] - x_log_x[counts[group]] - log_shares[group]
            counts[group] += 1
            weights[group] += discounts[length]
            divergence += per_place[length] * max(terms - x_log_x[length + 1], 0)
            length += 1
        for group in range(len(counts)):
            shares[row, group] = counts[group] / length
            exposure[group] += weights[group] / totals[length - 1]
        lengths[row], ndkl[row] = length, divergence / totals[length - 1]
    return shares, exposure, lengths, ndkl
