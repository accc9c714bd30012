"""What is known of a network at some period: who came when, and when each link was new."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from metrics.network import local_clustering
from models import Floats, Graph, Ints
from models.graph import adjacency_matrix
from simulation.data import pairs
from simulation.data.history.history import History


@dataclass(frozen=True, eq=False)
class Past:
    period: int
    is_directed: bool
    codes: Ints
    """Each person's group. People are numbered in order of arrival."""
    arrivals: Ints
    links: Ints
    """Packed and ascending."""
    since: Ints

    @classmethod
    def of(cls, history: History, period: int) -> Self:
        known = history.seen_periods <= period
        links, since = history.seen_links[known], history.seen_periods[known]
        is_first = np.diff(links, prepend=-1) != 0
        people = slice(np.searchsorted(history.arrivals, period, "right"))
        of_people = history.groups.codes[people], history.arrivals[people]
        return cls(period, history.is_directed, *of_people, links[is_first], since[is_first])

    def __len__(self) -> int:
        return len(self.codes)

    def and_then(self, newcomers: Ints, links: Ints) -> Self:
        """A period later, with people of some groups, and with any of some links that are new."""
        new = pairs.without(pairs.of_links(links, self.is_directed), self.links)
        places, period = np.searchsorted(self.links, new), self.period + 1
        return type(self)(
            period,
            self.is_directed,
            np.append(self.codes, newcomers),
            np.append(self.arrivals, np.full(len(newcomers), period)),
            np.insert(self.links, places, new),
            np.insert(self.since, places, period),
        )

    @cached_property
    def adjacency(self) -> csr_array:
        return adjacency_matrix(pairs.ends(self.links), len(self), self.is_directed)

    @cached_property
    def neighbours(self) -> csr_array:
        """Whichever way a link runs."""
        ends = pairs.ends(self.links)
        return adjacency_matrix(ends, len(self)) if self.is_directed else self.adjacency

    @cached_property
    def profiles(self) -> Floats:
        """Each person's two degrees and last link's age, as logarithms; and their clustering."""
        ends, latest = pairs.ends(self.links), self.arrivals.astype(np.int64)
        np.maximum.at(latest, ends.ravel(), self.since.astype(np.int64).repeat(2))
        degrees = np.array([np.bincount(end, minlength=len(self)) for end in ends.T])
        degrees = degrees if self.is_directed else np.tile(degrees.sum(axis=0), (2, 1))
        clustering = local_clustering(Graph.from_links(ends, np.zeros(len(self), bool)))
        return np.column_stack([*np.log1p(degrees), np.log1p(self.period - latest), clustering])
