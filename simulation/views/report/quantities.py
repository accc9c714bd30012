"""Values and their ranges, as parts of sentences."""

import math
from collections.abc import Iterable

import pandas as pd

from metrics.catalog import BUILT_IN

MINUS = "\N{MINUS SIGN}"
_ROUGH = {"delta_gap": 1, "accepted": 1, "mae": 2, "mae_listed": 2}


def decimals(measure: str, value: float = 1) -> int:
    """A user's own measure may be on any scale, so it keeps two digits however small it is."""
    if measure and measure not in BUILT_IN and 0 < abs(value) < 0.01:
        return min(1 - math.floor(math.log10(abs(value))), 12)
    return _ROUGH.get(measure, 3)


def number(value: float, measure: str = "", signed: bool = False) -> str:
    if pd.isna(value):
        return "undefined"
    rounded = round(float(value), places := decimals(measure, value))
    sign = MINUS if rounded < 0 else "+" if signed and rounded else ""
    return f"{sign}{abs(rounded):,.{places}f}"


def difference(size: float, measure: str) -> str:
    if measure in ("mv", "hr", "delta_gap"):  # which the findings give in percent
        return f"{size if measure == 'delta_gap' else 100 * size:.1f} percentage points"
    return number(size, measure)


def span(texts: Iterable[str]) -> str:
    """Of the least and the greatest, as they are written."""
    return " to ".join(dict.fromkeys(texts))


def range_of(values: pd.Series, measure: str = "", signed: bool = False) -> str:
    least, most = (number(value, measure, signed) for value in (values.min(), values.max()))
    return least if least == most else f"between {least} and {most}"


def percent_range(shares: pd.Series) -> str:
    return span(f"{share:.1%}" for share in (shares.min(), shares.max()))


def extremes(values: pd.Series, measure: str) -> str:
    """Of values by name, such as `between 0.1 (gcn) and 0.3 (bpr)`."""
    least, most = (number(value, measure) for value in (values.min(), values.max()))
    if least == most:
        return least
    return f"between {least} ({values.idxmin()}) and {most} ({values.idxmax()})"
