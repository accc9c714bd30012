"""Every filled cell of a table whose columns have no fixed meaning: lists, or a matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from models import Bools, Ints
from simulation.data.tables import files
from simulation.data.tables.cells import TEXT, BadCell, as_text, from_arrow, tidied
from simulation.data.tables.delimited import ragged_rows
from simulation.data.tables.layout import Layout
from simulation.data.tables.reader import frame_of
from simulation.data.tables.workbooks import sheets_of
from simulation.errors import InputError

_CELLS_AT_ONCE = 1_000_000
_SEQUENCES = (list, tuple, np.ndarray)


@dataclass(frozen=True)
class Grid:
    """Cells in reading order. Rows may differ in length, so nothing is rows times columns."""

    rows: Ints
    """From 1. A frame's own titles are row 0."""
    columns: Ints
    text: pd.Series

    def where(self, chosen: Bools) -> Self:
        text = self.text[chosen].reset_index(drop=True)
        return type(self)(self.rows[chosen], self.columns[chosen], text)

    def row(self, number: int) -> dict[int, str]:
        """Its cells, by column."""
        within = slice(*np.searchsorted(self.rows, [number, number + 1]))
        return dict(zip(self.columns[within].tolist(), self.text.iloc[within], strict=True))

    def column(self, position: int) -> pd.Series:
        """Its cells, by row."""
        own = self.columns == position
        return self.text[own].set_axis(self.rows[own])

    def first_row(self) -> int:
        """That has two cells or more, which a title has not."""
        return int(self.rows[np.argmax(np.diff(self.rows, append=-1) == 0)])


def whole_frame(data: Path | pd.DataFrame) -> pd.DataFrame | None:
    """The table itself, if it is of a kind that knows its titles and its index."""
    if isinstance(data, pd.DataFrame):
        return data
    if files.suffix_of(data) not in files.PARQUET_SUFFIXES:
        return None
    with files.opened(data) as content, pq.ParquetFile(content) as file:
        files.refuse_too_many_rows(file.metadata.num_rows * file.metadata.num_columns, "cells")
        return frame_of(file.read())


def read_grid(data: Path | pd.DataFrame, layout: Layout) -> Grid:
    if isinstance(data, pd.DataFrame):
        titles = [] if isinstance(data.columns, pd.RangeIndex) else list(data.columns)
        parts = [_of_rows([list(as_text(pd.Series(titles, dtype=object)))], 0), *_of_frame(data)]
    elif files.suffix_of(data) in files.WORKBOOK_SUFFIXES:
        sheets = sheets_of(data, layout.sheet)
        if len(sheets) > 1:
            raise InputError(f"has the sheets {list(sheets)}; choose one with `sheet`")
        parts = [part for sheet in sheets.values() for part in _of_frame(sheet.below(0))]
    else:
        parts = list(_of_text(data, layout))
    if not sum(len(part.rows) for part in parts):
        raise InputError("is empty")
    rows, columns = (
        np.concatenate(each) for each in zip(*((p.rows, p.columns) for p in parts), strict=True)
    )
    order = np.argsort(rows, kind="stable")
    text = pd.concat(part.text for part in parts).take(order).reset_index(drop=True)
    try:
        grid = Grid(rows[order], columns[order], tidied(text))
    except BadCell as bad:
        raise InputError(f"has a cell in row {rows[order][bad.row]} {bad.problem}") from None
    return grid.where((grid.text != "").to_numpy())


def _of_text(path: Path, layout: Layout) -> Iterator[Grid]:
    rows: list[list[str]] = []
    first, held, in_all = 1, 0, 0
    for row in ragged_rows(path, layout):
        rows.append(row)
        if (held := held + len(row) + 1) > _CELLS_AT_ONCE:
            files.refuse_too_many_rows(in_all := in_all + held, "cells")
            yield _of_rows(rows, first)
            first, rows, held = first + len(rows), [], 0
    yield _of_rows(rows, first)


def _of_rows(rows: list[list[str]], first: int) -> Grid:
    lists = pa.array(rows, pa.large_list(pa.large_string()))
    owners = np.array(pc.list_parent_indices(lists))
    columns = np.arange(len(owners)) - np.array(lists.offsets)[owners]
    return Grid(owners + first, columns, from_arrow(lists.flatten()))


def _of_frame(frame: pd.DataFrame) -> Iterator[Grid]:
    files.refuse_too_many_rows(frame.size, "cells")
    for position in range(frame.shape[1]):
        column = frame.iloc[:, position].set_axis(range(1, len(frame) + 1))
        if column.dtype == object and column.map(_is_sequence).any():
            column = column.explode()
        rows = column.index.to_numpy()
        text = as_text(column.reset_index(drop=True)).astype(TEXT)
        yield Grid(rows, np.full(len(rows), position), text)


def _is_sequence(cell: Any) -> bool:
    return isinstance(cell, _SEQUENCES)
