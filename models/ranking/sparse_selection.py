"""Filling the heaps without visiting every item: from sparse scores, or scores that all share."""

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.ranking.priorities import item_at, level_of, place_of, push

Runs = tuple[Ints, Ints, Ints, Ints, Ints]
"""Items of one class and level: the first run of each class; each run's level and first member;
the members; and each item's run."""


@compiled()
def select_sparse(
    scores: tuple[Ints, Ints, Floats],
    considered: tuple[Ints, Ints],
    excluded: tuple[Ints, Ints],
    classes: Ints,
    members: tuple[Ints, Ints],
    keys: np.ndarray,
    bits: int,
    heaps: Ints,
) -> None:
    """Fill the heaps from the `considered` items, then from other `members` of each class at 0."""
    score_starts, scored_items, values = scores
    considered_starts, considered_items = considered
    excluded_starts, excluded_items = excluded
    member_starts, member_items = members
    closed_to = np.full(len(classes), -1, np.int32)
    row = np.zeros(len(classes))
    for user in range(len(keys)):
        key, entries = keys[user], range(score_starts[user], score_starts[user + 1])
        for item in excluded_items[excluded_starts[user] : excluded_starts[user + 1]]:
            closed_to[item] = user
        for entry in entries:
            row[scored_items[entry]] += values[entry]
        for item in considered_items[considered_starts[user] : considered_starts[user + 1]]:
            label = classes[item]
            if label >= 0 and closed_to[item] != user:
                closed_to[item] = user
                level = level_of(row[item], bits)
                if level + (1 << bits) > heaps[user, label, 0]:
                    push(heaps[user, label], level + place_of(item, key, bits))
        for entry in entries:
            row[scored_items[entry]] = 0
        for label in range(heaps.shape[1]):
            own = member_items[member_starts[label] : member_starts[label + 1]]
            _push_tied(heaps[user, label], 0, own, label, classes, closed_to, user, key, bits)


def runs_of(scores: Floats, classes: Ints, class_count: int, bits: int) -> Runs:
    """Within a class, the best come first."""
    levels = _levels(scores, bits)
    members = np.lexsort((-levels, classes))
    levels, labels = levels[members], classes[members]
    is_first = np.r_[True, (levels[1:] != levels[:-1]) | (labels[1:] != labels[:-1])]
    run_of = np.empty(len(members), np.int32)
    run_of[members] = is_first.cumsum() - 1
    first_runs = np.searchsorted(labels[is_first], np.arange(class_count + 1))
    return first_runs, levels[is_first], np.flatnonzero(np.r_[is_first, True]), members, run_of


@compiled()
def _levels(scores: Floats, bits: int) -> Ints:
    return np.array([level_of(score, bits) for score in scores])


@compiled()
def select_shared(
    runs: Runs, excluded: tuple[Ints, Ints], keys: np.ndarray, bits: int, heaps: Ints
) -> None:
    """Fill the heaps from scores that are the same for every user."""
    first_runs, levels, starts, members, run_of = runs
    excluded_starts, excluded_items = excluded
    closed_to = np.full(len(run_of), -1, np.int32)
    for user, key in enumerate(keys):
        for item in excluded_items[excluded_starts[user] : excluded_starts[user + 1]]:
            closed_to[item] = user
        for label, heap in enumerate(heaps[user]):
            for run in range(first_runs[label], first_runs[label + 1]):
                if levels[run] < heap[0]:
                    break
                tied = members[starts[run] : starts[run + 1]]
                _push_tied(heap, levels[run], tied, run, run_of, closed_to, user, key, bits)


@compiled()
def _push_tied(
    heap: Ints,
    level: int,
    members: Ints,
    label: int,
    labels: Ints,
    closed_to: Ints,
    user: int,
    key: np.uint64,
    bits: int,
) -> None:
    """Offer the open `members`, which are the items of one of the `labels`, at one level."""
    places = 1 << bits
    if heap[0] >= level + places:
        return
    wanted = 0
    for priority in heap:
        wanted += priority < level + places
    if len(members) ** 2 <= wanted * places:  # too rare to meet on a short walk
        for item in members:
            if closed_to[item] != user:
                push(heap, level + place_of(item, key, bits))
        return
    for place in range(places - 1, -1, -1):
        if level + place <= heap[0]:
            return
        item = item_at(place, key, bits)
        if item < len(labels) and labels[item] == label and closed_to[item] != user:
            push(heap, level + place)
