"""The people of a simulation, as Mesa agents."""

from __future__ import annotations  # or help() would look for types that only mypy imports

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import mesa
from scipy.sparse import csr_array

if TYPE_CHECKING:
    from simulation.model import Simulation


class Item(NamedTuple):
    """On ratings, what is offered in place of a person."""

    id: str
    popularity: int
    """Its number of users."""


class Offer(NamedTuple):
    """One recommendation, as its user sees it."""

    candidate: Any
    """A Person, or on ratings an Item."""
    rank: int
    """Among this step's offers, from 1."""
    probability: float
    """Of accepting, by the feedback model."""
    draw: float
    """Uniform in [0, 1), and the same for this pair and step in every arm."""
    mutual_friends: int


class Person(mesa.Agent):
    """Decides which offers to accept. Override `accepts`, or `decide` to weigh offers together."""

    model: Simulation

    def __init__(self, model: Simulation, id: int | str, minority: bool, row: int) -> None:
        super().__init__(model)
        self.id, self.minority = id, minority
        self.row: int | None = row
        """In `model.graph` at the current step; None while this person is not in the network."""

    def decide(self, offers: list[Offer]) -> Iterable[Offer]:
        """The offers to accept. The others count as declined."""
        return [offer for offer in offers if self.accepts(offer)]

    def accepts(self, offer: Offer) -> bool:
        return offer.draw < offer.probability

    @property
    def group(self) -> str:
        """The label of this person's group, as the data has it."""
        groups = self.model.graph.groups
        return groups.labels[groups.codes[self._present_row()]]

    @property
    def attributes(self) -> dict[str, Any]:
        """This person's other columns in the table of people."""
        row = self._present_row()
        return {title: values[row] for title, values in self.model.graph.attributes.items()}

    @property
    def friends(self) -> list[Any]:
        """At the start of the current step: with direction, whom this person follows.

        On ratings, they are the items that this user has rated.
        """
        return [self.model.item(row) for row in self._linked(self.model.graph.adjacency)]

    @property
    def followers(self) -> list[Person]:
        """Without direction, the same as `friends`. On ratings, nobody."""
        graph = self.model.graph
        rows = [] if graph.kind == "bipartite" else self._linked(graph.incoming)
        return [self.model.item(row) for row in rows]

    @property
    def degree(self) -> int:
        """The number of `friends`."""
        return len(self._linked(self.model.graph.adjacency))

    def _present_row(self) -> int:
        if self.row is None:
            raise ValueError(f"{self!r} is not in the network at this step")
        return self.row

    def _linked(self, links: csr_array) -> Sequence[int]:
        if self.row is None:
            return []
        return links.indices[links.indptr[self.row] : links.indptr[self.row + 1]]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r}, minority={self.minority})"
