"""Filling the heaps without visiting every item: from sparse scores, or scores that all share."""

import numpy as np

from models.arrays import Bools, Floats, Ints
from models.compiled import compiled
from models.ranking.priorities import item_at, level_of, place_of, push

Runs = tuple[Ints, Ints, Ints, Ints, Ints]
"""Items of one class and level: the first run of each class; each run's level and first member;
the members; and each item's run."""


@compiled(nogil=True)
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
    closed_to = np.full(len(classes), -1, np.int32)
    row, is_open = np.zeros(len(classes)), np.empty(heaps.shape[1], np.bool_)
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
        _push_tied(heaps[user], 0, members, 0, classes, closed_to, user, key, bits, is_open)


@compiled(nogil=True)
def select_stored(
    scores: tuple[Ints, Ints, Floats], classes: Ints, keys: np.ndarray, bits: int, heaps: Ints
) -> None:
    """Fill the heaps from scores whose stored cells are just the candidates."""
    starts, items, values = scores
    priorities = np.empty(np.diff(starts).max(), np.int64)
    for user, key in enumerate(keys):
        own, scored = (
            items[starts[user] : starts[user + 1]],
            values[starts[user] : starts[user + 1]],
        )
        for n in range(len(own)):  # apart from the pushes, so that it takes many at a time
            priorities[n] = level_of(scored[n], bits) + place_of(own[n], key, bits)
        for n, item in enumerate(own):
            label = classes[item] if heaps.shape[1] > 1 else 0
            if priorities[n] > heaps[user, label, 0]:
                push(heaps[user, label], priorities[n])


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
    closed_to, is_open = np.full(len(run_of), -1, np.int32), np.empty(1, np.bool_)
    for user, key in enumerate(keys):
        for item in excluded_items[excluded_starts[user] : excluded_starts[user + 1]]:
            closed_to[item] = user
        for label in range(heaps.shape[1]):
            heap, tied = heaps[user, label : label + 1], (starts, members)
            for run in range(first_runs[label], first_runs[label + 1]):
                if levels[run] < heap[0, 0]:
                    break
                _push_tied(
                    heap, levels[run], tied, run, run_of, closed_to, user, key, bits, is_open
                )


@compiled()
def _push_tied(
    heaps: Ints,
    level: int,
    members: tuple[Ints, Ints],
    first_label: int,
    labels: Ints,
    closed_to: Ints,
    user: int,
    key: np.uint64,
    bits: int,
    is_open: Bools,
) -> None:
    """Offer items at one level, to a heap for each label from the first on.

    `members` are each label's start, and the items by label. `is_open` is room to work in.
    """
    (starts, items), places = members, 1 << bits
    for n, heap in enumerate(heaps):
        own, wanted = items[starts[first_label + n] : starts[first_label + n + 1]], 0
        if heap[0] < level + places:
            for priority in heap:
                wanted += priority < level + places
        is_open[n] = 0 < wanted * places < len(own) ** 2
        if wanted and not is_open[n]:  # too rare to meet on a short walk
            for item in own:
                if closed_to[item] != user:
                    push(heap, level + place_of(item, key, bits))
    # One walk down the user's order serves all the other heaps.
    still_open, place = is_open.sum(), places
    while still_open and place:
        place -= 1
        item = item_at(place, key, bits)
        n = labels[item] - first_label if item < len(labels) else -1
        if 0 <= n < len(heaps) and is_open[n]:
            if closed_to[item] != user:
                push(heaps[n], level + place)
            if level + place <= heaps[n, 0]:
                is_open[n] = False
                still_open -= 1
