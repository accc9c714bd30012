from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from models.arrays import Floats, Ints
from models.graph import Graph
from models.randomness import Draws
from models.ranking.shortlists import Shortlists
from models.settings import Timed


class Reranker(Timed, ABC):
    """Makes each user's list from their best candidates of every class, however low these rank."""

    works_on: ClassVar[tuple[str, ...]] = ("people",)
    """As for a recommender."""

    @property
    def class_count(self) -> int:
        return 2

    def classify(self, graph: Graph) -> Ints:
        """Each person's class, asked once a step. By default the majority is 0, the minority 1."""
        if graph.kind == "bipartite":
            raise ValueError(f"on ratings, {type(self).__name__} must define classify")
        graph.groups.require_minority(type(self).__name__)
        return graph.minority.astype(np.int32)

    @abstractmethod
    def rerank(self, shortlists: Shortlists, draws: Draws) -> Ints:
        """A list per user of the block, usually from `shortlists.merge`."""


def slot_draws(shortlists: Shortlists, draws: Draws) -> Floats:
    """A uniform number for each user and rank."""
    return draws.uniform(shortlists.users[:, None], np.arange(shortlists.length))
