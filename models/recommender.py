"""What every recommender does: fit, then score blocks of users."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from models.arrays import Ints, Scores
from models.graph import Graph
from models.ranking.scores import Score
from models.settings import Configurable


@dataclass(frozen=True)
class Training:
    """The circumstances of one call of `fit`."""

    rng: np.random.Generator
    """The only randomness to use, so that a run repeats."""
    device: str = "cpu"
    warm_start: bool = False
    """Whether to go on from this object's previous fit."""


class Size(NamedTuple):
    """Of the largest network that a run will meet."""

    people: int
    items: int
    links: int
    features: int


class Recommender(Configurable, ABC):
    """Scores people for users. Masking, tie-breaking and selection happen elsewhere."""

    trains: ClassVar[bool] = True
    """False if `fit` has no use for a GPU."""
    works_on: ClassVar[tuple[str, ...]] = ("people",)
    """With `ratings` among these, `fit` may be given Ratings, and not only a Graph of `people`."""
    fits_negative_ratings: ClassVar[bool] = True
    libraries: ClassVar[tuple[str, ...]] = ()
    """Further packages whose versions belong in the results' fingerprint."""

    is_worth_sharing: ClassVar[bool] = False
    """Of a built-in one: `fit` is slow, and reads only links, features and perhaps groups."""

    @property
    def reads_groups(self) -> bool:
        """Whether such a one's `fit` depends on who is in which group."""
        return False

    @abstractmethod
    def fit(self, graph: Graph, training: Training) -> None:
        """Learn from the network as it is now."""

    @abstractmethod
    def score(self, users: Ints) -> Scores:
        """A row per user and a column per person or item of the fitted graph; higher is better.

        Dense or sparse, where a missing entry scores 0. Every score must be finite.
        """

    def scores_for_selection(self) -> Score:
        """`score`, in the form that is quickest to select from."""
        return self.score

    def bytes_to_fit(self, size: Size, device: str) -> float:
        """Roughly, so that a run that cannot fit in memory is refused before it starts."""
        return 0
