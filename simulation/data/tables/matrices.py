"""A matrix that was saved as a table, and whom the rows of any matrix stand for."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from simulation.data.tables.cells import (
    TEXT,
    BadCell,
    as_signs,
    as_text,
    is_number,
    without_placeholders,
)
from simulation.data.tables.graph_parts import GraphParts
from simulation.data.tables.grid import Grid, read_grid, whole_frame
from simulation.data.tables.ids import NOBODY, plain_numbers, positions
from simulation.data.tables.layout import Layout
from simulation.errors import InputError

_NOTES = {
    "from_0": "Its first row is the person whose id is 0",
    "from_1": "Its first row is the person whose id is 1",
    "people": "Its rows are in the order of the people table",
}


def ids_of_rows(
    count: int, people: pd.Series | None, chosen: str | None, usual: str | None
) -> tuple[pd.Series, str]:
    """The ids of nodes that are only numbered, and a note of how they were found.

    `chosen` is the setting `row_ids`, and `usual` what the format goes by. Without the first, the
    readings that fit `people` must agree.
    """
    readings = {f"from_{n}": as_text(pd.Series(np.arange(count) + n)) for n in (0, 1)}
    if people is None:
        chosen = chosen if chosen in readings else "from_0"
        return readings[chosen], _NOTES[chosen]
    fitting = {n: ids for n, ids in readings.items() if NOBODY not in positions(people, ids)}
    if len(people) == count:
        readings["people"] = fitting["people"] = people.reset_index(drop=True)
    distinct = {tuple(positions(people, ids)) for ids in fitting.values()} if not chosen else ()
    chosen = chosen or (usual if usual in fitting and len(people) == count else None)
    chosen = chosen or (next(iter(fitting)) if len(distinct) == 1 else None)
    if chosen in readings:
        return readings[chosen], _NOTES[chosen]
    in_order = (
        "`row_ids: people` if its rows are in the order of the people table"
        if len(people) == count
        else f"list just its {count:,} people in the order of its rows, and not {len(people):,}"
    )
    raise InputError(
        f"does not say whom its {count:,} rows stand for. If people's ids are row numbers, set "
        f"`row_ids: from_0` or `row_ids: from_1`; or {in_order}"
    )


def read_matrix_table(
    data: Path | pd.DataFrame, layout: Layout, people: pd.Series | None
) -> GraphParts:
    """With labels above its columns, before its rows, both or neither."""
    if (frame := whole_frame(data)) is not None:
        has_labels = not frame.index.equals(pd.RangeIndex(len(frame)))
        data = frame.reset_index(allow_duplicates=True) if has_labels else frame
    grid = read_grid(data, layout)
    grid = grid.where(grid.rows >= _top_row(grid))
    above, before, body = _labels_and_body(grid, people)
    ids, column_rows = _ids(above, before)
    size = int(max(body.rows.max(initial=0), body.columns.max(initial=0))) + 1
    try:
        signs = as_signs(body.text).to_numpy()
    except BadCell as bad:
        row, column = body.rows[bad.row] + 1, body.columns[bad.row] + 1
        raise InputError(
            f"has {body.text[bad.row][:60]!r} in row {row} and column {column} of its matrix, "
            f"{bad.problem}. Ids come first, and there can be no totals or other columns"
        ) from None
    linked = np.nan_to_num(signs) != 0
    columns = body.columns if column_rows is None else column_rows[body.columns]
    graph = GraphParts(
        pd.DataFrame(index=range(size if ids is None else len(ids))),
        None if ids is None else list(ids),
        pd.DataFrame({"weight": body.text[linked].array}),
        np.column_stack([body.rows, columns])[linked],
    )
    is_numbered = ids is not None and _are_row_numbers(ids, people, layout.row_ids)
    return replace(graph, ids=None) if is_numbered else graph


def _top_row(grid: Grid) -> int:
    """Under any title, which is a lone cell of words."""
    first = int(grid.rows[0])
    return first if is_number(grid.text[:1]).all() else grid.first_row()


def _labels_and_body(
    grid: Grid, people: pd.Series | None
) -> tuple[pd.Series | None, pd.Series | None, Grid]:
    """The body's rows and columns count from 0."""
    top, left = int(grid.rows[0]), int(grid.columns.min())
    rows, columns = np.unique(grid.rows, return_inverse=True)[1], grid.columns - left
    height, width = rows[-1] + 1, columns.max() + 1
    above, before = grid.text[rows == 0], grid.text[(columns == 0) & (rows > 0)]
    corner = grid.row(top).get(left, "")
    if height == width and len(above) == width - 1 and corner and _distinct(above, before):
        has_above, has_before = True, True  # R's header has no cell over the rows' labels
    elif height == width:
        above = grid.text[(rows == 0) & (columns > 0)]
        could_be = len(above) == width - 1 and _distinct(above, before)
        has_above = has_before = could_be and _are_labels(corner, before, people)
    else:
        before = grid.text[columns == 0]
        has_above = height == width + 1 and len(above) == width and _distinct(above)
        has_before = width == height + 1 and len(before) == height and _distinct(before)
    size = height - has_above
    if size != width - has_before or (has_before and len(before) != size):
        raise InputError(
            f"has {height:,} filled rows and {width:,} columns, but `layout: matrix` needs a row "
            "and a column for each person, with a label of its own on all of them or on none. "
            "Write 0 where there is no link"
        )
    body = Grid(rows - has_above, columns - has_before, grid.text)
    body = body.where((body.rows >= 0) & (body.columns >= 0))
    return above if has_above else None, before if has_before else None, body


