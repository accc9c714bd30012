"""A real network, indexed for taking snapshots."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import connected_components

from models import Floats, Groups, Ints
from simulation.data import pairs
from simulation.data.cache import Parsed

if TYPE_CHECKING:
    from simulation.data.history.clock import Clock

NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class History(Parsed):
    """Who was linked, and had which features, in each period. Periods count from 1.

    People and features are numbered by first appearance and then by name, so that neither the
    order of rows nor anything later changes a snapshot.
    """

    clock: Clock
    ids: np.ndarray
    groups: Groups
    """If the minority goes by size, a replay settles which it is."""
    is_directed: bool
    arrivals: Ints
    """The period in which each person first appears; ascending."""
    joined: Ints
    """The period from which each person is there even without a link, or NEVER."""
    listings: Ints
    """Rows of a person and one period that they are there in, even without a link."""
    seen_links: Ints
    """Ascending, and repeated for each period that a link was seen in."""
    seen_periods: Ints
    spells: Ints
    """Rows of a link that lasts, its first period and its last."""
    spans: Floats
    """By period, the time from its first row to its last."""
    feature_periods: csr_array
    """People by features: the period from which each has each."""
    numbers: Floats
    """People by numeric features, with NaN for an empty cell."""
    has_features_of_links: bool
    attributes: dict[str, np.ndarray]
    """The other columns of the table of people."""
    load_report: dict[str, Any]
    """What was read, merged and left out."""
    _sizes: dict[tuple[int, int, bool], tuple[int, ...]] = field(default_factory=dict)

    def links(self, first: int, last: int) -> Ints:
        """Every link seen from one period to another, both included."""
        links = self.seen_links[(first <= self.seen_periods) & (self.seen_periods <= last)]
        lasting, starts, ends = self.spells.T
        if len(going_on := lasting[(starts < first) & (first <= ends)]):
            return pairs.union(links, going_on)
        return links[np.diff(links, prepend=-1) != 0]

    def network(self, first: int, last: int, largest_component: bool) -> tuple[Ints, Ints]:
        """The people and links of some periods."""
        links = self.links(first, last)
        ends, present = pairs.ends(links), self.joined <= last
        present[ends] = True
        listed, period = self.listings.T
        present[listed[(first <= period) & (period <= last)]] = True
        people = np.flatnonzero(present)
        if largest_component and len(people):
            starts = np.searchsorted(ends[:, 0], np.arange(len(present) + 1))
            one_way = csr_array(
                (np.ones(len(links)), ends[:, 1].copy(), starts), (len(present),) * 2
            )
            component = connected_components(one_way, directed=False)[1]
            largest = np.bincount(component[people]).argmax()
            return people[component[people] == largest], links[component[ends[:, 0]] == largest]
        return people, links

    def group_sizes(self, first: int, last: int, largest_component: bool) -> tuple[int, ...]:
        """Of `network`. Every arm and sweep point asks, for every step."""
        key = first, last, largest_component
        if key not in self._sizes:
            if first <= 1 and not largest_component:
                people = np.arange(np.searchsorted(self.arrivals, last, "right"))
            else:
                people = self.network(*key)[0]
            self._sizes[key] = tuple(self.groups.among(people).sizes.tolist())
        return self._sizes[key]

    def features(self, people: Ints, period: int) -> tuple[csr_array | None, Ints]:
        """Some people's features up to a period, and the numbers of the features that they have."""
        since = self.feature_periods[people]
        since.data = (since.data <= period).astype(float)
        since.eliminate_zeros()
        if self.numbers.shape[1]:
            since = hstack([csr_array(_standardised(self.numbers[people])), since], "csr")
        vocabulary = np.unique(since.indices).astype(np.int64)
        return (since[:, vocabulary] if len(vocabulary) else None), vocabulary


def _standardised(numbers: Floats) -> Floats:
    """To mean 0 and variance 1 among these people alone. An empty cell takes the mean."""
    known = np.ma.masked_invalid(numbers)
    varies = (known.max(axis=0) > known.min(axis=0)).filled(False)
    return ((known - known.mean(axis=0)) / known.std(axis=0)).filled(0) * varies


def by_first_appearance(codes: Ints, periods: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """The codes that appear, by first period and then by code; those periods; each code's place."""
    first = np.full(count, NEVER, np.int64)
    np.minimum.at(first, codes, periods)
    order = np.argsort(first, kind="stable")
    appearing = order[: (first < NEVER).sum()]
    return appearing, first[appearing], np.argsort(order)
