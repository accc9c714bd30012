"""Cells as dates. A column is read in every usual way, and refused if two ways disagree."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from simulation.data.tables.cells import (
    TEXT,
    BadCell,
    as_numbers,
    as_text,
    from_arrow,
    is_filled,
    is_number,
    without_placeholders,
)

_TYPE = "datetime64[us]"
_PATTERN = "`time_format`, such as '%d/%m/%y %H:%M'"
_DAY_AND_CLOCK = r"(?s)^(?P<day>.*?)(?:[T\s,]+(?:at )?(?P<clock>[0-9]{1,2}:[0-9]{2}.*))?$"
_WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+"

# Days, with every run of separators made one space.
_DAYS = [
    "%Y %m %d",
    *(d.replace("M", m) for d in ("%d M %Y", "M %d %Y", "%Y M %d") for m in ("%b", "%B")),
]
_MONTHS = ["%Y %m", "%m %Y", "%b %Y", "%B %Y"]
_ORDERS = {"day_first": "%d %m %Y", "month_first": "%m %d %Y"}

# Whole numbers that spell a date, by their number of digits.
_COMPACT = {4: "%Y", 6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# Counts of time: seconds in a unit, the count's start, and the range that needs no saying.
_COUNTS = {
    "unix": (1, "1970-01-01", (1e8, 4e9)),
    "unix_ms": (0.001, "1970-01-01", (1e11, 4e12)),
    "spreadsheet": (86_400, "1899-12-30", (np.inf, np.inf)),
}


class Dates(NamedTuple):
    values: pd.Series
    """In UTC if they had a zone. NaT where a cell is empty."""
    precision: str = "instant"
    """`year` or `month`, if that is all the cells say."""


def as_dates(column: pd.Series, time_format: str | None, decimal: str | None) -> Dates:
    if column.dtype.kind == "M":
        return Dates(_in_utc(column))
    column = without_placeholders(column) if column.dtype == TEXT else column
    filled = is_filled(column)
    if column.dtype == TEXT:
        _refuse(
            column.str.startswith("<["),
            "which is Gephi's form of a time span. Export the graph as GEXF, and name that file",
        )
    if time_format and "%" in time_format:
        try:
            dates = _parsed(as_text(column), time_format)
        except ValueError as error:
            raise BadCell(filled, f"and `time_format` is no pattern: {error}") from None
        _refuse(filled & dates.isna(), f"which does not fit `time_format: {time_format!r}`")
        return Dates(dates, _precision(time_format))
    if column.dtype.kind in "iuf" or time_format in _COUNTS or is_numeric(column[filled]):
        return _from_numbers(as_numbers(column, decimal, has_semicolons=False), time_format)
    with suppress(pa.ArrowInvalid):  # the usual spelling, twenty times as fast
        dates = pa.array(column.where(filled)).cast(pa.timestamp("us"))
        return Dates(pd.Series(dates.to_numpy(zero_copy_only=False), column.index))
    return _from_words(column, time_format)


def is_numeric(text: pd.Series) -> bool:
    return bool(is_number(text[:100]).all() and is_number(text).all())


def _from_numbers(numbers: pd.Series, time_format: str | None) -> Dates:
    filled, readings = numbers.notna(), {}
    if not filled.any():
        return Dates(pd.Series(pd.NaT, numbers.index, _TYPE))
    low, high = numbers.min(), numbers.max()
    for name, (seconds, start, (least, most)) in _COUNTS.items():
        if name == time_format or (time_format not in _COUNTS and least <= low and high < most):
            _refuse(numbers.abs() * seconds > 5e10, "which is too far off to be a time")
            ticks = np.rint(numbers * (seconds * 1e6)).to_numpy().astype("timedelta64[us]")
            readings[name] = Dates(pd.Series(np.datetime64(start, "us") + ticks, numbers.index))
    digits = len(f"{high:.0f}")
    if time_format not in _COUNTS and digits in _COMPACT:
        first_year = 1000 if digits == 4 else 1800
        years = np.array([low, high]) // 10 ** (digits - 4)
        if first_year <= years[0] and years[1] <= 2100:
            dates = _parsed(as_text(numbers), _COMPACT[digits])
            if dates[filled].notna().all():
                readings[repr(_COMPACT[digits])] = Dates(dates, _precision(_COMPACT[digits]))
    if len(readings) > 1:
        choices = " or ".join(f"`time_format: {name}`" for name in readings)
        raise BadCell(filled, f"which could be two different times. Set {choices}")
    if not readings:
        raise BadCell(
            (numbers - numbers.median()).abs().pipe(lambda distance: distance == distance.max()),
            "which is not clearly a year or a Unix time. If times are plain numbers, make `every` "
            "a number; else set `time_format` to unix, unix_ms, spreadsheet or a pattern",
        )
    return next(iter(readings.values()))


def _from_words(text: pd.Series, order: str | None) -> Dates:
    filled = text != ""
    parts = pc.extract_regex(pa.array(text), _DAY_AND_CLOCK)
    days, clocks = (from_arrow(pc.struct_field(parts, name)).array for name in ("day", "clock"))
    codes, days = pd.factorize(days)
    days = pd.Series(days).str.replace(_WEEKDAY, "", regex=True)
    days = days.str.replace(r"([0-9])(st|nd|rd|th)\b", r"\1 ", regex=True)
    days = days.str.replace(r"\bof\b|[-/.,\s]", " ", regex=True)
    days = days.str.replace(r"(?i)\bsept\b", "sep", regex=True).str.split().str.join(" ")

    def in_rows(dates: pd.Series) -> pd.Series:
        return dates.take(codes).set_axis(text.index)

    if (months := in_rows(_first_fit(days, _MONTHS)))[filled].notna().all():
        return Dates(months, "month")
    orders = [order] if order else list(_ORDERS)
    readings = [in_rows(_first_fit(days, [*_DAYS, _ORDERS[name]])) for name in orders]
    whole = [dates for dates in readings if dates[filled].notna().all()]
    if not whole:
        unread = min((filled & dates.isna() for dates in readings), key=np.sum)
        raise BadCell(unread, f"which is not a date like the others. If it is one, set {_PATTERN}")
    _refuse(
        filled & (whole[0] != whole[-1]),
        "which could have the day or the month first. "
        "Set `time_format: day_first` or `time_format: month_first`",
    )
    dates = whole[0] + _since_midnight(clocks)
    _refuse(filled & dates.isna(), f"whose time of day is not clear. Set {_PATTERN}")
    return Dates(dates)


def _since_midnight(clocks: pd.api.extensions.ExtensionArray) -> np.ndarray:
    """In UTC, so it can be negative. The zone's name after an offset, as in mail, is ignored."""
    codes, distinct = pd.factorize(clocks)
    distinct = pd.Series(distinct).str.replace(r"([0-9]{4}) \(.*\)$", r"\1", regex=True)
    # dateutil would give GMT+1 POSIX's meaning, which is the opposite of everyone else's.
    distinct = distinct.str.replace(r"[A-Za-z]{3,4}\s*([-+][0-9])", r"\1", regex=True)
    # A zone's name can stand for several.
    is_clear = ~distinct.str.lower().str.contains(r"[a-z]{3}") | distinct.str.contains("UTC|GMT")
    moments = _first_fit("2000-01-01 " + distinct[is_clear], ["ISO8601", "mixed"])
    moments = moments.reindex(distinct.index)
    return (moments - pd.Timestamp(2000, 1, 1)).to_numpy()[codes]


def _first_fit(text: pd.Series, patterns: list[str]) -> pd.Series:
    dates = pd.Series(pd.NaT, text.index, _TYPE)
    for pattern in patterns:
        dates = dates.fillna(_parsed(text[dates.isna()], pattern))
    return dates


def _parsed(text: pd.Series, pattern: str) -> pd.Series:
    codes, distinct = pd.factorize(text)
    distinct = pd.Series(distinct).str.strip()
    # pandas reads "now" and "today" whatever the pattern.
    dates = pd.to_datetime(
        distinct.where(distinct.str.contains(r"[0-9]")), format=pattern, errors="coerce", utc=True
    )
    return _in_utc(dates).take(codes).set_axis(text.index)


def _in_utc(dates: pd.Series) -> pd.Series:
    return pd.to_datetime(dates, utc=True).dt.tz_localize(None).astype(_TYPE)


def _precision(pattern: str) -> str:
    if any(part in pattern for part in ("%d", "%j", "%w", "%u", "%x", "%c")):
        return "instant"
    return "month" if any(part in pattern for part in ("%m", "%b", "%B")) else "year"


def _refuse(where: pd.Series, problem: str) -> None:
    if where.any():
        raise BadCell(where, problem)
