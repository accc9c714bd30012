"""Adam for a large table, of which each batch reads only a few rows.

Dense Adam goes on moving a row after its last gradient, by its fading momentum. Those moves are
nearly a geometric series, so here a row makes them all at once when it is next needed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from torch import Tensor

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.learned.adam import BETA1, BETA2, EPSILON
from models.spare_core import Meanwhile

_loop = compiled(fastmath=True, error_model="numpy", nogil=True)
_FADING = BETA1 / BETA2**0.5
_MEMORY = 400
"""Steps, after which nothing is left of a momentum."""


class _Rows(NamedTuple):
    values: Floats
    means: Floats
    squares: Floats
    up_to: Ints
    """The number of steps that each has made."""


class _Schedule(NamedTuple):
    """By step. One moves a value by rate * mean / (sqrt(square) + floor)."""

    rates: Floats
    floors: Floats
    later_rates: Floats
    later_floors: Floats
    """Times their rates. Both are `_faded_sums`."""
    fadings: Floats
    """After so many idle steps: of a move, a mean and a square."""


class LazyAdam:
    def __init__(
        self, table: Tensor, learning_rate: float, steps: int, meanwhile: Meanwhile
    ) -> None:
        """`steps` is at least the number of updates."""
        values, self._done, self._meanwhile = table.detach().numpy(), 0, meanwhile
        moments = np.zeros_like(values), np.zeros_like(values)
        self._rows = _Rows(values, *moments, np.zeros(len(values), np.int64))
        idle = np.arange(steps + _MEMORY)
        unbiasing = np.sqrt(1 - BETA2 ** (idle + 1))
        rates, floors = learning_rate * unbiasing / (1 - BETA1 ** (idle + 1)), EPSILON * unbiasing
        fadings = np.array([_FADING, BETA1, BETA2]) ** idle[:, None]
        fadings[fadings < 1e-18] = 0  # since numbers too small for their type are slow
        later = _faded_sums(rates), _faded_sums(rates * floors)
        self._schedule = _Schedule(rates, floors, *later, fadings)

    def catch_up(self, rows: Ints | None = None) -> None:
        """Before some rows are read, or at the end all."""
        self._by_halves(_catch_up, np.arange(len(self._rows.values)) if rows is None else rows)

    def __call__(self, rows: Ints, gradient: Tensor) -> None:
        """They have caught up, and may repeat."""
        self._by_halves(_update, rows, gradient.numpy())
        self._done += 1

    def _by_halves(self, kernel: Callable[..., None], rows: Ints, *more: Floats) -> None:
        shared, is_odd = (self._rows, self._schedule, self._done, *more), rows % 2 == 1
        pending = self._meanwhile(kernel, rows[is_odd], *shared)
        kernel(rows[~is_odd], *shared)
        pending.result()


def _faded_sums(values: Floats) -> Floats:
    """For each place, the sum of the values from there on, each fading once more."""
    sums, total = np.empty_like(values), 0.0
    for at in range(len(values) - 1, -1, -1):
        sums[at] = total = _FADING * (values[at] + total)
    return sums


@_loop
def _catch_up(rows: Ints, table: _Rows, schedule: _Schedule, done: int) -> None:
    values, means, squares, up_to = table
    for row in rows:
        last, up_to[row] = up_to[row], done
        if last == done:
            continue
        left = schedule.fadings[done - last, 0]
        of_mean = np.float32(schedule.fadings[done - last, 1])
        of_square = np.float32(schedule.fadings[done - last, 2])
        rate = np.float32(schedule.later_rates[last] - left * schedule.later_rates[done])
        floor = np.float32(
            (schedule.later_floors[last] - left * schedule.later_floors[done]) / rate
        )
        for i in range(values.shape[1]):
            values[row, i] -= rate * means[row, i] / (np.sqrt(squares[row, i]) + floor)
            means[row, i] *= of_mean
            squares[row, i] *= of_square


@_loop
def _update(rows: Ints, table: _Rows, schedule: _Schedule, done: int, gradient: Floats) -> None:
    values, means, squares, up_to = table
    rate, floor = np.float32(schedule.rates[done]), np.float32(schedule.floors[done])
    for row in rows:
        if up_to[row] > done:
            continue
        up_to[row] += 1
        for i in range(values.shape[1]):
            slope = gradient[row, i]
            means[row, i] += np.float32(1 - BETA1) * (slope - means[row, i])
            squares[row, i] += np.float32(1 - BETA2) * (slope * slope - squares[row, i])
            values[row, i] -= rate * means[row, i] / (np.sqrt(squares[row, i]) + floor)
