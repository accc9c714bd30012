"""A target for mixing, as a number of links within groups."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from metrics.basics import ratio
from models import Ints
from simulation.errors import InputError
from simulation.networks.transforms.settings import Mixing

AS_OBSERVED = 0.0005
"""So that a value copied from a table, with three decimals, changes nothing."""
TOLERANCE = 0.005


@dataclass(frozen=True)
class Mixed:
    """How one network's links fall, in the terms of the measures `hr` and `assortativity`."""

    links: int
    within: int
    chance: float
    """The share within groups that their degrees alone would give."""

    @classmethod
    def of(cls, links: Ints, codes: Ints, is_directed: bool) -> Self:
        """From rows of two people, and each person's group."""
        groups, count = codes[links], int(codes.max()) + 1
        sides = groups.T if is_directed else [groups.ravel()] * 2
        leaving, arriving = (np.bincount(side, minlength=count) for side in sides)
        chance = ratio((leaving * arriving).sum(), float(len(sides[0])) ** 2)
        return cls(len(links), int((groups[:, 0] == groups[:, 1]).sum()), chance)

    @property
    def homophily_ratio(self) -> float:
        return ratio(self.within, self.links)

    @property
    def assortativity(self) -> float:
        return ratio(self.homophily_ratio - self.chance, 1 - self.chance)

    def miss(self, target: Mixing) -> float:
        """By how much it lies above what is asked; 0 if nothing is."""
        if not (name := target.asked):
            return 0
        if math.isnan(getattr(self, name)):
            raise InputError("is undefined here: no two groups both have links", name)
        return getattr(self, name) - getattr(target, name)

    def links_wanted(self, target: Mixing) -> float:
        """How many more would have to lie within groups."""
        scale = 1 - self.chance if target.asked == "assortativity" else 1
        return -self.miss(target) * scale * self.links


def out_of_reach(target: Mixing, extremes: Iterable[Mixed], how: str) -> InputError:
    """`extremes` are the least and the most mixed networks that were found."""
    name = str(target.asked)
    low, high = sorted(getattr(each, name) for each in extremes)
    asked = getattr(target, name)
    reach = f"about {math.ceil(low * 1000) / 1000:g} to {math.floor(high * 1000) / 1000:g}"
    if low <= asked <= high:
        reach += f", but on this network not within {TOLERANCE} of every value"
    return InputError(f"{asked:g} cannot be reached. {how} reaches {reach}", name)
