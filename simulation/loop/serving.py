"""A recommender in service: trained now and then, while the network moves on."""

from copy import deepcopy
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from models import Graph, Recommender, Training
from models.arrays import Bools, Ints, Scores
from models.device import gpu_fault, has_cuda
from models.ranking.scores import Score, checked_scores
from simulation.data import pairs
from simulation.errors import InputError, log, suggestion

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
        self._trained_on: Ints = np.empty(0, np.int64)

    def train(self, graph: Graph, rng: np.random.Generator) -> None:
        warm = self._warm_start and self.recommender is not self._untrained
        if not warm:
            self.recommender = deepcopy(self._untrained)
        self.recommender.fit(graph.copy(), Training(rng, self._device, warm))
        self._trained_on = graph.people

    def knows(self, graph: Graph) -> Bools:
        """Who was there at the last training."""
        return pairs.contains(self._trained_on, graph.people)

    def scorer(self, graph: Graph) -> Score:
        """Scores by the rows of `graph`. A newcomer's are all 0, which makes a random list."""
        if np.array_equal(graph.people, self._trained_on):
            return self.recommender.scores_for_selection()
        _, now, then = np.intersect1d(graph.people, self._trained_on, return_indices=True)
        same_person = csr_array(
            (np.ones(len(now)), (now, then)), (graph.size, len(self._trained_on))
        )
        return partial(self._translated, same_person)

    def _translated(self, same_person: csr_array, users: Ints) -> Scores:
        block = same_person[users]
        if not block.nnz:
            return csr_array((len(users), same_person.shape[0]))
        scores = self.recommender.score(block.indices.astype(np.int64))
        scores = checked_scores(scores, (block.nnz, block.shape[1]))
        return block[:, block.indices] @ (scores @ same_person.T)
