"""The one reader of every table."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from simulation.data.tables import files
from simulation.data.tables.delimited import read_delimited
from simulation.data.tables.header import Cells, Columns, Header
from simulation.data.tables.layout import Layout
from simulation.data.tables.source import Source
from simulation.data.tables.table import Table
from simulation.data.tables.workbooks import read_workbook
from simulation.errors import InputError


def read_table(source: Source, key: str, wanted: Columns, shared: Layout) -> Table:
    """`key` is the setting that names the table, and `shared` the layout of all tables."""
    if source.is_graph:
        raise InputError("should be a table; only `edges` can be a graph or a matrix", key)
    return table_of(source.parts[0], source.name(key), key, wanted, source.layout_under(shared))


def table_of(
    data: Path | pd.DataFrame, name: str, key: str, wanted: Columns, layout: Layout
) -> Table:
    def cells(wanted: Columns) -> Cells:
        with blaming(name, key):
            return _cells(data, Header(wanted, layout), layout)

    return Table(cells(wanted), name, key, layout, lambda: cells(replace(wanted, others=True)))


@contextmanager
def blaming(name: str, key: str) -> Iterator[None]:
    """Name the table in whatever goes wrong while reading it."""
    of_unpacking = OSError, EOFError, zlib.error, zipfile.BadZipFile
    damaged = *of_unpacking, CalamineError, pa.ArrowException, pd.errors.ParserError
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} {error.problem}", key) from None
    except damaged as error:
        raise InputError(f"{name} is damaged, or not what its name says: {error}", key) from None


def frame_of(table: pa.Table) -> pd.DataFrame:
    """NumPy's types would round long whole numbers in a column that has gaps."""
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return table.to_pandas(types_mapper=whole.get, date_as_object=False)


def with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Those levels of it that have a name."""
    levels = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _cells(data: Path | pd.DataFrame, header: Header, layout: Layout) -> Cells:
    if isinstance(data, pd.DataFrame):
        cells = _from_frame(data, header)
    elif files.suffix_of(data) in files.PARQUET_SUFFIXES:
        cells = _from_parquet(data, header)
    elif files.suffix_of(data) in files.WORKBOOK_SUFFIXES:
        cells = read_workbook(data, header, layout.sheet)
    else:
        cells = read_delimited(data, header, layout)
    header.refuse_dropping(cells)
    return cells


def _positions(names: list[str], header: Header) -> dict[str | int, int]:
    if header.likeness(names):
        return header.named_in(names)
    if header.by_position:
        return header.positions(len(names))
    raise header.missing([names])


def _from_frame(frame: pd.DataFrame, header: Header) -> Cells:
    files.refuse_too_many_rows(len(frame))
    frame = with_index_as_columns(frame).set_axis(pd.RangeIndex(1, len(frame) + 1))
    names = list(map(str, frame.columns))
    positions = _positions(names, header)
    wanted = pd.DataFrame({key: frame.iloc[:, at] for key, at in positions.items()})
    return Cells(wanted, names if header.likeness(names) else None, len(names), positions)


def _from_parquet(path: Path, header: Header) -> Cells:
    with files.opened(path) as content, pq.ParquetFile(content) as file:
        files.refuse_too_many_rows(file.metadata.num_rows)
        names = file.schema_arrow.names
        # pandas keeps an index of 0, 1, 2... as a note, and not as a column.
        notes = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        if any(isinstance(index, dict) and index["name"] for index in notes):
            return _from_frame(frame_of(file.read()), header)
        positions = _positions(names, header)
        table = file.read(columns=list(dict.fromkeys(names[at] for at in positions.values())))
    frame = frame_of(pa.table({str(key): table[names[at]] for key, at in positions.items()}))
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).set_axis(list(positions), axis=1)
    return Cells(frame, names if header.likeness(names) else None, len(names), positions)
