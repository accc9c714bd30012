"""What every kind of network provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Bools, Ints
from models.graph import Graph, adjacency_matrix
from models.randomness import Draws
from models.settings import Configurable, InnerShare
from simulation.data import pairs


@dataclass(frozen=True)
class Snapshot:
    """A network at one step, before holdout and feedback. People keep their numbers for a run."""

    time: int | str
    people: Ints
    """Ascending."""
    ids: np.ndarray
    """What the user's data calls each person."""
    minority: Bools
    links: Ints
    future: Ints | None = None
    """The ground truth, if there is one."""
    features: csr_array | None = None
    vocabulary: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def matrix(self, links: Ints) -> csr_array:
        """Links as an adjacency matrix of the people present; links of anyone else are left out."""
        rows = np.empty(self.people.max(initial=0) + 1, np.int32)
        rows[self.people] = np.arange(len(self.people))
        return adjacency_matrix(rows[pairs.ends(pairs.among(links, self.people))], len(self.people))

    def graph(self, links: Ints) -> Graph:
        return Graph(self.matrix(links), self.minority, self.people, self.features, self.vocabulary)


@dataclass
class Changes:
    """What agents have done to the network so far."""

    added: Ints = field(default_factory=pairs.NO_PAIRS.copy)
    dropped: Ints = field(default_factory=pairs.NO_PAIRS.copy)

    def __bool__(self) -> bool:
        return bool(len(self.added) or len(self.dropped))

    def record(self, added: Ints, dropped: Ints) -> None:
        self.added = pairs.union(self.added, added)
        self.dropped = pairs.union(pairs.without(self.dropped, pairs.union(added)), dropped)

    def applied_to(self, links: Ints) -> Ints:
        return pairs.without(pairs.union(links, self.added), self.dropped) if self else links


class Source(Protocol):
    """One run's supply of snapshots, asked for each step in turn."""

    def advance(self, step: int, changes: Changes) -> Snapshot: ...


class Network(Configurable, ABC):
    """A scenario's `network`."""

    holdout: InnerShare | None = None
    """The share of links to hide, and to use as ground truth."""

    domain: ClassVar[str] = "people"
    """What its recommenders and re-rankers must work on."""
    has_text_ids: ClassVar[bool] = False

    @property
    def persists(self) -> bool:
        """Whether one step's people are also the next one's."""
        return True

    @abstractmethod
    def default_steps(self) -> int | None: ...

    @abstractmethod
    def sizes(self, steps: int) -> Ints:
        """The number of people at each step. Refuses settings that do not fit so many steps."""

    @abstractmethod
    def most_links(self, steps: int) -> int:
        """Roughly, and before feedback."""

    def item_count(self) -> int | None:
        """None where the items are the people."""
        return None

    def rating_range(self) -> tuple[float, float]:
        """The lowest and highest value that a recommender is given. A link's is 1."""
        return 1, 1

    def feature_count(self) -> int:
        return 0

    def has_future(self, steps: int) -> bool:
        """Whether later links give a ground truth at every step."""
        return False

    def files(self) -> dict[Path, str]:
        """The user's own files, with their checksums as they were read."""
        return {}

    @abstractmethod
    def inputs(self) -> dict[str, Any]:
        """By data set: its files' checksums, and what was read and left out."""


class SocialNetwork(Network):
    """One of people, who are recommended to one another."""

    @abstractmethod
    def start(self, steps: int, draws: Draws) -> Source: ...
