"""Moving few group labels, to give a network another minority ratio or another mixing."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import mean, ratio
from models import Draws, Graph, Groups, Ints
from simulation.errors import InputError, as_input_error
from simulation.networks.transforms.label_search import LabelSearch
from simulation.networks.transforms.mixing import AS_OBSERVED, TOLERANCE, Mixed, out_of_reach
from simulation.networks.transforms.settings import Mixing, Relabel

_ATTEMPTS, _A_NEAR_MISS = 8, 0.04
"""Near the end of what can be reached, a search may need luck."""


@dataclass(frozen=True)
class NewLabels:
    """Everyone's group for a whole run."""

    people: Ints
    """Those of the last snapshot, by number."""
    codes: Ints
    moves: csr_array
    """How many of them went from each group to each."""
    draws: Draws
    not_held: dict[str, tuple[float, float]]
    """The measures that were to stay as they were and could not: before and after."""

    def of(self, people: Ints, groups: Groups) -> Groups:
        """Someone who is not in the last snapshot moves as often as their group does there."""
        moves = self.moves.toarray()
        shares = moves.cumsum(axis=1) / np.maximum(moves.sum(axis=1, keepdims=True), 1)
        places = np.minimum(np.searchsorted(self.people, people), len(self.people) - 1)
        codes, is_absent = self.codes[places], self.people[places] != people
        own, chance = groups.codes[is_absent], self.draws.uniform(people[is_absent])
        drawn = (shares[own] <= chance[:, None]).sum(axis=1)
        codes[is_absent] = np.where(moves[own].any(axis=1), drawn, own)
        return Groups(codes, groups.labels, groups.protected)


def relabelled(last: Graph, target: Relabel, draws: Draws) -> NewLabels:
    """Labels that meet a target at the last snapshot."""
    real, links, rng = last.groups.codes, last.links(), draws.generator()
    mixed = partial(Mixed.of, links, is_directed=last.is_directed)
    codes, observed = _resized(last, target.minority_ratio, rng), mixed(real)
    if (codes != real).any() or abs(observed.miss(target)) > AS_OBSERVED:
        search = LabelSearch(last, codes, rng)
        held = Mixing(assortativity=float(np.nan_to_num(observed.assortativity).clip(-1, 1)))
        for _ in range(_ATTEMPTS):
            codes = search.towards(target if target.asked else held)
            if not TOLERANCE < (miss := abs(mixed(codes).miss(target))) < _A_NEAR_MISS:
                break
        if miss > TOLERANCE:
            ends = (mixed(search.towards(Mixing(assortativity=end))) for end in (-1.0, 1.0))
            raise out_of_reach(target, ends, "With sizes and degrees held, moving labels")
    held_values = (
        {}
        if target.asked
        else {"assortativity": (observed.assortativity, mixed(codes).assortativity)}
    )
    held_values["deg_mr"] = _relative_degree(last, real), _relative_degree(last, codes)
    not_held = {
        name: each for name, each in held_values.items() if abs(np.ptp(each)) > 2 * TOLERANCE
    }
    moves = csr_array((np.ones(len(real)), (real, codes)), (len(last.groups.labels),) * 2)
    return NewLabels(last.people, codes, moves, draws.of("absent"), not_held)


def _relative_degree(graph: Graph, codes: Ints) -> float:
    degree = graph.item_degree
    return ratio(mean(degree[graph.groups.is_protected[codes]]), mean(degree))


def _resized(graph: Graph, share: float | None, rng: np.random.Generator) -> Ints:
    """Just as many cross over as must, taken evenly from all groups and degrees of their side."""
    groups, codes = graph.groups, graph.groups.codes.copy()
    if share is None:
        return codes
    with as_input_error("minority_ratio"):
        groups.require_minority("it")
    if abs(share - groups.minority.mean()) <= AS_OBSERVED:
        return codes
    if groups.minority.all() or not groups.minority.any():
        raise InputError("needs people on both sides in the last snapshot", "minority_ratio")
    if not 0 < (wanted := round(share * graph.size)) < graph.size:
        least = math.ceil(1e6 / graph.size) / 1e6
        raise InputError(
            f"{share:g} cannot be reached. Among {graph.size:,} people it can be {least:g} to "
            f"{1 - least:g}",
            "minority_ratio",
        )
    more = wanted - int(groups.minority.sum())
    order = np.lexsort((rng.random(graph.size), graph.item_degree, codes))
    is_giving = groups.minority[order] == (more < 0)
    leaving, examples = (_spread(order[side], abs(more), rng) for side in (is_giving, ~is_giving))
    codes[leaving] = rng.permutation(codes[examples])
    return codes


def _spread(people: Ints, count: int, rng: np.random.Generator) -> Ints:
    """A systematic sample, which repeats people only if it must."""
    return people[((np.arange(count) + rng.random()) * len(people) / max(count, 1)).astype(int)]
