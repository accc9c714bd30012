"""Ground truth for a network without a future."""

import numpy as np

from models.arrays import Ints
from models.randomness import Draws
from simulation.data import pairs


class Holdout:
    """Hides a share of links. Each is hidden on arrival or never, so no model has seen it."""

    def __init__(self, share: float) -> None:
        self._share = share
        self._seen = self._hidden = pairs.NO_PAIRS

    def split(self, links: Ints, draws: Draws) -> tuple[Ints, Ints]:
        """The visible links and the hidden ones."""
        new = pairs.without(links, self._seen)
        self._seen = pairs.union(self._seen, new)
        owed = round(self._share * len(self._seen)) - len(self._hidden)
        self._hidden = pairs.union(self._hidden, new[np.argsort(draws.uniform(new))[:owed]])
        hidden = pairs.contains(self._hidden, links)
        return links[~hidden], links[hidden]
