"""The Bernoulli-Barabási-Albert model (Cao et al., section 3.4.1)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Discriminator, Field, Tag, field_validator

from models import Draws, Floats, Groups, Ints
from models.settings import Count, Label, Share, require_sum_of_one
from simulation import limits
from simulation.data import pairs
from simulation.errors import InputError, as_input_error, within
from simulation.networks.attachment import attach
from simulation.networks.base import NetworkModel, Snapshot
from simulation.networks.replay import Replay
from simulation.networks.schedule import Schedule, is_per_group, values_of
from simulation.validation import Listed, construct

PeopleCount = Annotated[Count, Field(le=limits.PEOPLE)]


Homophily = Annotated[
    Annotated[Schedule[Share], Tag("for all")]
    | Annotated[dict[Label, Schedule[Share]], Tag("per group")],
    Discriminator(lambda value: "per group" if is_per_group(value) else "for all"),
]


@dataclass(frozen=True)
class _Plan:
    """Each schedule's value at each step."""

    nodes: Ints
    edges_per_node: Ints
    shares: Floats
    """Shaped (step, group), as is `homophily`."""
    homophily: Floats
    triadic_closure: Floats


class BBA(NetworkModel):
    """People arrive one by one. Each link picks a group, and then a person in it by degree.

    With direction the links are the same, and run from the newcomer.
    """

    mode: Literal["regenerate", "grow"] = "regenerate"
    """A new network at each step, or one network whose newcomers follow each step's values."""
    nodes: Schedule[PeopleCount] | None = None
    edges_per_node: Schedule[PeopleCount] = 5
    minority_ratio: Schedule[Share] | None = None
    """0.5, unless there are `groups`."""
    groups: Annotated[dict[Label, Schedule[Share]], Field(min_length=2)] | None = None
    """Each group's share of people, by its label."""
    minority: Annotated[tuple[Label, ...], Listed] | None = None
    """Of `groups`. Of two, it is by default the one that is always the smaller."""
    homophily_ratio: Homophily = 0.5
    """The chance that a link stays within the newcomer's group."""
    triadic_closure: Schedule[Share] = 0.0
    """The chance that a link goes to a friend of a friend in the chosen group, if there is one."""
    node_pool: Replay | None = None
    """Real people to draw features from."""

    has_text_ids: ClassVar[bool] = False

    @field_validator("node_pool", mode="before")
    @classmethod
    def _as_replay(cls, pool: Any) -> Any:
        if isinstance(pool, str | Mapping):
            settings = {"dataset": pool} if isinstance(pool, str) else pool
            for key in filter(settings.get, ("holdout", "relabel", "rewire")):
                raise InputError("belongs to the network, not to its pool", key)
            if settings.get("project"):
                raise InputError("is not for a pool, whose people are real", "project")
            if (settings := dict(settings)).pop("kind", "replay") != "replay":
                raise InputError("should be 'replay'", "kind")
            return construct(Replay, settings)
        return pool

    def __post_init__(self) -> None:
        if self.groups is None:
            if self.minority:
                raise InputError("names some of `groups`, and there are none", "minority")
            self.minority_ratio = 0.5 if self.minority_ratio is None else self.minority_ratio
        elif self.minority_ratio is not None:
            raise InputError("cannot stand beside `groups`; set it to null", "minority_ratio")
        elif len(self.groups) > limits.GROUPS:
            raise InputError(f"has {len(self.groups):,}; the limit is {limits.GROUPS}", "groups")

    @property
    def persists(self) -> bool:
        return self.mode == "grow"

    def known_groups(self) -> Groups:
        if self.groups is None:
            return Groups.of_two([])
        named = Groups.of_nobody(self.groups)
        with as_input_error("minority"):
            protected = {named.labels[named.code_of(label)] for label in self.minority or ()}
        if len(protected) == len(named.labels):
            raise InputError("cannot be every group", "minority")
        if not protected and len(named.labels) == 2:
            protected = {label for label, shares in self.groups.items() if _most(shares) < 0.5}
        return Groups.of_nobody(named.labels, sorted(protected))

    def default_steps(self) -> int | None:
        if not self.node_pool:
            return None
        with within("node_pool"):
            self.node_pool.sizes(1)  # its errors, under its own name
            return self.node_pool.default_steps()

    def sizes(self, steps: int) -> Ints:
        return self._plan(steps).nodes

    def most_links(self, steps: int) -> int:
        plan = self._plan(steps)
        return int((plan.nodes * plan.edges_per_node).max())

    def feature_count(self) -> int:
        return self.node_pool.feature_count() if self.node_pool else 0

    def files(self) -> dict[Path, str]:
        return self.node_pool.files() if self.node_pool else {}

    def inputs(self) -> dict[str, Any]:
        return self.node_pool.inputs() if self.node_pool else {}

    def _plan(self, steps: int) -> _Plan:
        if self.nodes is not None:
            nodes = np.rint(values_of(self.nodes, steps, "nodes")).astype(np.int64)
        elif self.node_pool:
            nodes = self.node_pool.sizes(steps)
        else:
            raise InputError("required, unless there is a node_pool", "nodes")
        each = np.rint(values_of(self.edges_per_node, steps, "edges_per_node")).astype(np.int64)
        if (nodes <= each).any():
            raise InputError("must be more than edges_per_node at every step", "nodes")
        if (most := (nodes * each).max()) > limits.LINKS:
            raise InputError(
                f"would make {most:,} links; the limit is {limits.LINKS:,}", "edges_per_node"
            )
        if self.persists and (np.diff(nodes) < 0).any():
            raise InputError("cannot fall from one step to the next in mode 'grow'", "nodes")

        closure = values_of(self.triadic_closure, steps, "triadic_closure")
        plan = _Plan(nodes, each, self._shares(steps), self._homophily(steps), closure)
        self._refuse_groups_that_the_pool_lacks()
        varies = any(np.ptp(values, axis=0).any() for values in vars(plan).values())
        if self.persists and nodes[0] == nodes[-1] and varies:
            raise InputError(
                "must rise: in mode 'grow', the other schedules apply only to newcomers", "nodes"
            )
        return plan

    def _refuse_groups_that_the_pool_lacks(self) -> None:
        if not self.node_pool:
            return
        with within("node_pool"), as_input_error():
            known = self.node_pool.known_groups()
            for label in self.groups or ():
                known.code_of(label)
            if not self.groups:
                known.require_minority("a network without `groups`")

    def _shares(self, steps: int) -> Floats:
        if self.groups is None:
            ratio = values_of(self.minority_ratio or 0, steps, "minority_ratio")
            return np.column_stack([1 - ratio, ratio])
        shares = np.column_stack(
            [values_of(each, steps, f"groups.{label}") for label, each in self.groups.items()]
        )
        with as_input_error("groups"):
            for at_a_step in shares:
                require_sum_of_one(at_a_step, "the shares")
        return shares / shares.sum(axis=1, keepdims=True)

    def _homophily(self, steps: int) -> Floats:
        given: Any = self.homophily_ratio
        groups = self.known_groups()
        if not is_per_group(given):
            return np.tile(values_of(given, steps, "homophily_ratio")[:, None], len(groups.labels))
        with as_input_error("homophily_ratio"):
            order = np.argsort(groups.codes_of_all(given))
        columns = [values_of(given[label], steps, f"homophily_ratio.{label}") for label in given]
        return np.column_stack(columns)[:, order]

    def start(self, steps: int, draws: Draws) -> None:
        self._values, self._draws, self._changes = self._plan(steps), draws, pairs.Changes()

    def notice(self, added: Ints, dropped: Ints) -> None:
        self._changes.record(*(pairs.of_links(each, self.is_directed) for each in (added, dropped)))

    def reacts(self, steps: int) -> bool:
        return self.persists and bool(np.ptp(self.sizes(steps)))

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        """People are numbered in order of arrival."""
        if step == 0 or not self.persists:
            self._groups, self._due = self.known_groups(), np.zeros(self._values.shares.shape[1])
            self._links, self._donors = pairs.NO_PAIRS, np.empty(0, np.int64)
        first = len(self._groups.codes)
        newcomers = replace(self._groups, codes=self._admitted(step))
        self._groups = replace(newcomers, codes=np.append(self._groups.codes, newcomers.codes))
        if len(newcomers.codes):
            self._link(step, first)
        from_pool: dict[str, Any] = {}
        if pool := self.node_pool:
            rng = self._draws.of("node_pool", step).generator()
            self._donors = np.append(self._donors, pool.draw(newcomers, step, rng))
            from_pool["features"], from_pool["vocabulary"] = pool.features_of(self._donors, step)
        return Snapshot(groups=self._groups, links=pairs.ends(self._links), **from_pool)

    def _admitted(self, step: int) -> Ints:
        """The newcomers' groups. Running totals are rounded, so that roundings never add up."""
        count = self._values.nodes[step] - len(self._groups.codes)
        self._due += count * self._values.shares[step]
        owed = np.rint(self._due[:0:-1].cumsum()) - self._groups.sizes[:0:-1].cumsum()
        turns = self._draws.of("groups", step).generator().permutation(count)
        return len(owed) - np.searchsorted(np.maximum.accumulate(owed), turns, "right")

    def _link(self, step: int, first: int) -> None:
        plan, each = self._values, int(self._values.edges_per_node[step])
        if first == 0:
            star = np.column_stack([np.arange(1, each + 1), np.zeros(each, int)])
            self._links, first = pairs.packed(star, self.is_directed), each + 1
        links = pairs.ends(self._changes.applied_to(self._links))  # accepted ones attract too
        links = pairs.ends(pairs.of_links(links, False)) if self.is_directed else links
        closure, rng = plan.triadic_closure[step], self._draws.of("links", step).generator()
        made = attach(links, self._groups.codes, first, each, plan.homophily[step], closure, rng)
        self._links = pairs.union(self._links, pairs.packed(made, self.is_directed))


def _most(schedule: Any) -> float:
    return float(np.max(list(schedule.values()) if isinstance(schedule, dict) else schedule))
