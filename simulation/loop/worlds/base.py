"""What a Simulation asks of the network that it runs on."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np

from metrics.basics import Measures
from models import Candidates, Lists
from models.arrays import Ints
from models.ranking.scores import Score
from simulation.loop.feedback.loop import FeedbackLoop
from simulation.loop.serving import Service
from simulation.networks.base import Snapshot

if TYPE_CHECKING:
    from simulation.agents import Person

Columns = dict[str, Any]


class World(ABC):
    # Of the latest step.
    snapshot: Snapshot
    """Who is there."""
    graph: Any
    """The Graph or Ratings that lists are made on."""
    item_ids: np.ndarray

    feedback_measures: tuple[str, ...]

    @abstractmethod
    def advance(self, step: int) -> None: ...

    @abstractmethod
    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        """What may be listed for whom, and how to score it."""

    @abstractmethod
    def measure(self, lists: Lists, k: list[int], service: Service) -> list[dict[str, Any]]:
        """A row for each k, and each `user_group` if there are any."""

    @abstractmethod
    def item(self, column: int, people: Sequence["Person"]) -> Any:
        """What an agent sees of something in a list."""

    @abstractmethod
    def take(self, loop: FeedbackLoop, step: int) -> dict[str | None, Measures]:
        """Make the links that agents have accepted. The measures go by `user_group`, or None."""

    @abstractmethod
    def to_networkx(self) -> nx.Graph: ...

    @abstractmethod
    def table(self, name: str, lists: Lists) -> Columns:
        """One that `save` asks for, other than `lists`. Ids are given as an `Ids`."""


class Ids:
    """A column of ids, as places in an array of them, so that Arrow can convert each once."""

    def __init__(self, ids: np.ndarray, places: Ints | None = None) -> None:
        self.ids, self.places = ids, np.arange(len(ids)) if places is None else places
