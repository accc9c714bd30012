"""What a Simulation asks of the network that it runs on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from metrics import Observation
from models import Candidates, Graph, Ints, Lists
from models.ranking.scores import Score
from simulation.agents import Person
from simulation.loop.feedback.offers import Offers
from simulation.loop.feedback.rounds import FeedbackLoop
from simulation.loop.serving import Service


class IdsAt(NamedTuple):
    """A column of ids, as places in an array of them, so that Arrow can convert each once."""

    ids: np.ndarray
    places: Ints


class World(ABC):
    # Of the latest step.
    graph: Graph
    time: int | str
    is_projected = False
    item_ids: np.ndarray

    @abstractmethod
    def advance(self, step: int) -> None: ...

    @abstractmethod
    def candidates(self, which: str, service: Service) -> tuple[Candidates, Score]:
        """What may be listed for whom, and how to score it."""

    @abstractmethod
    def item(self, column: int, people: Sequence[Person]) -> Any:
        """What an agent sees of something in a list."""

    @abstractmethod
    def take(self, offers: Offers, loop: FeedbackLoop, step: int) -> int:
        """Make the links that agents have accepted, and count them. The next step has them."""

    @abstractmethod
    def observations(self, lists: Lists) -> Iterator[tuple[dict[str, str], Observation]]:
        """Of whole lists, for each part of the users, with the columns that name that part.

        The last is of all users.
        """

    @abstractmethod
    def to_networkx(self) -> nx.Graph: ...

    @abstractmethod
    def table(self, name: str, lists: Lists) -> dict[str, Any]:
        """The columns of one that `save` asks for, other than `lists`."""
