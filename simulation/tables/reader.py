"""The one reader of every table."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from simulation.errors import InputError, suggestion
from simulation.tables.delimited import read_delimited
from simulation.tables.header import HEAD_ROWS, Columns, Header, folded
from simulation.tables.layout import Layout
from simulation.tables.size import refuse_too_many_rows
from simulation.tables.source import Source, suffix_of
from simulation.tables.table import Table

_Read = tuple[pd.DataFrame, list[str]]
"""The wanted columns, indexed by row number; and the names of all columns."""


def read_table(source: Source, key: str, wanted: Columns, shared: Layout) -> Table:
    """`key` is the setting that names the table, and `shared` the layout of all tables."""
    if source.is_graph:
        raise InputError("should be a table; only `edges` can be a graph", key)
    return table_of(source.parts[0], source.name(key), key, wanted, source.layout(shared))


def table_of(
    data: Path | pd.DataFrame, name: str, key: str, wanted: Columns, layout: Layout
) -> Table:
    with blaming(name, key):
        header, semicolons = Header(wanted, layout), False
        if isinstance(data, pd.DataFrame):
            frame, names = _from_frame(data, header)
        elif suffix_of(data) in (".parquet", ".pq"):
            frame, names = _from_parquet(data, header)
        elif suffix_of(data) in (".xlsx", ".xlsm", ".xls", ".ods"):
            frame, names = _from_workbook(data, header, layout.sheet)
        else:
            frame, shape = read_delimited(data, header, layout)
            names, semicolons = shape.names or [], shape.delimiter == ";"
    return Table(frame, name, key, layout, names, semicolons)


@contextmanager
def blaming(name: str, key: str) -> Iterator[None]:
    """Name the table in whatever goes wrong while reading it."""
    damaged = (
        OSError,
        EOFError,
        zlib.error,
        CalamineError,
        pa.ArrowException,
        pd.errors.ParserError,
    )
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} {error.problem}", key) from None
    except damaged as error:
        raise InputError(f"{name} is damaged, or not what its name says: {error}", key) from None


def _positions(names: list[str], header: Header) -> dict[str, int]:
    if found := header.find([names]):
        return found[1]
    if header.by_position:
        return header.positions(len(names))
    raise header.missing([names])


def _from_frame(frame: pd.DataFrame, header: Header) -> _Read:
    refuse_too_many_rows(len(frame))
    if levels := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(levels)
    names = list(map(str, frame.columns))
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return pd.DataFrame(
        {k: frame.iloc[:, at] for k, at in _positions(names, header).items()}
    ), names


def _from_parquet(path: Path, header: Header) -> _Read:
    with pq.ParquetFile(path) as file:
        refuse_too_many_rows(file.metadata.num_rows)
        names = file.schema_arrow.names
        wanted = {key: names[at] for key, at in _positions(names, header).items()}
        table = file.read(columns=list(dict.fromkeys(wanted.values())))
    # NumPy's types would round long whole numbers in a column that has gaps.
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = pa.table({key: table[name] for key, name in wanted.items()}).to_pandas(
        types_mapper=whole.get, date_as_object=False
    )
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), names


def _from_workbook(path: Path, header: Header, chosen: str | None) -> _Read:
    with pd.ExcelFile(path, engine="calamine") as workbook:
        titles = [t for t in workbook.sheet_names if chosen is None or folded(t) == folded(chosen)]
        if not titles:
            hint = suggestion(chosen, workbook.sheet_names, dotted=False)
            raise InputError(f"has no sheet {chosen!r}; {hint}")
        cells = pd.read_excel(workbook, titles, header=None, dtype=object, na_filter=False)
    sheets = {title: sheet.to_numpy().tolist() for title, sheet in cells.items()}
    headers = {title: header.find(rows[:HEAD_ROWS]) for title, rows in sheets.items()}
    fitting = [title for title in sheets if headers[title]]
    if not fitting and header.by_position:
        fitting = [title for title, rows in sheets.items() if rows]
    if not fitting:
        raise header.missing(row for rows in sheets.values() for row in rows[:HEAD_ROWS])
    if len(fitting) > 1:
        raise InputError(f"has this table on the sheets {fitting}; choose one with `sheet`")
    rows = sheets[fitting[0]]
    line, positions = headers[fitting[0]] or (-1, header.positions(len(rows[0])))
    frame = pd.DataFrame(
        {key: [row[at] for row in rows[line + 1 :]] for key, at in positions.items()},
        pd.RangeIndex(line + 2, len(rows) + 1),
        dtype=object,
    )
    return frame, list(map(str, rows[line])) if line >= 0 else []
