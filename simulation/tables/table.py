"""A table that has been read, and its columns as ids, text, numbers or times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from typing import Self

import pandas as pd

from models.arrays import Ints
from simulation.errors import InputError
from simulation.tables import cells, times
from simulation.tables.header import no_column
from simulation.tables.layout import Layout


class Table:
    """Columns go by fairloop's names, and rows by their number in the file."""

    def __init__(
        self,
        frame: pd.DataFrame,
        name: str,
        key: str,
        layout: Layout,
        all_columns: Sequence[str],
        has_semicolons: bool = False,
    ) -> None:
        self.name, self.key, self.all_columns = name, key, [c for c in all_columns if c.strip()]
        self._layout, self._has_semicolons = layout, has_semicolons
        self._frame, tidy = frame, {}
        for column in frame:
            with self._reading(column):
                tidy[column] = cells.tidied(frame[column])
        self._frame = pd.DataFrame(tidy)

    def __len__(self) -> int:
        return len(self._frame)

    def __contains__(self, column: str) -> bool:
        return column in self._frame

    def subset(self, rows: Ints | slice) -> Self:
        """By position."""
        part = copy(self)
        part._frame = self._frame.iloc[rows]
        return part

    def without_time_format(self) -> Self:
        other = copy(self)
        other._layout = replace(self._layout, time_format=None)
        return other

    def written(self, column: str) -> str | int:
        """What the file calls a column."""
        return (self._layout.columns or {}).get(column) or column

    def is_renamed(self, column: str) -> bool:
        return (self._layout.columns or {}).get(column) is not None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.name} {problem}", self.key)

    def lacks(self, column: str, advice: str = "") -> InputError:
        return self.error(f"{no_column(self.written(column), self.all_columns)} {advice}".strip())

    def text(self, column: str) -> pd.Series:
        """An empty cell is ""."""
        return cells.as_text(self._frame[column])

    def ids(self, column: str) -> pd.Series:
        with self._reading(column):
            return cells.as_ids(self._frame[column])

    def numbers(self, column: str) -> pd.Series:
        with self._reading(column):
            return cells.as_numbers(self._frame[column], self._layout.decimal, self._has_semicolons)

    def dates(self, column: str) -> times.Dates:
        with self._reading(column):
            return times.as_dates(
                self._frame[column], self._layout.time_format, self._layout.decimal
            )

    @contextmanager
    def _reading(self, column: str) -> Iterator[None]:
        try:
            yield
        except cells.BadCell as bad:
            value = self.text(column)[bad.row][:60]
            raise self.error(f"has {value!r} as {column} in row {bad.row}, {bad.problem}") from None