def _are_labels(corner: str, before: pd.Series, people: pd.Series | None) -> bool:
    """Of a square's first row and column, which could also be its first person's weights."""
    cell = pd.Series([corner], dtype=TEXT)
    is_value = bool(corner) and (is_number(cell) | (without_placeholders(cell) == "")).all()
    if people is None:
        return not is_value
    are_people = NOBODY not in positions(before, people)
    has_a_row_each = len(people) == len(before) + 1
    if is_value:
        return are_people and len(before) > 2 and (not has_a_row_each or len(people) > 4)
    return bool(corner) or are_people or not has_a_row_each


def _distinct(*labels: pd.Series) -> bool:
    return all(each.is_unique for each in labels)


def _ids(
    above: pd.Series | None, before: pd.Series | None
) -> tuple[pd.Series | None, np.ndarray | None]:
    """The rows' ids, if there are labels; and each column's row, if their orders may differ."""
    if above is not None and list(above) == [f"V{n + 1}" for n in range(len(above))]:
        above = None  # R's names for columns that have none
    if above is None or before is None:
        return (above if before is None else before), None
    rows = positions(above, before)
    if NOBODY in rows:  # R puts an X before a name that starts with a digit
        rows = positions(above.map(lambda x: re.sub(r"^X(?=\d)", "", x)).astype(TEXT), before)
    if (rows == NOBODY).all() and _counts_from(before) is not None:
        return above, None  # rows that were only numbered
    if NOBODY in rows:
        raise InputError(
            f"has a column {above.iloc[rows.argmin()]!r} but no such row. With `layout: matrix`, "
            "rows and columns are the same people"
        )
    return before, rows


def _are_row_numbers(labels: pd.Series, people: pd.Series | None, row_ids: str | None) -> bool:
    """pandas and R number the rows that have no labels, from 0 and from 1."""
    if (start := _counts_from(labels)) is None or people is None:
        return False
    known = positions(labels, people) != NOBODY
    if row_ids is not None or not known.any():
        return True
    if known.all() or NOBODY not in positions(people, labels):
        return False
    if _counts_from(people) == 1 - start and len(people) == len(labels):
        return True
    raise InputError(
        f"has labels from {start} that fit only some people. If they are ids, set `row_ids: "
        f"from_{start}`; if they only number the rows, set `row_ids` to say whom those stand for"
    )


def _counts_from(labels: pd.Series) -> int | None:
    counting = {n: list(map(str, range(n, len(labels) + n))) for n in (0, 1)}
    return next((n for n in counting if counting[n] == list(plain_numbers(labels))), None)
