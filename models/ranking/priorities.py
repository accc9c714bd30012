"""The order of one user's items.

An item's *priority* is one integer: its score, rounded to about ten significant digits, above its
place in a random permutation that belongs to the user. So priorities are distinct, the order is
the same whatever the classes, blocks or list length, and ties fall at random. The rounding makes
ties of sums that differ only by the order of their terms. The permutation can be inverted, which
recovers an item from its priority and finds a user's best zero-scoring items without visiting all.

The best priorities so far are kept in a min-heap per user and class: `heaps[user, class]`.
"""

import numpy as np

from models.arrays import NOBODY, Ints
from models.compiled import compiled
from models.randomness import scramble

VACANT = np.iinfo(np.int64).min
"""The priority of an unfilled place."""

_MAGNITUDE = np.iinfo(np.int64).max
_INFINITY = int(np.float64(np.inf).view(np.int64))
_ROUNDED_BITS = 20  # of a double's 52
_ROUNDS = 3


def permutation_bits(items: int) -> int:
    """A Feistel network on fewer than 10 bits is measurably uneven."""
    return max(10, (items - 1).bit_length())


@compiled(inline="always")
def _noise(key: np.uint64, stage: int, half: int, bits: int) -> int:
    return int(np.int64(scramble(key + np.uint64((stage << 32) + half)) >> np.uint64(64 - bits)))


@compiled()
def place_of(item: int, key: np.uint64, bits: int) -> int:
    """A Feistel permutation of 0 .. 2**bits - 1."""
    split = bits // 2
    high, low = item >> split, item & ((1 << split) - 1)
    for turn in range(_ROUNDS):
        high ^= _noise(key, 2 * turn, low, bits - split)
        low ^= _noise(key, 2 * turn + 1, high, split)
    return (high << split) | low


@compiled()
def item_at(place: int, key: np.uint64, bits: int) -> int:
    """The inverse of `place_of`."""
    split = bits // 2
    high, low = place >> split, place & ((1 << split) - 1)
    for turn in range(_ROUNDS - 1, -1, -1):
        low ^= _noise(key, 2 * turn + 1, high, split)
        high ^= _noise(key, 2 * turn, low, bits - split)
    return (high << split) | low


@compiled(inline="always")
def level_of(score: float, bits: int) -> int:
    """The rounded score as an integer of the same order, with its low `bits` clear."""
    unit = 1 << max(bits, _ROUNDED_BITS)
    magnitude = int(np.float64(score).view(np.int64)) & _MAGNITUDE
    rounded = (magnitude + unit // 2) & -unit
    return -rounded if score < 0 else rounded


def scores_of(priorities: Ints, bits: int) -> np.ndarray:
    """The rounded scores that some priorities were made from."""
    levels = priorities >> bits << bits
    return np.where(priorities == VACANT, np.nan, np.sign(levels) * np.abs(levels).view(np.float64))


@compiled(inline="always")
def score_below(level: int, bits: int) -> float:
    """A score that is too low to round to this level."""
    if level == VACANT:
        return -np.inf
    lower = level - (1 << max(bits, _ROUNDED_BITS))
    magnitude = float(np.int64(min(abs(lower), _INFINITY)).view(np.float64))
    return -magnitude if lower < 0 else magnitude


@compiled()
def push(heap: Ints, priority: int) -> None:
    """Replace the heap's lowest priority, if this one is higher."""
    if priority <= heap[0]:
        return
    hole, last = 0, len(heap) - 1
    while 2 * hole < last:
        left = 2 * hole + 1
        child = left + (heap[min(left + 1, last)] < heap[left])
        if heap[child] >= priority:
            break
        heap[hole] = heap[child]
        hole = child
    heap[hole] = priority


@compiled(nogil=True)
def items_of(priorities: Ints, keys: np.ndarray, bits: int) -> Ints:
    """The items behind a row of priorities per user."""
    items = np.empty(priorities.shape, np.int32)
    for user in range(len(keys)):
        for i in range(priorities.shape[1]):
            priority = priorities[user, i]
            item = item_at(priority & ((1 << bits) - 1), keys[user], bits)
            items[user, i] = NOBODY if priority == VACANT else item
    return items
