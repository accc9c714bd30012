"""Feedback models: who is active, and how likely they are to accept each offer."""

from abc import ABC, abstractmethod
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from models import Draws, Groups
from models.arrays import Floats, Ints, unmasked
from models.graph import Graph, reciprocal
from models.settings import Count, Label, NonNegative, OrByGroup, Share, Timed
from simulation.loop.feedback.offers import Offers


class Feedback(Timed, ABC):
    """The settings of every feedback model. A subclass supplies `chances`."""

    works_on: ClassVar[tuple[str, ...]] = ("people",)
    """As for a recommender."""

    active_share: Share = 0.2
    shown: Count = 3
    rate: NonNegative = 1.0
    """Scales every probability. One that the rates lift above 1 counts as 1."""
    cross_group_rate: OrByGroup[NonNegative, OrByGroup[NonNegative, NonNegative]] = 1.0
    """Scales it again across groups: for all, by the user's group, or by both groups."""
    stranger_rate: NonNegative = 1.0
    """Scales it again for a candidate with no mutual friend."""
    activity: Literal["uniform", "degree"] = "uniform"
    repeat_declined: bool = False
    rewire: bool = False
    """Drop one old link for each new one."""

    @abstractmethod
    def chances(self, offers: Offers, draws: Draws) -> Floats:
        """The probability of accepting each offer, before the rates. It may broadcast."""

    def probabilities(self, offers: Offers, draws: Draws) -> Floats:
        chances = np.where(offers.made, unmasked(self.chances(offers, draws), "chances"), 0)
        if not ((chances >= 0) & (chances <= 1)).all():
            raise ValueError(f"{type(self).__name__}.chances must give numbers from 0 to 1")
        return np.minimum(self._scaled(chances, offers), 1)

    def _scaled(self, chances: Floats, offers: Offers) -> Floats:
        groups, across = offers.graph.groups, np.ones(chances.shape)
        if offers.graph.kind != "bipartite":
            pairs = groups.codes[offers.users, None], groups.codes[offers.candidates]
            across[:] = self.rates_between(groups)[pairs]
        unknown = np.where(offers.mutual_friends > 0, 1, self.stranger_rate)
        return chances * self.rate * across * unknown

    def check_groups(self, groups: Groups) -> None:
        self.rates_between(groups)

    def rates_between(self, groups: Groups) -> Floats:
        """By the user's group and the candidate's. A pair that is not named has 1."""
        given = self.cross_group_rate
        rates = np.full((len(groups.labels),) * 2, 1.0 if isinstance(given, dict) else given)
        for label, own in given.items() if isinstance(given, dict) else ():
            row = groups.code_of(label)
            if not isinstance(own, dict):
                rates[row] = own
            elif row in (columns := list(map(groups.code_of, own))):
                raise ValueError(f"cross_group_rate is between groups, not within {label!r}")
            else:
                rates[row, columns] = list(own.values())
        np.fill_diagonal(rates, 1)
        return rates

    def active(self, graph: Graph, draws: Draws) -> Ints:
        """The rows of `active_share` of the people, drawn without replacement."""
        # The first to finish a race of exponential waiting times, each at its own speed.
        wait = -np.log1p(-draws.uniform(graph.people))
        if self.activity == "degree":
            order = np.lexsort((wait / np.maximum(graph.degree, 1), graph.degree == 0))
        else:
            order = np.argsort(wait)
        return np.sort(order[: round(self.active_share * graph.size)])


class PositionBiased(Feedback):
    """Each rank r on its own, by 1 / log2(r + 1) scaled to sum to 1 (Fabbri et al. 2022)."""

    works_on = ("people", "ratings")

    def chances(self, offers: Offers, draws: Draws) -> Floats:
        attention = offers.made / np.log2(offers.ranks + 1)
        return attention * reciprocal(attention.sum(axis=1, keepdims=True))


class Top(Feedback):
    """The first offer."""

    works_on = ("people", "ratings")

    def chances(self, offers: Offers, draws: Draws) -> Floats:
        return (offers.ranks == 1).astype(float)


class Uniform(Feedback):
    """One of the offers, at random."""

    works_on = ("people", "ratings")

    def chances(self, offers: Offers, draws: Draws) -> Floats:
        picked = np.where(offers.made, offers.uniform(draws), -1).argmax(axis=1)
        return (offers.ranks - 1 == picked[:, None]).astype(float)


class ByRank(Feedback):
    """Each offer on its own, at rates such as `fairloop calibrate` fits to a log."""

    acceptance: Annotated[tuple[Share, ...], Field(min_length=1)]
    """The chance at each rank. The last serves for all later ones."""
    group_rate: dict[Label, NonNegative] | None = None
    """Scales it by the user's group. One that is not named has 1."""
    mutual_friends_rate: Annotated[tuple[NonNegative, ...], Field(min_length=1)] = (1.0,)
    """Scales it for one mutual friend, for two, and so on. The last serves for any more."""

    def chances(self, offers: Offers, draws: Draws) -> Floats:
        return np.take(self.acceptance, offers.ranks - 1, mode="clip")

    def check_groups(self, groups: Groups) -> None:
        super().check_groups(groups)
        self._rates_of(groups)

    def _scaled(self, chances: Floats, offers: Offers) -> Floats:
        groups = offers.graph.groups
        by_friends = np.take((1, *self.mutual_friends_rate), offers.mutual_friends, mode="clip")
        by_group = self._rates_of(groups)[groups.codes[offers.users, None]]
        return super()._scaled(chances, offers) * by_friends * by_group

    def _rates_of(self, groups: Groups) -> Floats:
        rates = np.ones(len(groups.labels))
        for label, rate in (self.group_rate or {}).items():
            rates[groups.code_of(label)] = rate
        return rates
