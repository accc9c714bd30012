"""Cutting time into periods, which count from 1."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from models import Ints
from simulation import limits
from simulation.data.history.every import FREQUENCIES, PERIOD_COUNT, unit_and_length
from simulation.data.tables.table import Table
from simulation.errors import InputError

_SLACK = 1e-9
"""So that 0.3 is not short of three periods of 0.1."""


def ticks_of(table: Table, column: str, every: str | float, exact: bool = True) -> pd.Series:
    """A column's times, in the unit of `every`; NaN where a cell is empty."""
    return as_ticks(times_of(table, column, every, exact), every)


def times_of(table: Table, column: str, every: str | float, exact: bool = True) -> pd.Series:
    """As dates, or as numbers if `every` is one.

    With `exact`, times too vague for its unit are refused.
    """
    unit = unit_and_length(every)[0]
    if unit is None:
        try:
            return table.numbers(column)
        except InputError as error:
            advice = "A number as `every` is for times that are numbers; dates take `every: 7 days`"
            raise InputError(f"{error.problem}. {advice}", error.path) from None
    dates, precision = table.dates(column)
    units = list(FREQUENCIES)
    if exact and precision in units and units.index(unit) < units.index(precision):
        raise InputError(f"{table.name} gives only the {precision} of each {column}", "every")
    return dates


def as_ticks(times: pd.Series, every: str | float) -> pd.Series:
    if (unit := unit_and_length(every)[0]) is None:
        return times
    return times.dt.to_period(FREQUENCIES[unit]).astype("int64").where(times.notna())


def ticks_within(time: str, unit: str | None) -> list[float] | None:
    """The first and the last that a time spans, or None if it is no time in that unit."""
    with suppress(ValueError):
        if unit is None:
            return [float(time)] * 2
        if time[:4].isdigit() and time[4:5] in ("", "-") and len(time) >= 4:
            ends = ("start", "end")
            return [pd.Period(time).asfreq(FREQUENCIES[unit], end).ordinal for end in ends]
    return None


@dataclass(frozen=True)
class Clock:
    unit: str | None
    """None when times are plain numbers."""
    length: float
    origin: float
    periods: int
    whole: bool
    """Whether times and `length` are whole numbers, so that a period has a last one."""

    @classmethod
    def over(cls, ticks: np.ndarray, every: str | float) -> Self:
        """The first period begins at the earliest time."""
        unit, length = unit_and_length(every)
        origin = float(ticks.min())
        periods = (ticks.max() - origin) / length + _SLACK + 1
        whole = float(length).is_integer() and bool((ticks == np.floor(ticks)).all())
        clock = cls(unit, length, origin, int(min(periods, 2**62)), whole)
        if periods > limits.PERIODS + 1:
            raise InputError(
                f"{every} would cut the times from {clock._spelled(origin)} to "
                f"{clock._spelled(ticks.max())} into {clock.periods:,} periods; the limit is "
                f"{limits.PERIODS:,}. Choose a longer period, or correct a stray time",
                "every",
            )
        return clock

    def periods_of(self, ticks: np.ndarray | float) -> Ints:
        return np.floor((ticks - self.origin) / self.length + _SLACK).astype(np.int64) + 1

    def label(self, period: int) -> str:
        """The period's last day, month or whole number; or else the number that it ends before."""
        return self._spelled(self.origin + period * self.length - self.whole)

    def period_named(self, moment: int | str, at_end: bool) -> int:
        """For `first`, or with `at_end` for `last`: a date such as 2006 spans many months."""
        if count := PERIOD_COUNT.fullmatch(str(moment)):
            readings = {int(count[1])}
        else:
            readings = {moment} if isinstance(moment, int) else set()
            if (span := self._span(str(moment))) and span[0] <= self.periods and span[1] >= 1:
                readings.add(min(span[1], self.periods) if at_end else max(span[0], 1))
        readings &= set(range(1, self.periods + 1))
        if len(readings) > 1:
            raise InputError(
                f"{moment} could be a time or a number of periods. "
                f"Write '{moment}', in quotes, for the time, or else `{moment} periods`"
            )
        if not readings:
            raise InputError(
                f"{moment} is outside the data, whose periods go from 1 ({self.label(1)}) to "
                f"{self.periods} ({self.label(self.periods)})"
            )
        return readings.pop()

    def _span(self, time: str) -> tuple[int, int] | None:
        if (ticks := ticks_within(time, self.unit)) is None:
            return None
        first, last = self.periods_of(np.array(ticks, float)).tolist()
        return first, last

    def _spelled(self, tick: float) -> str:
        if self.unit is None:
            return f"{tick:.15g}"
        return str(pd.Period(ordinal=int(tick), freq=FREQUENCIES[self.unit]))
