"""CSV files in which text stays text, in a spreadsheet and when read back."""

from collections.abc import Iterable
from io import StringIO
from pathlib import Path

import pandas as pd

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
_LIKE_A_FORMULA = r"'*[=+\-@\t\r]"


def text_columns(table: pd.DataFrame) -> list[str]:
    return [name for name, column in table.items() if _is_text(column)]


def write_csv(table: pd.DataFrame, path: Path | StringIO) -> None:
    safe = table.assign(**{name: _guarded(table[name]) for name in text_columns(table)})
    header = list(_guarded(table.columns.to_series()))
    safe.to_csv(path, index=False, lineterminator="\n", header=header)


def read_csv(source: Path | str, text: Iterable[str]) -> pd.DataFrame:
    """From a file or from its content. An arm called `NA` or `007` keeps its name."""
    head, whole = (source if isinstance(source, Path) else StringIO(source) for _ in range(2))
    names = _restored(pd.read_csv(head, nrows=0).columns.to_series())
    text = [name for name in text if name in names.array]
    table = pd.read_csv(
        whole,
        header=0,
        names=list(names),
        dtype=dict.fromkeys(text, str),
        keep_default_na=False,
        na_values=[""],
    )
    return table.assign(**{name: _restored(table[name]) for name in text})


def _is_text(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) == "string"


def _guarded(text: pd.Series) -> pd.Series:
    is_number = text.str.fullmatch(r"-[0-9]+(\.[0-9]+)?", na=False)
    return text.mask(text.str.match(_LIKE_A_FORMULA, na=False) & ~is_number, "'" + text)


def _restored(text: pd.Series) -> pd.Series:
    return text.mask(text.str.match(f"'{_LIKE_A_FORMULA}", na=False), text.str[1:])
