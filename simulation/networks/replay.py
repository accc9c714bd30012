"""Real networks, snapshot by snapshot."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from models import Draws, Groups, Ints
from models.groups import UNNAMED
from models.settings import Count, Whole
from simulation import limits
from simulation.data import pairs
from simulation.data.datasets import dataset_named
from simulation.data.history.every import Moment
from simulation.data.history.history import History
from simulation.data.history.settings import RealData
from simulation.data.tables.groups import settle_minority, swapped
from simulation.errors import InputError, within
from simulation.networks.base import NetworkModel, Snapshot
from simulation.networks.projection.continuation import continued, recent_growth


class Replay(RealData, NetworkModel):
    """A snapshot is the union of all links up to its period. Unset settings are the data set's."""

    first: Moment | None = None
    """The first snapshot: how many periods it spans, or a time in its last period."""
    last: Moment | None = None
    horizon: Whole | None = None
    """How many periods after a snapshot make its ground truth."""
    window: Count | None = None
    """Keep only the links of so many periods, and the people who have them."""
    largest_component: bool | None = None
    features: Literal["as_of", "all_time", "none"] = "as_of"
    """`all_time` gives Cao et al.'s fixed features, which know the future."""
    project: Annotated[Whole, Field(le=limits.STEPS)] | None = None
    """For how many periods to go on after the last snapshot."""

    def __post_init__(self) -> None:
        if self.dataset:
            with within("dataset"):
                usual = dataset_named(self.dataset).defaults["every"]
            if self.every not in (None, usual) and None in (self.first, self.last, self.horizon):
                raise InputError(
                    f"needs first, last and horizon too, whose defaults go by {usual}", "every"
                )
        super().__post_init__()
        self.horizon = 1 if self.horizon is None else self.horizon
        self.largest_component = bool(self.largest_component)
        if self.project and self.window:
            raise InputError(
                "cannot stand beside `window`: it adds links, and ends none", "project"
            )
        if self.project and self.features == "all_time":
            raise InputError(
                "cannot be 'all_time' with `project`: those know the future", "features"
            )

    @property
    def is_directed(self) -> bool:
        return self.history.is_directed

    @property
    def projects(self) -> bool:
        return bool(self.project)

    def known_groups(self) -> Groups:
        return self._groups[0]

    def default_steps(self) -> int:
        count = len(self.periods) + (self.project or 0)
        if count > limits.STEPS:
            raise InputError(f"gives {count:,} snapshots; the limit is {limits.STEPS:,}", "every")
        if self.holdout and self.features != "none" and self.history.has_features_of_links:
            raise InputError(
                "must be 'none' with holdout: these give the hidden links away", "features"
            )
        return count

    def sizes(self, steps: int) -> Ints:
        real = min(steps, self.default_steps(), len(self.periods))
        sizes = [sum(self._group_sizes(step)) for step in range(real)]
        if 0 in sizes:
            label = self.history.clock.label(self._period(sizes.index(0)))
            raise InputError(f"the snapshot of {label} is empty")
        self.inputs()  # refuses a minority that is not clear
        sizes += [sizes[-1] + self._growth[0] * (n + 1) for n in range(self._periods_ahead(steps))]
        if self.project and real == steps:
            raise InputError(
                f"begins at step {len(self.periods)}, and there are only {steps} steps. Leave "
                "`steps` out, or start nearer the end with `first`",
                "project",
            )
        if sizes[-1] > limits.PEOPLE or self.most_links(steps) > limits.LINKS:
            raise InputError(
                f"could make {sizes[-1]:,} people and {self.most_links(steps):,} links; the limits "
                f"are {limits.PEOPLE:,} and {limits.LINKS:,}",
                "project",
            )
        return np.pad(sizes, (0, steps - len(sizes)), mode="edge")

    def most_links(self, steps: int) -> int:
        return len(self.history.seen_links) + self._growth[1] * self._periods_ahead(steps)

    def feature_count(self) -> int:
        return 0 if self.features == "none" else self.history.feature_periods.shape[1]

    def has_future(self, steps: int) -> bool:
        end = self._period(steps - 1) + (self.horizon or 0)
        is_real = not self._periods_ahead(steps)
        return is_real and bool(self.horizon) and end <= self.history.clock.periods

    def inputs(self) -> dict[str, Any]:
        load_report, label = dict(self._groups[1]), self.history.clock.label
        name = load_report.pop("table")
        span = f"{len(self.periods)}, from {label(self.periods[0])} to {label(self.periods[-1])}"
        is_timed = load_report.pop("is_timed")
        load_report["snapshots"] = span if is_timed else "one, as there are no times"
        return {self.dataset or name: load_report | {"sha256": self.checksums()}}

    def start(self, steps: int, draws: Draws) -> None:
        if ahead := self._periods_ahead(steps):
            known = replace(self.history, groups=self.known_groups())
            self._projected = continued(known, self.periods[-1], ahead, draws.of("projection"))

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        history, period = self._history_at(step), self._period(step)
        is_projected = history is not self.history
        people, links = history.network(*self._extent(step))
        future = None
        if self.has_future(step + 1):
            later = history.links(period + 1, period + (self.horizon or 0))
            future = pairs.ends(pairs.without(pairs.among(later, people), links))
        features, vocabulary = self.features_of(people, step)
        return Snapshot(
            groups=(history.groups if is_projected else self.known_groups()).among(people),
            links=pairs.ends(links),
            people=people,
            ids=history.ids[people],
            time=history.clock.label(period) if history.load_report["is_timed"] else None,
            is_projected=is_projected,
            future=future,
            attributes={title: values[people] for title, values in history.attributes.items()},
            features=features,
            vocabulary=vocabulary,
        )

    def preview(self, steps: int, draws: Draws) -> Iterator[Snapshot]:
        bare = copy(self)
        bare.features, bare.horizon = "none", 0
        return NetworkModel.preview(bare, min(steps, self.default_steps()), draws)

    def features_of(self, people: Ints, step: int) -> tuple[csr_array | None, Ints]:
        if self.features == "none":
            return None, np.empty(0, np.int64)
        period = self.history.clock.periods if self.features == "all_time" else self._period(step)
        return self._history_at(step).features(people, period)

    def draw(self, wanted: Groups, step: int, rng: np.random.Generator) -> Ints:
        """For each of some people, someone of the same group in this step's snapshot."""
        present = self.history.network(*self._extent(step))[0]
        own, drawn = self.known_groups().among(present), np.empty(len(wanted.codes), np.int64)
        own = Groups.of_two(own.minority) if wanted.labels == UNNAMED else own
        for code in np.unique(wanted.codes):
            pool = present[own.codes == own.code_of(label := wanted.labels[code])]
            if not len(pool):
                whom = f"the {label}" if label in UNNAMED else repr(label)
                raise InputError(f"has nobody of {whom} at step {step}", "network.node_pool")
            drawn[wanted.codes == code] = rng.choice(pool, wanted.sizes[code])
        return drawn

    @cached_property
    def _groups(self) -> tuple[Groups, dict[str, Any]]:
        """Everyone's, and the history's load report, with the minority settled."""
        sizes = [self._group_sizes(step) for step in (0, len(self.periods) - 1)]
        must_swap, load_report = settle_minority(
            self.history.load_report, sizes, "in the first and last snapshots"
        )
        return swapped(self.history.groups) if must_swap else self.history.groups, load_report

    @cached_property
    def periods(self) -> range:
        """Those of the real snapshots."""
        clock = self.history.clock
        bounds = [int(self.history.arrivals[0]), clock.periods]
        for end, key in enumerate(("first", "last")):
            if (moment := getattr(self, key)) is not None:
                try:
                    bounds[end] = clock.period_named(moment, at_end=bool(end))
                except InputError as error:
                    cuts = (f"`{k}` is {v}" for k in ("since", "until") if (v := getattr(self, k)))
                    raise InputError("; ".join([error.problem, *cuts]), key) from None
        if bounds[0] > bounds[1]:
            raise InputError(
                f"{self.first or clock.label(bounds[0])} comes after last ({self.last})", "first"
            )
        return range(bounds[0], bounds[1] + 1)

    @cached_property
    def _growth(self) -> tuple[int, int]:
        with within("project"):
            return recent_growth(self.history, self.periods[-1]) if self.project else (0, 0)

    def _periods_ahead(self, steps: int) -> int:
        """How many of so many steps are projected."""
        return min(max(steps - len(self.periods), 0), self.project or 0)

    def _history_at(self, step: int) -> History:
        return self._projected if self._periods_ahead(step + 1) else self.history

    def _period(self, step: int) -> int:
        return self.periods[min(step, len(self.periods) - 1)] + self._periods_ahead(step + 1)

    def _extent(self, step: int) -> tuple[int, int, bool]:
        period = self._period(step)
        return period - self.window + 1 if self.window else 1, period, bool(self.largest_component)

    def _group_sizes(self, step: int) -> tuple[int, ...]:
        return self.history.group_sizes(*self._extent(step))
