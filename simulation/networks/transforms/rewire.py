"""Swapping links' ends, to give a network another mixing while everyone keeps their degree."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from models import Bools, Draws, Ints
from simulation.data import pairs
from simulation.errors import InputError
from simulation.networks.transforms.mixing import AS_OBSERVED, TOLERANCE, Mixed, out_of_reach
from simulation.networks.transforms.settings import Rewire

_MOST_IDLE_ROUNDS = 25


class Cohorts(NamedTuple):
    """Every link of a run. Those of one cohort are there at just the same steps."""

    links: Ints = pairs.NO_PAIRS
    """Packed and ascending."""
    marks: np.ndarray = np.empty(0, np.uint64)
    """The same within a cohort."""
    is_last: Bools = np.empty(0, bool)

    def and_then(self, links: Ints, step: int) -> Cohorts:
        known = pairs.union(self.links, links)
        marks, is_last = np.zeros(len(known), np.uint64), pairs.contains(links, known)
        marks[np.searchsorted(known, self.links)] = self.marks
        marks[is_last] += Draws("cohort").bits(step)
        return Cohorts(known, marks, is_last)


@dataclass(frozen=True)
class NewLinks:
    """What takes the place of each real link, for a whole run."""

    real: Ints
    ends: Ints
    swaps: int

    def of(self, links: Ints) -> Ints:
        return self.ends[np.searchsorted(self.real, links)]


def rewired(
    cohorts: Cohorts, codes: Ints, is_directed: bool, target: Rewire, draws: Draws
) -> NewLinks:
    """Links that meet a target at the last snapshot. `codes` are everyone's groups, by number."""

    def afresh(purpose: str) -> _Swapper:
        return _Swapper(cohorts, codes, is_directed, draws.of(purpose).generator())

    swapper, last = afresh("target"), cohorts.is_last
    if abs((observed := swapper.mixed()).miss(target)) > AS_OBSERVED:
        wanted = observed.links_wanted(target)
        swapper.shift(last, wanted)
        if abs(swapper.mixed().miss(target)) > TOLERANCE:
            ends = (afresh("target").shift(last, way * len(last)).mixed() for way in (-1, 1))
            raise out_of_reach(target, ends, "With everyone's degree held, swapping links")
        swapper.shift(~last, wanted * (~last).sum() / last.sum())
    if target.placebo:
        swapper = afresh("placebo").imitate(swapper)
    return NewLinks(cohorts.links, swapper.ends, swapper.swaps)


class _Swapper:
    """A swap makes a-d and c-b of a-b and c-d. No new link is one that there ever is already."""

    def __init__(
        self, cohorts: Cohorts, codes: Ints, is_directed: bool, rng: np.random.Generator
    ) -> None:
        self._codes, self._is_directed, self._rng = codes, is_directed, rng
        self._cohort = np.unique(cohorts.marks, return_inverse=True)[1]
        self._taken, self._is_last = cohorts.links, cohorts.is_last
        self.ends, self.swaps = pairs.ends(cohorts.links), 0
        self.is_real = np.ones(len(self.ends), bool)

    def mixed(self) -> Mixed:
        return Mixed.of(self.ends[self._is_last], self._codes, self._is_directed)

    def shift(self, among: Bools, wanted: float) -> Self:
        """Bring as nearly as possible so many more of some links within groups."""
        way, left = int(np.sign(wanted)), abs(wanted)

        def helpful() -> Bools:
            return among & (self._within(self.ends) == (way < 0)) & (left > 0.5)

        # Real links first, so that a placebo of as many swaps gives up as many of those.
        pools = (lambda: helpful() & self.is_real, helpful)
        for chosen, new in self._proposals(pools, self._cohort, may_turn=not self._is_directed):
            gains = way * (
                self._within(new).sum(axis=1) - self._within(self.ends[chosen]).sum(axis=1)
            )
            is_made = (gains > 0) & (np.maximum(gains, 0).cumsum() - gains / 2 < left)
            self._swap(chosen[is_made], new[is_made])
            left -= gains[is_made].sum()
        return self

    def imitate(self, model: _Swapper) -> Self:
        """As many swaps as another made, between links that join the same two groups.

        As far as it can, it gives up the very same links, and so breaks the same triangles.
        """
        if not self._is_directed:
            self._turn(np.diff(self._codes[self.ends]).ravel() < 0)
        groups, count = self._codes[self.ends], int(self._codes.max()) + 1
        kinds = (self._cohort * count + groups[:, 0]) * count + groups[:, 1]
        may_turn = (groups[:, 0] == groups[:, 1]) & (not self._is_directed)
        pools = (
            lambda: self.is_real & ~model.is_real & (self.swaps < model.swaps),
            lambda: self.is_real & (self.swaps < model.swaps),
            lambda: np.full(len(kinds), self.swaps < model.swaps),
        )
        for chosen, new in self._proposals(pools, kinds, may_turn):
            self._swap(chosen[: model.swaps - self.swaps], new[: model.swaps - self.swaps])
        if self.swaps < model.swaps:
            raise InputError(
                f"cannot have a placebo: the target takes {model.swaps:,} swaps, and only "
                f"{self.swaps:,} can be made that change no mixing. Try relabel"
            )
        return self

    def _proposals(
        self, pools: Iterable[Callable[[], Bools]], kinds: Ints, may_turn: Bools | bool
    ) -> Iterator[tuple[Ints, Ints]]:
        """Round by round, from each pool of links until it gives no more swaps."""
        for pool in pools:
            idle = 0
            while idle < _MOST_IDLE_ROUNDS and (is_open := pool()).sum() > 1:
                self._turn(is_open & may_turn & (self._rng.random(len(is_open)) < 0.5))
                before = self.swaps
                yield self._paired(np.flatnonzero(is_open), kinds)
                idle = idle + 1 if self.swaps == before else 0

    def _paired(self, links: Ints, kinds: Ints) -> tuple[Ints, Ints]:
        """In random order: pairs of links of one kind that can be swapped, and what they become."""
        links = self._rng.permutation(links)
        links = links[np.argsort(kinds[links], kind="stable")][self._rng.integers(2) :]
        chosen = links[: len(links) // 2 * 2].reshape(-1, 2)
        chosen = self._rng.permutation(chosen[kinds[chosen[:, 0]] == kinds[chosen[:, 1]]])
        new = self.ends[chosen]
        new[:, :, 1] = new[:, ::-1, 1].copy()
        packed = pairs.packed(new.reshape(-1, 2), self._is_directed)
        is_first = np.zeros(len(packed), bool)
        distinct, firsts = np.unique(packed, return_index=True)
        is_first[firsts] = ~pairs.contains(self._taken, distinct)
        is_valid = (is_first.reshape(-1, 2) & (new[..., 0] != new[..., 1])).all(axis=1)
        return chosen[is_valid], new[is_valid]

    def _swap(self, chosen: Ints, new: Ints) -> None:
        self.ends[chosen], self.is_real[chosen] = new, False
        self._taken = pairs.union(self._taken, pairs.packed(new.reshape(-1, 2), self._is_directed))
        self.swaps += len(chosen)

    def _turn(self, which: Bools) -> None:
        self.ends[which] = self.ends[which, ::-1]

    def _within(self, ends: Ints) -> Bools:
        return self._codes[ends[..., 0]] == self._codes[ends[..., 1]]
