"""Excel's and OpenDocument's workbooks."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook

from models.groups import folded
from simulation.data.tables.cells import without_blank_rows
from simulation.data.tables.files import opened, suffix_of
from simulation.data.tables.header import HEAD_ROWS, Cells, Header
from simulation.errors import InputError, suggestion

_ROUNDED_FROM = 1e15
"""A spreadsheet keeps 15 digits of a number."""


@dataclass(frozen=True)
class Sheet:
    rows: list[list[Any]]
    merged: list[tuple[tuple[int, int], tuple[int, int]]]
    """The first and last cell of each range."""

    def below(self, above: int) -> pd.DataFrame:
        """The rows under the first few, by their numbers. A merged cell fills all of its rows."""
        for (top, left), (bottom, _) in self.merged:
            if above <= top < len(self.rows) and left < len(self.rows[top]):
                for row in self.rows[top : bottom + 1]:
                    row[left] = self.rows[top][left]
        rows = [[_marked_if_rounded(cell) for cell in row] for row in self.rows[above:]]
        numbers = range(above + 1, len(self.rows) + 1)
        return pd.DataFrame(rows, numbers, range(len(self.rows[0])), dtype=object)


def read_workbook(path: Path, header: Header, chosen: str | None) -> Cells:
    sheets = sheets_of(path, chosen)
    heads = {title: sheet.rows[:HEAD_ROWS] for title, sheet in sheets.items()}
    likeness = {title: list(map(header.likeness, rows)) for title, rows in heads.items()}
    best = max(map(max, likeness.values()), default=0)
    if not (best or (header.by_position and likeness)):
        raise header.missing(row for rows in heads.values() for row in rows)
    title, *others = (title for title, rows in likeness.items() if best in rows)
    if others:
        raise InputError(
            f"has this table on the sheets {[title, *others]}; choose one with `sheet`"
        )
    above = likeness[title].index(best) + 1 if best else 0
    cells = without_blank_rows(sheets[title].below(above))
    names = list(map(str, heads[title][above - 1])) if best else None
    positions = header.named_in(names) if names else header.positions(cells.shape[1])
    frame = pd.DataFrame({key: cells[at] for key, at in positions.items()})
    return Cells(frame, names, cells.shape[1], positions)


def sheets_of(path: Path, chosen: str | None) -> dict[str, Sheet]:
    """Those that hold anything, or just the chosen one."""
    with opened(path) as file:
        content = file.read()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = [t for t in workbook.sheet_names if chosen is None or folded(t) == folded(chosen)]
    if not titles:
        hint = suggestion(chosen, workbook.sheet_names, dotted=False)
        raise InputError(f"has no sheet {chosen!r}; {hint}")
    if is_open_document := suffix_of(path) == ".ods":
        _refuse_merged_rows(content)
    sheets = {}
    for title in titles:
        sheet = workbook.get_sheet_by_name(title, load_merged_cells=not is_open_document)
        if rows := sheet.to_python(skip_empty_area=False):
            sheets[title] = Sheet(rows, [] if is_open_document else sheet.merged_cell_ranges)
    return sheets


def _marked_if_rounded(cell: Any) -> Any:
    """In the form that still reads as a number, but is refused as an id."""
    return f"{cell:.16E}" if isinstance(cell, int | float) and abs(cell) >= _ROUNDED_FROM else cell


def _refuse_merged_rows(open_document: bytes) -> None:
    """calamine cannot tell which cells of such a file are merged, and gives them as empty."""
    with zipfile.ZipFile(io.BytesIO(open_document)) as archive:
        if re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
            raise InputError("has cells that are merged across rows. Save it as .xlsx")
