"""Numbers and names, as parts of sentences."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metrics.catalog import BUILT_IN
from simulation.loop.schema import PEOPLE, Schema

MINUS = "\N{MINUS SIGN}"
_ROUGH = {"delta_gap": 1, "accepted": 1, "mae": 2, "mae_listed": 2}


def in_a_sentence(measure: str, schema: Schema = PEOPLE) -> str:
    label = schema[measure].label
    keeps_its_capital = label.startswith("Gini") or label[1:2].isupper()
    return label if keeps_its_capital else label[0].lower() + label[1:]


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


def percent(share: float) -> str:
    return f"{share:.1%}"


def span(texts: Iterable[str]) -> str:
    """Of the least and the greatest, as they are written."""
    return " to ".join(dict.fromkeys(texts))


def range_of(values: pd.Series, measure: str = "", signed: bool = False) -> str:
    least, most = (number(value, measure, signed) for value in (values.min(), values.max()))
    return least if least == most else f"between {least} and {most}"


def percent_range(shares: pd.Series) -> str:
    return span(map(percent, (shares.min(), shares.max())))


def extremes(values: pd.Series, measure: str) -> str:
    """Of values by name, such as `between 0.1 (gcn) and 0.3 (bpr)`."""
    least, most = (number(value, measure) for value in (values.min(), values.max()))
    return (
        least
        if least == most
        else (f"between {least} ({values.idxmin()}) and {most} ({values.idxmax()})")
    )


def listed(parts: Iterable[object], most: int = 12) -> str:
    names = list(map(str, parts))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"
