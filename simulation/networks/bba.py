"""The Bernoulli-Barabási-Albert model (Cao et al., section 3.4.1)."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Discriminator, Field, Tag, field_validator
from typing_extensions import TypedDict

from models import Draws, Floats, Groups, Ints
from models.settings import Count, Share
from simulation import limits
from simulation.data import pairs
from simulation.errors import InputError, within
from simulation.networks.attachment import attach
from simulation.networks.base import NetworkModel, Snapshot
from simulation.networks.replay import Replay
from simulation.networks.schedule import Schedule, is_per_group, only_keys, values_of
from simulation.validation import construct

PeopleCount = Annotated[Count, Field(le=limits.PEOPLE)]


class PerGroup(TypedDict):
    minority: Schedule[Share]
    majority: Schedule[Share]


Homophily = Annotated[
    Annotated[Schedule[Share], Tag("for all")]
    | Annotated[PerGroup, only_keys("minority", "majority"), Tag("per group")],
    Discriminator(lambda value: "per group" if is_per_group(value) else "for all"),
]


@dataclass(frozen=True)
class _Plan:
    """Each schedule's value at each step."""

    nodes: Ints
    edges_per_node: Ints
    minority_ratio: Floats
    majority_homophily: Floats
    minority_homophily: Floats
    triadic_closure: Floats


class BBA(NetworkModel):
    """People arrive one by one. Each link picks a group, and then a person in it by degree."""

    mode: Literal["regenerate", "grow"] = "regenerate"
    """A new network at each step, or one network whose newcomers follow each step's values."""
    nodes: Schedule[PeopleCount] | None = None
    edges_per_node: Schedule[PeopleCount] = 5
    minority_ratio: Schedule[Share] = 0.5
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
            if settings.get("holdout"):
                raise InputError("belongs to the network, not to its pool", "holdout")
            if (settings := dict(settings)).pop("kind", "replay") != "replay":
                raise InputError("should be 'replay'", "kind")
            return construct(Replay, settings)
        return pool

    @property
    def persists(self) -> bool:
        return self.mode == "grow"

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

        homophily: Any = self.homophily_ratio
        by_group = [
            values_of(homophily[group], steps, f"homophily_ratio.{group}")
            if is_per_group(homophily)
            else values_of(homophily, steps, "homophily_ratio")
            for group in ("majority", "minority")
        ]
        ratio = values_of(self.minority_ratio, steps, "minority_ratio")
        closure = values_of(self.triadic_closure, steps, "triadic_closure")
        plan = _Plan(nodes, each, ratio, by_group[0], by_group[1], closure)
        if self.persists and nodes[0] == nodes[-1] and any(map(np.ptp, vars(plan).values())):
            raise InputError(
                "must rise: in mode 'grow', the other schedules apply only to newcomers", "nodes"
            )
        return plan

    def start(self, steps: int, draws: Draws) -> None:
        self._values, self._draws, self._changes = self._plan(steps), draws, pairs.Changes()

    def notice(self, added: Ints, dropped: Ints) -> None:
        self._changes.record(pairs.of_links(added), pairs.of_links(dropped))

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        """People are numbered in order of arrival."""
        if step == 0 or not self.persists:
            self._minority, self._minority_due = np.empty(0, bool), 0.0
            self._links, self._donors = pairs.NO_PAIRS, np.empty(0, np.int64)
        first = len(self._minority)
        self._admit(step)
        if len(self._minority) > first:
            self._link(step, first)
        from_pool: dict[str, Any] = {}
        if pool := self.node_pool:
            rng = self._draws.of("node_pool", step).generator()
            self._donors = np.append(self._donors, pool.draw(self._minority[first:], step, rng))
            from_pool["features"], from_pool["vocabulary"] = pool.features_of(self._donors, step)
        groups = Groups.of_two(self._minority)
        return Snapshot(groups=groups, links=pairs.ends(self._links), **from_pool)

    def _admit(self, step: int) -> None:
        count = self._values.nodes[step] - len(self._minority)
        self._minority_due += count * self._values.minority_ratio[step]  # so roundings never add up
        owed = round(self._minority_due) - self._minority.sum()
        arrivals = self._draws.of("groups", step).generator().permutation(count) < owed
        self._minority = np.concatenate([self._minority, arrivals])

    def _link(self, step: int, first: int) -> None:
        plan, each = self._values, int(self._values.edges_per_node[step])
        if first == 0:
            self._links, first = pairs.undirected(0, np.arange(1, each + 1)), each + 1
        links = pairs.ends(self._changes.applied_to(self._links))  # accepted ones attract too
        homophily = plan.majority_homophily[step], plan.minority_homophily[step]
        closure, rng = plan.triadic_closure[step], self._draws.of("links", step).generator()
        made = attach(links, self._minority, first, each, homophily, closure, rng)
        self._links = pairs.union(self._links, pairs.undirected(*made.T))
