"""A recommender in service: trained now and then, while the network moves on."""

from copy import deepcopy

import numpy as np

from models import Graph, Recommender, Training
from models.arrays import Bools, Ints
from models.device import gpu_fault, has_cuda
from models.ranking.scores import Score
from models.ranking.translation import Translated
from simulation.data import pairs
from simulation.errors import InputError, log, suggestion
from simulation.loop.shared_trainings import SharedTrainings

DEVICES = ("auto", "cpu", "cuda")


def choose_device(asked: str, trains: bool) -> str:
    """`auto` takes a GPU if there is one, and something to train on it."""
    if asked not in DEVICES:
        raise InputError(f"unknown device {asked!r}; {suggestion(asked, DEVICES)}")
    if asked == "cpu" or (asked == "auto" and not (trains and has_cuda())):
        return "cpu"
    if not has_cuda():
        raise InputError(
            "device 'cuda' was asked for, but torch finds no GPU here. Use 'auto' or 'cpu'"
        )
    if not (fault := gpu_fault()):
        return "cuda"
    remedy = "If the card is too old for this build of torch, pytorch.org has others"
    if asked == "cuda":
        raise InputError(f"device 'cuda' was asked for, and there is a GPU, but {fault}. {remedy}")
    log.warning(f"Using the CPU. There is a GPU, but {fault}. {remedy}")
    return "cpu"


class Service:
    """Trains a recommender, and translates between its people and those of a later step."""

    def __init__(self, untrained: Recommender, device: str, warm_start: bool) -> None:
        self._untrained, self._device, self._warm_start = untrained, device, warm_start
        self.recommender = untrained
        self.shared: SharedTrainings | None = None
        self._trained_on: Ints = np.empty(0, np.int64)

    def train(self, graph: Graph, rng: np.random.Generator) -> None:
        self._trained_on = graph.people
        if self.shared is None:
            self._fit(graph, rng)
        else:
            self.recommender = self.shared.trained(self._untrained, graph, rng, self._fit)

    def _fit(self, graph: Graph, rng: np.random.Generator) -> Recommender:
        warm = self._warm_start and self.recommender is not self._untrained
        if not warm:
            self.recommender = deepcopy(self._untrained)
        self.recommender.fit(graph.copy(), Training(rng, self._device, warm))
        return self.recommender

    def knows(self, graph: Graph) -> Bools:
        """Who was there at the last training."""
        return pairs.contains(self._trained_on, graph.people)

    def scorer(self, graph: Graph) -> Score:
        """Scores by the rows of `graph`."""
        score = self.recommender.scores_for_selection()
        is_unchanged = np.array_equal(graph.people, self._trained_on)
        return score if is_unchanged else Translated(score, graph.people, self._trained_on)
