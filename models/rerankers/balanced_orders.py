"""Orders of groups that are within one place of their targets in every prefix.

One such order would give every user the same top, and a small group none of it. So one long order
is dealt into many, which together are on target at every rank. Rounding cumulative counts like
this is due to Gölz, Peters and Procaccia (2022).
"""

from functools import lru_cache

import numpy as np

from models.arrays import Floats, Ints
from models.compiled import compiled

_HALVINGS = 10
FLOAT_SLACK = 1e-9
"""100 * 0.29 falls just short of 29."""


@lru_cache(maxsize=16)
def balanced_orders(targets: tuple[float, ...], length: int) -> Ints:
    """1,024 rows of a group for each rank. The top i of each holds floor or ceil(i p) of a group.

    Over all rows, it holds i p to within a thousandth of a place.
    """
    orders = _by_earliest_deadline(np.array(targets), length << _HALVINGS)[None]
    for _ in range(_HALVINGS):
        orders = _halved(orders, len(targets))
    return orders


@compiled()
def _by_earliest_deadline(targets: Floats, length: int) -> Ints:
    """Balinski and Young's quota method: of the groups with room, the one that is due soonest."""
    order, taken = np.empty(length, np.int16), np.zeros(len(targets))
    for place in range(length):
        soonest = np.inf
        for group, target in enumerate(targets):
            has_room = taken[group] < (place + 1) * target - FLOAT_SLACK
            if has_room and (taken[group] + 1) / target < soonest:
                order[place], soonest = group, (taken[group] + 1) / target
        taken[order[place]] += 1
    return order


@compiled()
def _halved(orders: Ints, group_count: int) -> Ints:
    """Deal each order into two, which have half of each group in every prefix, to rounding.

    Places pair up twice: with their neighbour, and with the next of their group. The pairs form
    paths and even cycles, along which places go to the two halves in turn.
    """
    length = orders.shape[1]
    halves = np.full((2 * len(orders), length // 2), -1, np.int16)
    for row, order in enumerate(orders):
        twin, waiting = np.full(length, -1, np.int32), np.full(group_count, -1, np.int32)
        for place, group in enumerate(order):
            if waiting[group] < 0:
                waiting[group] = place
            else:
                twin[place], twin[waiting[group]], waiting[group] = waiting[group], place, -1
        first, second = halves[2 * row], halves[2 * row + 1]
        # Paths are entered at an end, which has no twin. Only cycles are left after them.
        for place in np.concatenate((waiting, np.arange(0, length, 2).astype(np.int32))):
            while place >= 0 and first[place // 2] < 0:
                first[place // 2], second[place // 2] = order[place], order[place ^ 1]
                place = twin[place ^ 1]
    return halves
