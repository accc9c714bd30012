"""Filling the heaps from a dense block.

Items are dealt into groups, like cards, and one vectorised pass finds each group's best score. If
n groups reach some score then so do n items, which gives a floor that few others pass.
"""

import math

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.ranking.priorities import level_of, place_of, push, score_below

_LARGEST_GROUP = 32


@compiled(nogil=True)
def select_dense(
    scores: Floats,
    excluded: tuple[Ints, Ints],
    classes: Ints,
    keys: np.ndarray,
    bits: int,
    heaps: Ints,
) -> None:
    """Items of class -1 are not listed."""
    (excluded_starts, excluded_items), size = excluded, len(classes)
    closed_to, room = np.full(size, -1, np.int32), np.empty(size, scores.dtype)
    groups, found = np.empty((2, size + 1), np.uint64)
    for user in range(len(scores)):
        row = scores[user]
        closed = excluded_items[excluded_starts[user] : excluded_starts[user + 1]]
        for item in closed:
            closed_to[item] = user
        needed = heaps.shape[2] + len(closed)  # whichever are excluded, enough are left
        maxima = room[: min(size, -(-max(4 * needed, size // _LARGEST_GROUP) // 64) * 64)]
        for label in range(heaps.shape[1]):
            _find_maxima(row, classes, label, maxima)
            floor = score_below(level_of(_reached_by(needed, maxima), bits), bits)
            heap, key = heaps[user, label], keys[user]
            for place in range(_find_above(floor, row, maxima, groups, found)):
                item = int(np.int64(found[place]))
                if classes[item] == label and closed_to[item] != user:
                    push(heap, level_of(row[item], bits) + place_of(item, key, bits))


@compiled()
def _find_above(
    floor: float, row: Floats, maxima: Floats, groups: np.ndarray, found: np.ndarray
) -> int:
    """The number of items put in `found`. It has no branches, which could not be foreseen."""
    promising = count = 0
    for group in range(len(maxima)):
        groups[np.uint64(promising)] = group
        promising += maxima[group] > floor
    for group in groups[:promising]:
        for item in range(np.int64(group), len(row), len(maxima)):
            found[np.uint64(count)] = item
            count += row[np.uint64(item)] > floor
    return count


@compiled()
def _find_maxima(row: Floats, classes: Ints, label: int, maxima: Floats) -> None:
    maxima[:] = -np.inf
    for first in range(0, len(row), len(maxima)):
        scores, labels = row[first : first + len(maxima)], classes[first:]
        for i in range(len(scores)):
            score, best = scores[i], maxima[i]
            maxima[i] = score if (labels[i] == np.int32(label)) & (score > best) else best


@compiled()
def _reached_by(needed: int, values: Floats) -> float:
    """A bound that at least so many values reach and, ties aside, few more. Or minus infinity."""
    low, high = -np.inf, np.inf
    place, stride = 0, max(1, int(0.618 * len(values)))
    while math.gcd(stride, len(values)) > 1:
        stride += 1
    for _ in range(len(values)):
        # Out of order, so that each trial about halves the values between the two.
        place += stride - len(values) * (place + stride >= len(values))
        trial = values[place]
        if (trial > low) & (trial < high):
            count = np.int32(0)
            for i in range(len(values)):
                count = np.int32(count + np.int32(values[i] >= trial))
            if count < needed:
                high = trial
            elif count <= needed + needed // 8:
                return trial
            else:
                low = trial
    return low
