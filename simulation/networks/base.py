"""What every kind of network provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from models import Draws, Graph, Groups, Ints
from models.settings import Configurable, InnerShare
from simulation import limits
from simulation.networks.transforms.settings import Relabel, Rewire
from simulation.validation import nested


@dataclass(kw_only=True)
class Snapshot:
    """A network at one step, before feedback. Only `groups` and `links` are required."""

    groups: Any
    """`Groups`, or whether each person is in the minority."""
    links: Any
    """Pairs of people's numbers, the follower first. Repeats and self-links fall away."""
    people: Any = None
    """The numbers that people keep for a whole run, ascending; by default 0, 1, 2 and so on."""
    ids: Any = None
    """What the data calls each person; by default their number."""
    time: int | str | None = None
    is_projected: bool = False
    """Whether it lies beyond the data."""
    future: Ints | None = None
    """The ground truth, like `links`, if there is one."""
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    features: csr_array | None = None
    vocabulary: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __post_init__(self) -> None:
        if not isinstance(self.groups, Groups):
            if not np.isin(self.groups, (0, 1)).all():
                raise ValueError("a snapshot's groups should be Groups, or true for the minority")
            self.groups = Groups.of_two(self.groups)
        labels, protected = self.groups.labels, self.groups.protected
        if protected and set(protected).isdisjoint(labels):
            raise ValueError(f"none of a snapshot's groups is protected; choose among {labels}")
        if len(labels) > limits.GROUPS:
            raise ValueError(f"a snapshot has {len(labels):,} groups; the limit is {limits.GROUPS}")
        size = len(self.groups.codes)
        self.people = np.arange(size) if self.people is None else np.array(self.people, np.int64)
        self.ids = self.people if self.ids is None else np.asarray(self.ids)
        self.attributes = {title: np.asarray(each) for title, each in self.attributes.items()}
        if self.features is not None and not len(self.vocabulary):
            self.features = csr_array(self.features, dtype=float)
            self.vocabulary = np.arange(self.features.shape[1])
        columns = {"people": self.people, "ids": self.ids, "features": self.features}
        for title, values in [*columns.items(), *self.attributes.items()]:
            if values is not None and (values.shape[:1] != (size,) or not size):
                raise ValueError(f"a snapshot of {size} people needs a row of {title} for each")
        if self.ids is not self.people and len(set(self.ids.tolist())) < size:
            raise ValueError("a snapshot's ids should all differ")
        if (np.diff(self.people, prepend=-1) <= 0).any():
            raise ValueError("a snapshot's people should be numbers from 0, ascending")
        self.links = self._pairs(self.links)
        self.future = None if self.future is None else self._pairs(self.future)

    def graph(self, is_directed: bool) -> Graph:
        """Of just its people, their groups and their links."""
        rows = np.searchsorted(self.people, self.links)
        return replace(Graph.from_links(rows, self.groups, is_directed), people=self.people)

    def _pairs(self, given: Any) -> Ints:
        links = np.asarray(given if hasattr(given, "shape") else list(given))
        links = links if len(links) else np.empty((0, 2), np.int64)
        if links.shape[1:] != (2,) or not np.isin(links, self.people).all():
            raise ValueError("a snapshot's links should be rows of two of its people's numbers")
        return links.astype(np.int64, copy=False)


class Network(Configurable):
    """A scenario's `network`, and what can be known of it before any run."""

    holdout: InnerShare | None = None
    """The share of links to hide, and to use as ground truth."""

    domain: ClassVar[str] = "people"
    """What its recommenders and re-rankers must work on."""
    has_text_ids: ClassVar[bool] = True

    @property
    def persists(self) -> bool:
        """Whether one step's people are also the next one's."""
        return True

    @property
    def is_directed(self) -> bool:
        return False

    @property
    def projects(self) -> bool:
        """Whether it goes on beyond its data."""
        return False

    def known_groups(self) -> Groups | None:
        """Their labels, and which are protected, if those are known before a run."""
        return None

    def default_steps(self) -> int | None:
        return None

    def sizes(self, steps: int) -> Ints:
        """The number of people at each step, or 0 if unknown. It may refuse so many steps."""
        return np.zeros(steps, np.int64)

    def most_links(self, steps: int) -> int:
        """Roughly, and before feedback."""
        return 0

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

    def inputs(self) -> dict[str, Any]:
        """By data set: its files' checksums, and what was read and left out."""
        return {}


class NetworkModel(Network, ABC):
    """Gives each step's people and links. Each run has its own copy, which may keep state."""

    directed: bool | None = None
    """Whether a link is an arc, from a follower to whom they follow."""
    relabel: Annotated[Relabel | None, nested(Relabel)] = None
    rewire: Annotated[Rewire | None, nested(Rewire)] = None

    @property
    def is_directed(self) -> bool:
        return bool(self.directed)

    def start(self, steps: int, draws: Draws) -> None:
        """Called once, before the first of `steps`, with the run's keyed randomness."""

    @abstractmethod
    def snapshot(self, step: int, rng: np.random.Generator) -> Snapshot:
        """The network at a step, without what agents have done, which is laid over it.

        `rng` is the same in every arm. Use it for all randomness, or arms will not pair up.
        """

    def notice(self, added: Ints, dropped: Ints) -> None:
        """Told of the links that agents have just made and dropped, as pairs of numbers."""

    def reacts(self, steps: int) -> bool:
        """Whether what agents do can change its later snapshots."""
        return type(self).notice is not NetworkModel.notice

    def preview(self, steps: int, draws: Draws) -> Iterator[Snapshot]:
        """The people and links of a run in which agents do nothing. It changes no state."""
        (model := deepcopy(self)).start(steps, draws)
        for step in range(steps):
            yield model.snapshot(step, draws.of("network", step).generator())
