"""A table that has been read, and its columns as ids, text, numbers or times."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any, Self

import pandas as pd

from models import Bools, Floats, Ints
from models.groups import folded
from simulation import limits
from simulation.data.tables import cells, times
from simulation.data.tables.header import Cells, is_row_numbers, no_column
from simulation.data.tables.ids import as_ids
from simulation.data.tables.layout import Layout
from simulation.errors import InputError


class Table:
    """Columns go by fairloop's names, and rows by their number in the file."""

    def __init__(
        self,
        read: Cells,
        name: str,
        key: str,
        layout: Layout,
        read_all: Callable[[], Cells] | None = None,
    ) -> None:
        """`read_all` reads the table again, with the columns that were not wanted."""
        self.name, self.key, self.layout = name, key, layout
        self.all_columns = [title for title in read.titles or () if title.strip()]
        self.notes: list[str] = []
        """For the log and the report: how it was read, where that is not plain."""
        self.vectors: dict[str, Floats] = {}
        """Columns with several numbers in each row."""
        self.one_way: Bools | None = None
        """Of a graph's edges, whether each is declared as directed. A subset keeps them all."""
        self._read, self._read_all = read._replace(frame=None), read_all and cache(read_all)
        self._frame, tidy = read.frame, {}
        for column in read.frame:
            if isinstance(column, str):
                with self.reading(column):
                    tidy[column] = cells.tidied(read.frame[column])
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
        other.layout = replace(self.layout, time_format=None)
        return other

    def written(self, column: str) -> Any:
        """What the file calls a column."""
        return (self.layout.columns or {}).get(column) or column

    def is_renamed(self, column: str) -> bool:
        return (self.layout.columns or {}).get(column) is not None

    def is_ignored(self, column: str) -> bool:
        return (self.layout.columns or {}).get(column, column) is None

    def has_header(self) -> bool:
        return self._read.titles is not None

    def shares_cells(self, column: str, *others: str) -> bool:
        """Whether the file's column also serves as one of some others."""
        at = self._read.positions
        return column in at and any(at.get(other) == at[column] for other in others)

    def other_titles(self) -> dict[int, str | int]:
        """By position, the columns that were not read; without a header, their positions."""
        titles: Sequence[str | int] = self._read.titles or range(self._read.width)
        ignored = [folded(name) for name in self.layout.columns or {} if self.is_ignored(name)]
        return {
            at: title
            for at, title in enumerate(titles)
            if self._read_all
            and at not in self._read.positions.values()
            and not is_row_numbers(title, at)
            and folded(title) not in ignored
        }

    def other_columns(self) -> dict[str | int, pd.Series]:
        """The text of the columns that were not read, by title. It reads the file once more."""
        if not (self._read_all and (titles := self.other_titles())):
            return {}
        frame = self._read_all().frame.loc[self._frame.index]
        return {title: cells.as_text(frame[at]).str.strip() for at, title in titles.items()}

    def row_number(self, label: Any) -> int:
        """In the file, where one of its rows may have become several."""
        return label if self._read.row_numbers is None else int(self._read.row_numbers[label])

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.name} {problem}", self.key)

    def lacks(self, column: str, advice: str = "") -> InputError:
        return self.error(f"{no_column(self.written(column), self.all_columns)} {advice}".strip())

    def text(self, column: str) -> pd.Series:
        """An empty cell is ""."""
        return cells.as_text(self._frame[column])

    def labels(self, column: str) -> pd.Series:
        """Text that names something, such as a group or a week."""
        with self.reading(column):
            return cells.no_longer_than(self.text(column), limits.NAME_LENGTH)

    def ids(self, column: str) -> pd.Series:
        with self.reading(column):
            return as_ids(self.labels(column))

    def numbers(self, column: str) -> pd.Series:
        with self.reading(column):
            return cells.as_numbers(
                self._frame[column], self.layout.decimal, self._read.has_semicolons
            )

    def dates(self, column: str) -> times.Dates:
        with self.reading(column):
            return times.as_dates(self._frame[column], self.layout.time_format, self.layout.decimal)

    @contextmanager
    def reading(self, column: str) -> Iterator[None]:
        """Turn a BadCell into an error that gives its row and its value."""
        try:
            yield
        except cells.BadCell as bad:
            value, row = self.text(column)[bad.row][:60], self.row_number(bad.row)
            raise self.error(f"has {value!r} as {column} in row {row}, {bad.problem}") from None
