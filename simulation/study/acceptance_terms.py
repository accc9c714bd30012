"""Which rates a log of offers is large enough to fit, and the feedback settings that they make."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from metrics.rates import NO_RATE
from models import Ints
from simulation.data.offers.log import OfferLog

ENOUGH = 30
"""Acceptances that a rate of its own needs: actual ones, or as many as its offers would have."""
_MOST_FRIENDS = 5


class Term(NamedTuple):
    """One rate."""

    setting: str
    keys: tuple[Any, ...]
    """The ranks, groups, pairs of groups or numbers of mutual friends that share it."""
    applies_to: str


class Terms:
    def __init__(self, log: OfferLog) -> None:
        self._log, self.all = log, list[Term]()
        self._labels, codes = log.groups.labels, log.groups.codes
        self._own, self._theirs = codes[log.users], codes[log.items]
        factors = [self._by_rank(), self._by_group(), self._by_pair()]
        factors += [] if log.mutual_friends is None else [self._by_friends(log.mutual_friends)]
        self.levels = np.column_stack(factors)
        """For each offer, the places in `all` of its rates."""

    def feedback(self, rates: pd.Series) -> dict[str, Any]:
        """The settings for an estimate of each term. An empty one is 1."""
        found: dict[str, dict[Any, float]] = {}
        for term, rate in zip(self.all, rates.fillna(1), strict=True):
            found.setdefault(term.setting, {}).update(dict.fromkeys(term.keys, rate))
        offers = np.bincount(self._log.ranks)
        scale, by_rank = max(1, *found["acceptance"].values()), found["acceptance"].values()
        settings: dict[str, Any] = {
            "kind": "by_rank",
            "shown": int(np.flatnonzero(offers >= offers.max() / 2)[-1]),
            "acceptance": _without_repeated_end([rate / scale for rate in by_rank]),
            "rate": scale if scale > 1 else None,
            "group_rate": found.get("group_rate"),
            "cross_group_rate": {},
            "stranger_rate": found.get("stranger_rate", {}).get(0),
        }
        for (own, theirs), rate in found.get("cross_group_rate", {}).items():
            settings["cross_group_rate"].setdefault(own, {})[theirs] = rate
        if by_friends := found.get("mutual_friends_rate"):
            counts = range(1, _MOST_FRIENDS + 1)
            settings["mutual_friends_rate"] = [by_friends.get(count, 1) for count in counts]
        return _rounded({key: value for key, value in settings.items() if value})

    def _by_rank(self) -> Ints:
        ranks = self._log.ranks
        runs = list(self._runs(ranks)) or [range(1, ranks.max() + 1)]
        terms = [Term("acceptance", tuple(run), f"rank{_span(run, 's')}") for run in runs]
        return self._added(terms, [list(run) for run in runs], ranks)

    def _by_group(self) -> Ints:
        """Against the group that gets the most offers."""
        sizes = self._sizes(self._own, len(self._labels))
        codes = [code for code in np.argsort(-sizes, kind="stable")[1:] if sizes[code] >= ENOUGH]
        names = [self._labels[code] for code in codes]
        terms = [Term("group_rate", (name,), f'users of "{name}"') for name in names]
        return self._added(terms, [[code] for code in codes], self._own)

    def _by_pair(self) -> Ints:
        """Against offers within the user's group, if those are enough. Rare pairs share one."""
        count = len(self._labels)
        pair = self._own * count + self._theirs
        sizes, named = self._sizes(pair, count**2), list(product(self._labels, repeat=2))
        within = dict(zip(self._labels, sizes[:: count + 1], strict=True))
        self.without_own_offers = [name for name, size in within.items() if size < ENOUGH]
        across = [
            n for n, (own, theirs) in enumerate(named) if own != theirs and within[own] >= ENOUGH
        ]
        sets = [[code] for code in across if sizes[code] >= ENOUGH]
        told = ['users of "{}" offered "{}"'.format(*named[code]) for (code,) in sets]
        if sizes[rest := [code for code in across if sizes[code] < ENOUGH]].sum() >= ENOUGH:
            told.append("other offers across groups" if sets else "offers across groups")
            sets.append(rest)
        keys = (tuple(named[code] for code in codes) for codes in sets)
        terms = [Term("cross_group_rate", *each) for each in zip(keys, told, strict=True)]
        return self._added(terms, sets, pair)

    def _by_friends(self, friends: Ints) -> Ints:
        """Against the fewest mutual friends that anyone has."""
        friends = np.minimum(friends, _MOST_FRIENDS)
        runs = list(self._runs(friends, _MOST_FRIENDS))
        terms = [Term("mutual_friends_rate", tuple(run), _of_friends(run)) for run in runs[1:]]
        if runs and self._sizes(friends, 1)[0] >= ENOUGH:
            terms.insert(0, Term("stranger_rate", (0,), "no mutual friend"))
        return self._added(terms, [list(term.keys) for term in terms], friends)

    def _runs(self, values: Ints, most: int = 0) -> Iterator[range]:
        """Of consecutive values from 1, each with enough acceptances. There may be none."""
        sizes, start = self._sizes(values, most + 1), 1
        after = sizes[::-1].cumsum()[::-1] - sizes
        for value in range(1, len(sizes)):
            is_last = value == len(sizes) - 1
            if sizes[start : value + 1].sum() >= ENOUGH and (is_last or after[value] >= ENOUGH):
                yield range(start, value + 1)
                start = value + 1

    def _sizes(self, values: Ints, count: int) -> np.ndarray:
        accepted = self._log.accepted
        expected = np.bincount(values, minlength=count) * accepted.mean()
        return np.maximum(np.bincount(values, accepted, count), expected)

    def _added(self, terms: list[Term], values: list[list[int]], of_offers: Ints) -> Ints:
        levels = np.full(max([int(of_offers.max()), *map(max, values)]) + 1, NO_RATE)
        for place, own in enumerate(values, len(self.all)):
            levels[own] = place
        self.all += terms
        return levels[of_offers]


def _span(run: range, plural: str = "") -> str:
    return f" {run[0]}" if len(run) == 1 else f"{plural} {run[0]} to {run[-1]}"


def _of_friends(run: range) -> str:
    many = f"{run[0]} or more" if run[-1] == _MOST_FRIENDS else _span(run).strip()
    return f"{many} mutual friends"


def _without_repeated_end(rates: list[float]) -> list[float]:
    while rates[-2:-1] == rates[-1:]:
        rates.pop()
    return rates


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.4g}") if isinstance(value, float) else value
