"""A search that exchanges two people's labels at a time, so that groups keep their sizes."""

from typing import NamedTuple

import numpy as np

from models import Floats, Graph, Ints
from models.compiled import compiled
from simulation.networks.transforms.mixing import AS_OBSERVED, Mixed
from simulation.networks.transforms.settings import Mixing

_FEWEST_TRIES = 20_000
_ROUNDS_OF_ANNEALING = 120
_DEGREE_WEIGHTS = (0.5, 2.0)
"""What a link end in the wrong group costs, leaving and arriving, where a misplaced link costs 1.

Together they outweigh anything that one more link could do for mixing, so degrees are held.
"""


class _Network(NamedTuple):
    starts: Ints
    neighbours: Ints
    """Of each person, whichever way the link runs. A follow that is returned is there twice."""
    degrees: Floats
    """Rows of links leaving and arriving. Without direction both are the degree."""
    by_degree: Ints
    real: Ints
    wanted_degrees: Floats
    """Like `degrees`, summed by group."""


class _Aim(NamedTuple):
    value: float
    is_assortativity: bool
    links: int
    slack: float
    """A miss of so many links is no miss."""


class LabelSearch:
    """It minimises the miss in mixing, the miss in each group's degrees, and the labels moved."""

    def __init__(self, graph: Graph, start: Ints, rng: np.random.Generator) -> None:
        self._start, self._rng = start, rng
        self._links, self._is_directed = graph.links(), graph.is_directed
        ends = np.concatenate([self._links, self._links[:, ::-1]]).astype(np.int64)
        degrees = np.array([graph.degree, graph.item_degree], float)
        self._network = _Network(
            np.append(0, np.bincount(ends[:, 0], minlength=graph.size).cumsum()),
            ends[np.argsort(ends[:, 0], kind="stable"), 1],
            degrees,
            np.lexsort((rng.random(graph.size), *degrees)),
            graph.groups.codes.astype(np.int64),
            np.array([_wanted_sums(graph, start, each) for each in degrees]),
        )

    def towards(self, target: Mixing) -> Ints:
        """Labels as near to a target as it can find."""
        name, links = str(target.asked), len(self._links)
        slack = max(AS_OBSERVED / 4 * links, 0.5)
        aim = _Aim(float(getattr(target, name)), name == "assortativity", links, slack)
        codes = self._start.astype(np.int64)
        if not links:
            return codes
        # A falling price on each moved label lets the exchanges that do most come first.
        prices = np.geomspace(self._network.degrees.max() + 1, 0.1, 24).repeat(2)
        if self._rounds(codes, aim, prices, 0 * prices) > 8 * slack:
            annealed = codes.copy()
            heats = np.geomspace(1 + links / len(codes) / 2, 0.1, _ROUNDS_OF_ANNEALING)
            miss = self._rounds(annealed, aim, 0 * heats + 0.02, heats)
            codes = annealed if miss < self._rounds(codes, aim, np.zeros(2), np.zeros(2)) else codes
        self._rounds(codes, aim, np.full(4, 0.01), np.zeros(4))  # undoes needless moves
        return codes

    def _rounds(self, codes: Ints, aim: _Aim, prices: Floats, heats: Floats) -> float:
        within, tries = Mixed.of(self._links, codes, self._is_directed).within, len(codes)
        tries = max(tries, _FEWEST_TRIES)
        return _exchange(codes, within, self._network, aim, prices, heats, tries, self._rng)


def _wanted_sums(graph: Graph, codes: Ints, degree: Floats) -> Floats:
    """The minority's groups keep their mean degree, and the others share what is left."""
    groups, count = graph.groups, len(graph.groups.labels)
    sums = np.bincount(groups.codes, degree, count) / np.maximum(groups.sizes, 1)
    sums *= np.bincount(codes, minlength=count)
    if others := sums[~groups.is_protected].sum():
        sums[~groups.is_protected] *= (degree.sum() - sums[groups.is_protected].sum()) / others
    return sums


@compiled()
def _exchange(
    codes: Ints,
    within: int,
    network: _Network,
    aim: _Aim,
    prices: Floats,
    heats: Floats,
    tries: int,
    rng: np.random.Generator,
) -> float:
    """Change `codes` in a round for each price and heat, and return the miss in links."""
    size, degrees, real = len(codes), network.degrees, network.real
    sums = np.zeros(network.wanted_degrees.shape)
    for person in range(size):
        sums[:, codes[person]] += degrees[:, person]
    arcs, paired = degrees[0].sum(), (sums[0] * sums[1]).sum()
    miss = _miss(aim, within, paired / arcs**2)
    for price, heat in zip(prices, heats):  # noqa: B905
        for _ in range(tries):
            # Mostly someone of nearly the same degree, and sometimes anyone.
            place = int(rng.random() * size)
            apart = int(size ** rng.random()) * (1 if rng.random() < 0.5 else -1)
            if not 0 <= place + apart < size:
                continue
            one, other = network.by_degree[place], network.by_degree[place + apart]
            own, theirs = codes[one], codes[other]
            if own == theirs:
                continue
            out, into = degrees[0, other] - degrees[0, one], degrees[1, other] - degrees[1, one]
            cost = 0.0
            for side, change in enumerate((out, into)):
                for code, more in ((own, change), (theirs, -change)):
                    off = sums[side, code] - network.wanted_degrees[side, code]
                    before, after = max(abs(off), aim.slack), max(abs(off + more), aim.slack)
                    cost += _DEGREE_WEIGHTS[side] * (after - before) / 2
            cost += price * (int(own == real[one]) - int(theirs == real[one]))
            cost += price * (int(theirs == real[other]) - int(own == real[other]))
            allowed = -heat * np.log(rng.random()) if heat else -1e-9
            reach = 3 * (degrees[0, one] + degrees[1, one] + degrees[0, other] + degrees[1, other])
            if cost - min(miss - aim.slack, reach) >= allowed:
                continue  # whatever it does for mixing
            gain = _gain(network, codes, one, other) + _gain(network, codes, other, one)
            would_pair = paired + 2 * out * into
            would_pair += out * (sums[1, own] - sums[1, theirs])
            would_pair += into * (sums[0, own] - sums[0, theirs])
            would_miss = _miss(aim, within + gain, would_pair / arcs**2)
            if cost + would_miss - miss < allowed:
                codes[one], codes[other] = theirs, own
                for side, change in enumerate((out, into)):
                    sums[side, own] += change
                    sums[side, theirs] -= change
                within, paired, miss = within + gain, would_pair, would_miss
    return miss


@compiled()
def _miss(aim: _Aim, within: int, chance: float) -> float:
    share = chance + aim.value * (1 - chance) if aim.is_assortativity else aim.value
    return max(abs(within - share * aim.links), aim.slack)


@compiled()
def _gain(network: _Network, codes: Ints, person: int, partner: int) -> int:
    """In links within groups, if a person took their partner's label."""
    gain, own, theirs = 0, codes[person], codes[partner]
    for at in range(network.starts[person], network.starts[person + 1]):
        neighbour = network.neighbours[at]
        if neighbour != partner:
            gain += int(codes[neighbour] == theirs) - int(codes[neighbour] == own)
    return gain
