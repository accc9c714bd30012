"""Ground truth for a network without a future."""

from dataclasses import replace

import numpy as np

from models import Draws, Ints
from simulation.data import pairs
from simulation.networks.base import NetworkModel, Snapshot


class Holdout(NetworkModel):
    """Hides a share of another model's links: on arrival or never, so none has been trained on."""

    model: NetworkModel

    @property
    def is_directed(self) -> bool:
        return self.model.is_directed

    def start(self, steps: int, draws: Draws) -> None:
        self.model.start(steps, draws)
        self._draws = draws

    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        if step == 0 or not self.model.persists:
            self._seen = self._hidden = pairs.NO_PAIRS
        whole = self.model.snapshot(step, rng)
        new = pairs.without(links := pairs.of_links(whole.links, self.is_directed), self._seen)
        self._seen = pairs.union(self._seen, new)
        owed = round((self.holdout or 0) * len(self._seen)) - len(self._hidden)
        order = np.argsort(self._draws.of("holdout", step).uniform(new))
        self._hidden = pairs.union(self._hidden, new[order[:owed]])
        hidden = pairs.contains(self._hidden, links)
        return replace(whole, links=pairs.ends(links[~hidden]), future=pairs.ends(links[hidden]))

    def notice(self, added: Ints, dropped: Ints) -> None:
        self.model.notice(added, dropped)
