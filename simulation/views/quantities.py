"""Values, differences and their ranges, as parts of sentences."""

import math
from collections.abc import Iterable

import pandas as pd

from metrics.catalog import BUILT_IN

MINUS = "\N{MINUS SIGN}"
_SHARES = {
    *("mr", "hr", "hr_random", "mv", "mv_error", "mv_minority_users", "mv_majority_users"),
    *("same_group", "exposure", "coverage", "kept", "recall", "hits", "hits_eligible", "hits_gap"),
    *("offered_minority", "accepted_minority", "offered_across", "offered_strangers"),
    *("pagerank_top", "pagerank_share", "reciprocity", "mv_degree"),
}
_PERCENT = dict.fromkeys(_SHARES, 100) | {"delta_gap": 1}
"""What to multiply by."""
_COUNTS = {
    "group_count",
    "nodes",
    "edges",
    "users",
    "items",
    "ratings",
    "lists",
    "short_lists",
    "cold_users",
}


def decimals(measure: str, value: float = 1) -> int:
    """A user's own measure may be on any scale, so it keeps two digits however small it is."""
    if measure and measure not in BUILT_IN and 0 < abs(value) < 0.01:
        return min(1 - math.floor(math.log10(abs(value))), 12)
    if measure in _COUNTS or (measure in BUILT_IN and BUILT_IN[measure].is_count):
        return int(abs(value) < 10 and value != round(value))
    return 1 if measure == "delta_gap" else 2 if measure in ("mae", "mae_listed") else 3


def number(value: float, measure: str = "", signed: bool = False) -> str:
    """As the tables hold it."""
    return _written(value, decimals(measure, value), signed) if pd.notna(value) else "undefined"


def amount(value: float, measure: str) -> str:
    """As a sentence gives it: a share in percent."""
    if measure not in _PERCENT or pd.isna(value):
        return number(value, measure)
    return f"{_in_percent(value, measure, measure == 'delta_gap')}%"


def difference(size: float, measure: str, signed: bool = True) -> str:
    """Of two amounts."""
    if measure not in _PERCENT:
        return number(size, measure, signed)
    return f"{_in_percent(size, measure, signed)} points"


def interval(low: float, high: float, measure: str) -> str:
    """Of a difference."""
    least, most = difference(low, measure), difference(high, measure)
    return most if least == most else f"{least.removesuffix(' points')} to {most}"


def percent(share: float) -> str:
    return f"{_written(100 * share, 1, signed=False)}%"


def is_in_percent(measure: str) -> bool:
    return measure in _SHARES


def span(texts: Iterable[str]) -> str:
    """Of the least and the greatest, as they are written."""
    return " to ".join(dict.fromkeys(texts))


def range_of(values: pd.Series, measure: str) -> str:
    return span(amount(value, measure) for value in (values.min(), values.max()))


def extremes(values: pd.Series, measure: str) -> str:
    """Of values by name, such as `between 0.1 (gcn) and 0.3 (bpr)`."""
    least, most = (amount(value, measure) for value in (values.min(), values.max()))
    if least == most:
        return least
    return f"between {least} ({values.idxmin()}) and {most} ({values.idxmax()})"


def _in_percent(value: float, measure: str, signed: bool) -> str:
    return _written(value * _PERCENT[measure], 2 if measure == "recall" else 1, signed)


def _written(value: float, places: int, signed: bool) -> str:
    rounded = round(float(value), places)
    sign = MINUS if rounded < 0 else "+" if signed and rounded else ""
    return f"{sign}{abs(rounded):,.{places}f}"
