"""Choosing who plays each resident's part: someone like them, who stands alike to the others."""

from typing import NamedTuple

import numpy as np

from models import Floats, Ints
from models.arrays import NOBODY
from models.compiled import compiled
from models.graph import adjacency_matrix
from models.in_common import Rows, count_in_common, place_of, rows_of
from simulation import limits
from simulation.networks.projection.past import Past
from simulation.networks.projection.script import LINKED, Script

_AUDITIONS = 8
"""For each set of parts that are bound together. The best cast is kept."""
_ALIKE, _NEAR = 3, 24
"""How many people are tried for a part: from its own class, and from near those cast already."""
_SMALLEST_CLASS = 16
# What a cast's faults cost.
_OF_PROFILES = (0.25, 0.25, 0.5, 1.0)
_MISSING_LINK, _MUTUAL_FRIENDS, _LINK_THAT_EXISTS, _OTHER_GROUP = 2.0, 1.5, 3.0, 100.0


class _People(NamedTuple):
    codes: Ints
    profiles: Floats
    links: Rows
    related: Rows
    """Of real people their neighbours, and of parts their relations."""


def cast(script: Script, past: Past, rng: np.random.Generator) -> Ints:
    """A different person for each resident's part."""
    made = adjacency_matrix(
        script.links, len(script.codes) + len(script.newcomers), past.is_directed
    )
    parts = _People(script.codes, script.profiles, rows_of(made), rows_of(script.relations))
    people = _People(past.codes, past.profiles, rows_of(past.adjacency), rows_of(past.neighbours))
    classes, wanted = _classes(people), _classes(parts)
    by_class = np.lexsort((rng.random(len(past)), classes))
    low, high = (np.searchsorted(classes[by_class], wanted, side) for side in ("left", "right"))
    wider = np.maximum(_SMALLEST_CLASS - (high - low), 0) // 2
    first, last = (np.searchsorted(past.codes[by_class], script.codes + end) for end in (0, 1))
    ranges = np.column_stack([np.maximum(low - wider, first), np.minimum(high + wider, last)])
    return _cast_all(parts, people, by_class, ranges, rng)


def _classes(people: _People) -> Ints:
    """Numbers that order people by group, degree, clustering and their last link's age."""
    out, into, age, clustering = np.rint(2 * people.profiles).astype(np.int64).T
    return np.ravel_multi_index(
        (people.codes, into, out, clustering, age), (limits.GROUPS, *[64] * 4)
    )


@compiled()
def _cast_all(
    parts: _People, people: _People, by_class: Ints, ranges: Ints, rng: np.random.Generator
) -> Ints:
    players = np.full(len(parts.codes), NOBODY, np.int64)
    is_busy, is_met = np.zeros(len(people.codes), np.bool_), np.zeros(len(players), np.bool_)
    for first in np.argsort(rng.random(len(players))):
        if players[first] != NOBODY:
            continue
        bound = _bound_to(first, parts.related, is_met)
        best, least = bound, np.inf
        for _ in range(_AUDITIONS if len(bound) > 1 else 1):
            total = 0.0
            for part in _bound_to(bound[int(rng.random() * len(bound))], parts.related, is_met):
                alike = by_class[ranges[part, 0] : ranges[part, 1]]
                total += _fill(part, alike, parts, people, players, is_busy, rng)
            if total < least:
                best, least = players[bound], total
            is_busy[players[bound]] = False
            players[bound] = NOBODY
        players[bound] = best
        is_busy[best] = True
    return players


@compiled()
def _bound_to(first: int, relations: Rows, is_met: np.ndarray) -> Ints:
    """The parts that old links and mutual friends lead to, nearest first. `is_met` is scratch."""
    found, done = [np.int64(first)], 0
    is_met[first] = True
    while done < len(found):
        for at in range(relations[0][found[done]], relations[0][found[done] + 1]):
            other = np.int64(relations[1][at])
            if relations[2][at] != 0 and not is_met[other]:
                is_met[other] = True
                found.append(other)
        done += 1
    bound = np.array(found)
    is_met[bound] = False
    return bound


@compiled()
def _fill(
    part: int,
    alike: Ints,
    parts: _People,
    people: _People,
    players: Ints,
    is_busy: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Cast one part, and return what that costs."""
    starts, others, stood = parts.related
    cast_already = [at for at in range(starts[part], starts[part + 1]) if players[others[at]] >= 0]
    anchors = [at for at in cast_already if stood[at] != 0]
    best, least, tries = NOBODY, np.inf, 0
    while tries < _ALIKE + _NEAR * bool(len(anchors)) or best == NOBODY:
        tries += 1
        if _ALIKE < tries <= _ALIKE + _NEAR and len(anchors):
            at = anchors[int(rng.random() * len(anchors))]
            person = _neighbour(people.related, players[others[at]], rng)
            person = person if stood[at] == LINKED else _neighbour(people.related, person, rng)
        elif tries <= 2 * _NEAR and len(alike):
            person = alike[int(rng.random() * len(alike))]
        else:
            person = int(rng.random() * len(is_busy))
        if is_busy[person] or person == best:
            continue
        cost = _OTHER_GROUP * (people.codes[person] != parts.codes[part])
        for trait, weight in enumerate(_OF_PROFILES):
            cost += weight * abs(people.profiles[person, trait] - parts.profiles[part, trait])
        for at in cast_already:
            if cost < least:
                cost += _unlikeness(part, at, person, players[others[at]], parts, people)
        if cost < least:
            best, least = person, cost
    players[part], is_busy[best] = best, True
    return least


@compiled()
def _unlikeness(part: int, at: int, one: int, other: int, parts: _People, people: _People) -> float:
    """Between how two people stand to one another, and a part's relation that is stored `at`."""
    second, stood = np.int64(parts.related[1][at]), parts.related[2][at]
    for source, target, first, last in ((part, second, one, other), (second, part, other, one)):
        is_due = place_of(parts.links, source, target) != NOBODY
        if is_due and place_of(people.links, first, last) != NOBODY:
            return _LINK_THAT_EXISTS
    if stood == LINKED:
        return _MISSING_LINK * (place_of(people.related, one, other) == NOBODY)
    mutual = count_in_common(people.related, people.related, one, other, np.inf)
    return _MUTUAL_FRIENDS * abs(np.log1p(mutual) - np.log1p(stood))


@compiled()
def _neighbour(neighbours: Rows, person: int, rng: np.random.Generator) -> int:
    start, count = neighbours[0][person], neighbours[0][person + 1] - neighbours[0][person]
    return int(neighbours[1][start + int(rng.random() * count)]) if count else person
