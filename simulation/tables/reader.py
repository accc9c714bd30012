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
from simulation.tables.cells import without_blank_rows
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
    if header.likeness(names):
        return header.named_in(names)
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
        # pandas keeps an index of 0, 1, 2... as a note, and not as a column.
        notes = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        if any(isinstance(index, dict) and index["name"] for index in notes):
            return _from_frame(file.read().to_pandas(), header)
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
    heads = {title: sheet[:HEAD_ROWS].to_numpy().tolist() for title, sheet in cells.items()}
    likeness = {title: list(map(header.likeness, rows)) for title, rows in heads.items() if rows}
    best = max(map(max, likeness.values()), default=0)
    if not (best or (header.by_position and likeness)):
        raise header.missing(row for rows in heads.values() for row in rows)
    title, *others = (title for title, rows in likeness.items() if best in rows)
    if others:
        raise InputError(
            f"has this table on the sheets {[title, *others]}; choose one with `sheet`"
        )
    above = likeness[title].index(best) + 1 if best else 0
    names = heads[title][above - 1] if best else []
    positions = header.named_in(names) if best else header.positions(cells[title].shape[1])
    sheet = without_blank_rows(cells[title][above:].rename(index=lambda row: row + 1))
    return pd.DataFrame({key: sheet[at] for key, at in positions.items()}), list(map(str, names))
