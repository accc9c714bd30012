"""A network as it would be with other labels or other links."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from models import Draws
from simulation.data import pairs
from simulation.errors import InputError, within
from simulation.networks.base import NetworkModel, Snapshot
from simulation.networks.transforms.relabel import NewLabels, relabelled
from simulation.networks.transforms.rewire import Cohorts, NewLinks, rewired


class Counterfactual(NetworkModel):
    """Another model under its own `relabel` and then its `rewire`.

    Both are worked out once, from the whole run's snapshots, or for each step if none lasts.
    """

    model: NetworkModel

    @property
    def is_directed(self) -> bool:
        return self.model.is_directed

    @property
    def persists(self) -> bool:
        return self.model.persists

    def start(self, steps: int, draws: Draws) -> None:
        self._draws = draws
        if self.persists:
            self.plan(self.model.preview(steps, draws), draws)
        self.model.start(steps, draws)

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        real = self.model.snapshot(step, rng)
        if not self.persists:
            self.plan([real], self._draws.of(step))
        if self._links and self._links.swaps:
            # The real later links are no ground truth for a network that never was.
            links = self._links.of(pairs.of_links(real.links, self.is_directed))
            real = replace(real, links=links, future=None)
        if self.labels:
            return replace(real, groups=self.labels.of(real.people, real.groups))
        return real

    def plan(self, snapshots: Iterable[Snapshot], draws: Draws) -> None:
        """Choose the labels and links that meet the targets at the last of some snapshots."""
        self.labels: NewLabels | None = None
        self._links: NewLinks | None = None
        cohorts, codes = Cohorts(), np.empty(0, np.int64)
        for step, last in enumerate(snapshots):
            codes = _with_groups_of(last, codes)
            if self.model.rewire:
                cohorts = cohorts.and_then(pairs.of_links(last.links, self.is_directed), step)
        if self.model.relabel:
            with within("relabel"):
                graph = last.graph(self.is_directed)
                self.labels = relabelled(graph, self.model.relabel, draws.of("relabel"))
            everyone = replace(last.groups, codes=np.maximum(codes, 0))
            codes = self.labels.of(np.arange(len(codes)), everyone).codes
        if target := self.model.rewire:
            with within("rewire"):
                self._links = rewired(cohorts, codes, self.is_directed, target, draws.of("rewire"))


def trial(network: NetworkModel, steps: int) -> dict[str, tuple[float, float]]:
    """Refuse unreachable targets before any run. It returns what `relabel` could not hold."""
    tried, draws = Counterfactual(model=network), Draws("trial")
    snapshots = network.preview(steps, draws)
    for together in [snapshots] if network.persists else ([each] for each in snapshots):
        tried.plan(together, draws)
    return tried.labels.not_held if tried.labels else {}


def _with_groups_of(snapshot: Snapshot, codes: np.ndarray) -> np.ndarray:
    """Everyone's group so far, by number, with -1 for a number that nobody has had."""
    codes = np.pad(codes, (0, max(snapshot.people[-1] + 1 - len(codes), 0)), constant_values=-1)
    before = codes[snapshot.people]
    if ((before >= 0) & (before != snapshot.groups.codes)).any():
        raise InputError("relabel and rewire need everyone to stay in one group")
    codes[snapshot.people] = snapshot.groups.codes
    return codes
