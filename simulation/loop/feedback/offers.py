"""What active users are shown."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from models import Draws, Graph
from models.arrays import NOBODY, Bools, Ints
from models.in_common import mutual_friends
from simulation.data import pairs


@dataclass(frozen=True)
class Offers:
    """One step's offers. Arrays have a row per active user, and a column per rank shown."""

    graph: Graph
    users: Ints
    """Rows of the graph."""
    candidates: Ints
    """Rows of the graph, or -1 where a user had too few left."""
    accepted: Bools = field(default_factory=lambda: np.empty((0, 0), bool))
    """Like `candidates`, once the agents have answered."""
    new_links: int = 0

    @staticmethod
    def first_of(lists: Ints, shown: int, users: Ints, graph: Graph, declined: Ints) -> Offers:
        """The first of each user's list that they have not declined."""
        own = lists[users]
        known = pairs.directed(graph.people[users, None], graph.items[own])
        fresh = (own != NOBODY) & ~pairs.contains(declined, known)
        ranks = np.cumsum(fresh, axis=1, dtype=np.int32)
        rows, columns = np.nonzero(fresh & (ranks <= shown))
        candidates = np.full((len(users), shown), NOBODY)
        candidates[rows, ranks[rows, columns] - 1] = own[rows, columns]
        return Offers(graph, users, candidates)

    @property
    def made(self) -> Bools:
        return self.candidates != NOBODY

    @property
    def ranks(self) -> Ints:
        """1, 2, ... for the columns."""
        return np.arange(1, self.candidates.shape[1] + 1)

    @property
    def same_group(self) -> Bools:
        if self.graph.kind == "bipartite":
            return self.made
        codes = self.graph.groups.codes
        return codes[self.users, None] == codes[self.candidates]

    @cached_property
    def mutual_friends(self) -> Ints:
        """With direction, those whom the user follows and who follow the candidate."""
        if self.graph.kind == "bipartite":
            return np.zeros_like(self.candidates)
        graph = self.graph
        return mutual_friends(graph.adjacency, graph.incoming, self.users[:, None], self.candidates)

    def uniform(self, draws: Draws) -> np.ndarray:
        """A number per offer that depends on its two people, not on its rank or on other offers."""
        return draws.uniform(self.graph.people[self.users, None], self.graph.items[self.candidates])

    def pairs(self, chosen: Bools) -> Ints:
        """Rows of user and candidate, for some of the offers."""
        return np.column_stack([self.users[chosen.nonzero()[0]], self.candidates[chosen]])
