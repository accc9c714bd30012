"""Which of an audit's parts are times, and their order."""

import re
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from simulation.data.tables.cells import TEXT, BadCell
from simulation.data.tables.times import as_dates

_UNITS = ("year", "quarter", "month", "week", "date", "day")
"""From the coarsest."""
_LIKE_A_TIME = re.compile(
    rf"(^|[\W_])({'|'.join(_UNITS)}|time|timestamp|period|wave|step|round|snapshot)($|[\W_])"
)
_OF_A_PERSON_OR_BACKWARDS = re.compile(
    r"(^|[\W_])(birth|born|join|sign|cohort|age|ago|since|before|until)"
)
_COUNTED_TIME = re.compile(r"(week|day|month|quarter|year)\W*#|#\W*(w|q)#|(w|wk|kw|q)\W*#\W+#")
"""With # for a number. Without a year, W1 or Q1 could be anything."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNKNOWN = "are not in a known form of date. `time_format` can give their pattern"
_END_OF_A_SPAN = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) ?(?:/|-|to) ?[0-9]{4}-[0-9]{2}-[0-9]{2}$"
"""As in pandas' weeks, 2023-10-30/2023-11-05."""
_CYCLES = {"week": 52, "month": 12, "quarter": 4, " w#": 52, " q#": 4}


class Timeline(NamedTuple):
    columns: list[str]
    """Those that hold times, coarsest first."""
    places: pd.Series
    """Of each row in time, from 0."""
    doubt: str = ""
    """Why a column that seems to hold times has no known order."""


class _Unordered(Exception):
    pass


def timeline(parts: pd.DataFrame, time_format: str | None) -> Timeline:
    """Of a table with a column for each of `by`."""
    orders: dict[str, pd.Series] = {}
    for title in sorted(parts, key=_coarseness):
        values = parts[title].astype(str)
        try:
            distinct = pd.Series(values.unique(), dtype=TEXT)
            if (order := _order(title, distinct, time_format, bool(orders))) is not None:
                orders[title] = values.map(order.set_axis(distinct))
        except _Unordered as why:
            return Timeline([], pd.Series(0, parts.index), f"The values of {title} {why}")
    if not orders:
        return Timeline([], pd.Series(0, parts.index))
    return Timeline(list(orders), pd.DataFrame(orders).groupby(list(orders)).ngroup())


def _coarseness(title: str) -> int:
    return next((at for at, unit in enumerate(_UNITS) if unit in title.lower()), len(_UNITS))


def _order(
    title: str, values: pd.Series, time_format: str | None, has_coarser: bool
) -> pd.Series | None:
    """Something to sort the values by, or None if they are no times."""
    is_titled = bool(_LIKE_A_TIME.search(title.lower()))
    if len(values) < 2 or _OF_A_PERSON_OR_BACKWARDS.search(title.lower()):
        return None
    values = values.str.replace(_END_OF_A_SPAN, r"\1", regex=True)
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.notna().all() and not values.str.fullmatch(r"[0-9]{1,2}\.[0-9]{4}").all():
        return _of_numbers(title, values, numbers, time_format, has_coarser) if is_titled else None
    if (dates := _dates(values, time_format)) is not None:
        return dates
    months = values.str.lower().str[:3].map({name: at for at, name in enumerate(_MONTHS, 1)})
    if is_titled and months.notna().all() and values.str.isalpha().all():
        return _within_a_year(months, "month", has_coarser)
    forms = values.str.lower().str.replace(r"[0-9]+", "#", regex=True).unique()
    if len(forms) == 1 and (is_titled or _COUNTED_TIME.fullmatch(forms[0])):
        counts = pd.DataFrame([map(int, re.findall("[0-9]{1,18}", each)) for each in values])
        years = [column for column in counts if counts[column].between(1800, 2200).all()]
        if counts.shape[1] == 1:
            return _within_a_year(counts[0], f"{title} {forms[0]}", has_coarser)
        if counts.shape[1] == 2 and len(years) == 1:  # such as 2023-W46 or Q1 2024
            return counts[years[0]] * 1_000 + counts[1 - years[0]]
    if is_titled:
        raise _Unordered(_UNKNOWN)
    return None


def _of_numbers(
    title: str, values: pd.Series, numbers: pd.Series, time_format: str | None, has_coarser: bool
) -> pd.Series:
    if (dates := _dates(values, time_format)) is not None:
        return dates
    if values.str.fullmatch(r"[0-9]{4}\.[0-9]{1,2}").all() and values.str.len().nunique() > 1:
        # A spreadsheet makes 2023.1 of 2023.10.
        raise _Unordered("could be decimals. Write them such as 2023-W09 or 2023-09")
    if numbers.max() >= 100_000 and not values.str.match("(?:19|20)").all():  # such as 13112023
        raise _Unordered(_UNKNOWN)
    return _within_a_year(numbers, title, has_coarser)


def _dates(values: pd.Series, time_format: str | None) -> pd.Series | None:
    def read_as(*formats: str | None) -> list[pd.Series]:
        readings = []
        for each in formats:
            with suppress(BadCell):
                readings.append(as_dates(values, each, None).values)
        return [dates for dates in readings if dates.notna().all()]

    readings = read_as(time_format) or read_as("day_first", "month_first")
    if readings and not readings[0].rank().equals(readings[-1].rank()):
        raise _Unordered(
            "could have the day or the month first. Set `time_format` to day_first or month_first"
        )
    return readings[0] if readings else None


def _within_a_year(numbers: pd.Series, title: str, has_coarser: bool) -> pd.Series:
    """Weeks 51, 52 and 1 may well cross a new year: a gap within is wider than that around."""
    cycle = next((length for unit, length in _CYCLES.items() if unit in title.lower()), 0)
    gap = numbers.sort_values().diff().max()
    around = numbers.min() + cycle - numbers.max()
    may_wrap = numbers.max() <= cycle + 1 and around <= max(1, cycle / 6) and around < gap
    if may_wrap and not has_coarser:
        raise _Unordered("may cross a new year. Write the year too")
    return numbers
