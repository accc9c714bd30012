"""Cells as text, ids or numbers, whatever type their file gave them."""

import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from simulation import limits

TEXT = pd.StringDtype("pyarrow", np.nan)
"""pandas' `str`, always backed by Arrow."""

_CONTAINERS = (list, set, dict, np.ndarray)
_PLACEHOLDERS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", r"\N"]
_TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "x"), "1") | dict.fromkeys(
    ("false", "no", "n", "f"), "0"
)
_MINUS, _GROUPING = "\N{MINUS SIGN}", " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}"


class BadCell(Exception):
    def __init__(self, where: pd.Series, problem: str) -> None:
        """`where` is true in the rows at fault, and `problem` follows the first one's value."""
        self.row, self.problem = where.idxmax(), problem


def without_blank_rows(frame: pd.DataFrame) -> pd.DataFrame:
    blank = frame.index
    for column in frame:
        blank = blank[as_text(frame[column].loc[blank]).str.strip() == ""]
    return frame.drop(blank) if len(blank) else frame


def tidied(column: pd.Series) -> pd.Series:
    """Numbers and times as they are; anything else as text, without spaces around it."""
    if column.dtype == object and types.infer_dtype(column) != "string":
        if (several := column.map(lambda cell: isinstance(cell, _CONTAINERS))).any():
            raise BadCell(
                several, "which is several values. Join them as text, or give each a column"
            )
        column = column.where(column.ne(""), None)
        if types.infer_dtype(column) in ("floating", "mixed-integer-float"):
            column = column.astype(float)
    if column.dtype.kind in "iufM":
        return column
    text = no_longer_than(as_text(column), limits.CELL_LENGTH).str.strip()
    # macOS writes an accent apart from its letter, and pasted names bring other spaces.
    if (accented := ~_is_ascii(text)).any():
        distinct = pd.Index(text[accented].unique())
        composed = distinct.str.normalize("NFC").str.replace("\N{NO-BREAK SPACE}", " ")
        if not composed.equals(distinct):
            text[accented] = composed.take(distinct.get_indexer(text[accented])).array
    return text


def no_longer_than(text: pd.Series, most: int) -> pd.Series:
    # Bytes are quicker to count than characters, and never fewer.
    is_short = (pc.max(pc.binary_length(pa.array(text))).as_py() or 0) <= most
    if not is_short and (long := text.str.len() > most).any():
        raise BadCell(
            long,
            f"which goes on for {len(text[long].iloc[0]):,} characters; the limit is {most:,}",
        )
    return text


def is_filled(column: pd.Series) -> pd.Series:
    return column != "" if column.dtype == TEXT else column.notna()


def from_arrow(text: pa.Array | pa.ChunkedArray) -> pd.Series:
    return pd.Series(TEXT.__from_arrow__(text.cast(pa.large_string())))


def as_text(column: pd.Series) -> pd.Series:
    """A spreadsheet's 7.0 is "7", and an empty cell is ""."""
    if column.dtype.kind in "iu":
        column = from_arrow(pa.array(column, from_pandas=True)).set_axis(column.index)
    elif column.dtype == object and types.infer_dtype(column) != "string":
        column = column.map(_spelled, na_action="ignore")  # factorizing would mix up 1 and True
    elif not types.is_string_dtype(column.dtype):
        codes, distinct = pd.factorize(column)
        values = distinct.to_numpy() if column.dtype.kind == "f" else distinct  # keeps a float32
        spellings = pd.array([*map(_spelled, values), ""], dtype=TEXT)
        column = pd.Series(spellings.take(codes), column.index)
    return column.astype(TEXT).fillna("")


def _spelled(value: Any) -> str:
    if isinstance(value, float | np.floating) and value.is_integer():
        is_exact = abs(np.spacing(value)) <= 1  # or its neighbours were rounded to it
        return str(int(value)) if is_exact else f"{value:.16E}"
    if isinstance(value, Decimal):  # a database pads it with zeros
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _is_ascii(text: pd.Series) -> pd.Series:
    return pd.Series(np.array(pc.string_is_ascii(pa.array(text))), text.index)


def without_placeholders(text: pd.Series) -> pd.Series:
    """Among numbers and times, unlike ids, R's NA and its like can only mean an empty cell."""
    found = text.isin(_PLACEHOLDERS)
    return text.mask(found, "") if found.any() else text


def as_numbers(column: pd.Series, decimal: str | None, has_semicolons: bool) -> pd.Series:
    """NaN where a cell is empty."""
    if column.dtype.kind in "iuf":
        numbers = column.astype(float)
    else:
        numbers = _parsed(without_placeholders(as_text(column)), decimal, has_semicolons)
    if (infinite := np.isinf(numbers)).any():
        raise BadCell(infinite, "which is not a finite number")
    return numbers


def as_signs(text: pd.Series) -> pd.Series:
    """Of numbers with any decimal mark, or of yes and no: 1, 0 or -1; NaN where a cell is empty."""
    codes, distinct = pd.factorize(text)
    values = without_placeholders(pd.Series(distinct, dtype=TEXT)).str.lower()
    values = values.replace(_TRUTHS).astype(TEXT)
    if (unread := (values != "") & ~is_number(values)).any():
        raise BadCell(unread.take(codes).set_axis(text.index), "which is not a number")
    signs = np.where(values.str.match(f"[-{_MINUS}]"), -1.0, 1.0) * values.str.match("[^e]*[1-9]")
    return signs.where(values != "").take(codes).set_axis(text.index)


def is_number(text: pd.Series, mark: str | None = None) -> pd.Series:
    """Whether each cell is a number with this decimal mark, or with either."""
    if mark is None:
        return is_number(text, ".") | is_number(text, ",")
    other = "," if mark == "." else "."
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{other}{_GROUPING}][0-9]{{3}})+)"
    return text.str.fullmatch(
        rf"[-+{_MINUS}]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    )


def _parsed(text: pd.Series, decimal: str | None, has_semicolons: bool) -> pd.Series:
    empty = text == ""
    if (empty | text.str.isdigit() & _is_ascii(text)).all():
        return _floats(text)
    unread = {mark: ~(empty | is_number(text, mark)) for mark in decimal or ".,"}
    marks = [mark for mark in unread if not unread[mark].any()]
    if not marks:
        raise BadCell(min(unread.values(), key=np.sum), "which is not a number")
    # In a file of commas, nobody would take 1.234 for a thousand.
    doubtful = text.str.contains("[.,]" if has_semicolons else ",")
    if len(marks) == 2 and doubtful.any():
        raise BadCell(doubtful, "which could be two numbers. Set `decimal: '.'` or `decimal: ','`")
    plain = text.str.replace(_MINUS, "-").str.replace(rf"[^-+0-9eE{marks[0]}]", "", regex=True)
    return _floats(plain.str.replace(",", "."))


def _floats(text: pd.Series) -> pd.Series:
    numbers = pa.array(text.where(text != "")).cast(pa.float64())
    return pd.Series(numbers.to_numpy(zero_copy_only=False), text.index)
