from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from models.arrays import Floats, Ints
from models.graph import Graph
from models.groups import Groups
from models.randomness import Draws
from models.ranking.shortlists import Shortlists
from models.rerankers.balanced_orders import FLOAT_SLACK, balanced_orders
from models.rerankers.base import Reranker, slot_draws
from models.settings import OrByGroup, Share, require_sum_of_one

MinorityTarget = Share | Literal["proportional", "parity"]


class GroupQuota(Reranker):
    """Gives each group its target share p of every prefix of every list."""

    target: OrByGroup[MinorityTarget, Share] = "proportional"
    """Each group's share of people at each step, equal shares, or a share for each by its label.
    A number is the minority's share, against everyone else."""
    method: Literal["systematic", "sampled", "greedy"] = "systematic"
    """`systematic` puts i p in the top i, rounded up or down by one uniform number per user;
    `sampled` draws each slot; `greedy` is DetGreedy (Geyik, Ambler and Kenthapadi 2019)."""
    at_least: bool = False
    """Only ever promote the minority."""

    @model_validator(mode="after")
    def _targets_sum_to_one(self) -> Self:
        if isinstance(self.target, dict):
            require_sum_of_one(self.target.values(), "the targets")
        return self

    @property
    def class_count(self) -> int:
        return len(self._targets)

    def check_groups(self, groups: Groups) -> None:
        if isinstance(self.target, dict):
            groups.codes_of_all(self.target)
        elif not isinstance(self.target, str):
            groups.require_minority("a number as target")
        if self.at_least:
            groups.require_minority("at_least")

    def classify(self, graph: Graph) -> Ints:
        self.check_groups(groups := graph.groups)
        if isinstance(self.target, float):
            groups = Groups.of_two(groups.minority)
        order = np.argsort(groups.is_protected, kind="stable")  # the minority's classes come last
        self._targets = self._targets_of(groups)[order]
        self._is_promoted = groups.is_protected[order] | (not self.at_least)
        return np.argsort(order)[groups.codes]

    def _targets_of(self, groups: Groups) -> Floats:
        if isinstance(self.target, float):
            return np.array([1 - self.target, self.target])
        weights = np.zeros(len(groups.labels))
        if isinstance(self.target, dict):
            weights[groups.codes_of_all(self.target)] = list(self.target.values())
        else:
            weights[:] = groups.sizes if self.target == "proportional" else np.sign(groups.sizes)
        return weights / weights.sum()

    def rerank(self, shortlists: Shortlists, draws: Draws) -> Ints:
        if self.method != "greedy":
            slots = self._slots(shortlists, draws)
            counts = np.cumsum(slots[..., None] == np.arange(self.class_count), axis=1)
            return shortlists.merge(minimums=counts * self._is_promoted)
        due = np.arange(1, shortlists.length + 1)[:, None] * self._targets
        least, most = np.floor(due + FLOAT_SLACK), np.ceil(due - FLOAT_SLACK)
        return shortlists.merge(
            minimums=least * self._is_promoted, maximums=most * (not self.at_least)
        )

    def _slots(self, shortlists: Shortlists, draws: Draws) -> Ints:
        """The class of each user's each rank."""
        if self.method == "sampled":
            bounds = np.cumsum(self._targets[:0:-1])
            return len(bounds) - np.searchsorted(bounds, slot_draws(shortlists, draws), "right")
        chance = draws.uniform(shortlists.users)
        if self.class_count == 2:  # which needs no table
            due = np.arange(shortlists.length + 1) * self._targets[1]
            return np.diff(np.floor(due + chance[:, None]).astype(np.int64))
        orders = balanced_orders(tuple(self._targets), shortlists.length)
        return orders[(chance * len(orders)).astype(np.int64)]
