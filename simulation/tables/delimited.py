"""Text files of separated values."""

import csv
import gzip
import re
from collections import deque
from itertools import islice, product
from pathlib import Path
from statistics import multimode
from typing import IO, NamedTuple

import pandas as pd

from simulation.errors import InputError
from simulation.tables.cells import without_blank_rows
from simulation.tables.header import HEAD_ROWS, Header
from simulation.tables.layout import Layout
from simulation.tables.size import refuse_too_many_rows

_DELIMITERS = ("\t", ";", ",", "|", "::", " ")
_COMMENT = re.compile(r"\s*([#%]+(\s|$)|$)")
_CHUNK_ROWS = 500_000


class Shape(NamedTuple):
    delimiter: str
    first_line: int
    """From 0: the header, or else the first row."""
    names: list[str] | None
    width: int
    positions: dict[str, int]


def read_delimited(path: Path, header: Header, layout: Layout) -> tuple[pd.DataFrame, Shape]:
    """The wanted columns as text, indexed by row number from 1."""
    try:
        with _opened(path, layout) as file:
            shape = _shape(list(islice(file, HEAD_ROWS)), header, layout)
        if shape.delimiter == "::":  # to pandas, colons with an empty cell between them
            doubled = {name: 2 * at for name, at in shape.positions.items()}
            shape = shape._replace(delimiter=":", width=2 * shape.width - 1, positions=doubled)
        return _rows(path, shape, layout), shape
    except UnicodeError:
        raise InputError(
            f"is not {layout.encoding} text. Say what it is with `encoding`, such as "
            "`encoding: cp1252` for Excel's CSV in Western Europe, or `encoding: utf-16`"
        ) from None


def _opened(path: Path, layout: Layout, after: int = 0) -> IO[str]:
    encoding = "utf-8-sig" if layout.encoding == "utf-8" else layout.encoding
    file = (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding=encoding)
    deque(islice(file, after), 0)
    return file


def _shape(lines: list[str], header: Header, layout: Layout) -> Shape:
    if any("\0" in line for line in lines[:1]):
        raise UnicodeError  # UTF-16 without its byte-order mark
    delimiters = (layout.delimiter,) if layout.delimiter else _DELIMITERS
    split = {each: [_cells(line, each, layout) for line in lines] for each in delimiters}
    data = [n for n, line in enumerate(lines) if not _COMMENT.match(line)]
    best, header_shape = 0, None
    for line, delimiter in product(range(len(lines)), delimiters):
        names, is_comment = split[delimiter][line], line not in data
        if is_comment and delimiter == " ":
            names = names[1:]  # the mark in "# source target"
        if (likeness := header.likeness(names)) <= best or (is_comment and header.by_position):
            continue
        # A title or a comment may mention the columns, but its words do not line up with them.
        below = [len(split[delimiter][n]) for n in data if n > line] or [len(names)]
        if len(names) in multimode(below) or not (is_comment or delimiter == " "):
            best, header_shape = likeness, (delimiter, line, names)
    if header_shape:
        delimiter, line, names = header_shape
        return Shape(delimiter, line, names, len(names), header.named_in(names))
    if not header.by_position or not data:
        raise header.missing(row for each in delimiters for row in split[each])

    # The delimiter that gives most rows enough cells; of equals, the least likely to be in a cell.
    widths = {each: [len(split[each][n]) for n in data] for each in delimiters}
    fitting = {each: [w for w in widths[each] if w >= header.least_width] for each in delimiters}
    delimiter = max(delimiters, key=lambda each: (len(fitting[each]), max(widths[each]) > 1))
    width = max(multimode(fitting[delimiter] or widths[delimiter]))
    return Shape(delimiter, data[0], None, width, header.positions(width))


def _cells(line: str, delimiter: str, layout: Layout) -> list[str]:
    if delimiter == "::":  # MovieLens's
        return line.strip().split(delimiter)
    line = line.strip().replace("\t", " ") if delimiter == " " else line
    quote = '"' if layout.quotes else None
    cut = line[: csv.field_size_limit()]
    return next(csv.reader([cut], delimiter=delimiter, skipinitialspace=True, quotechar=quote), [])


def _rows(path: Path, shape: Shape, layout: Layout) -> pd.DataFrame:
    above = shape.first_line + (shape.names is not None)
    kept, has_line_breaks = [], False
    try:
        with _opened(path, layout, above) as file:
            for chunk in pd.read_csv(
                file,
                sep=r"\s+" if shape.delimiter == " " else shape.delimiter,
                header=None,
                names=range(shape.width + 1),  # one to spare, to see what overflows
                dtype=str,
                na_filter=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                quoting=csv.QUOTE_MINIMAL if layout.quotes else csv.QUOTE_NONE,
                chunksize=_CHUNK_ROWS,
            ):
                if not isinstance(chunk.index, pd.RangeIndex):  # pandas' use for extra cells
                    raise _too_wide(above + 1, shape)
                chunk.index += above + 1
                if (overflow := chunk[shape.width].str.strip() != "").any():
                    raise _too_wide(overflow.idxmax(), shape)
                refuse_too_many_rows(chunk.index.stop - above - 1)
                has_line_breaks |= any(
                    chunk[c].str.contains("\n", regex=False).any() for c in chunk
                )
                chunk = without_blank_rows(chunk)
                kept.append(pd.DataFrame({name: chunk[at] for name, at in shape.positions.items()}))
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_wide(above + int(line[1]), shape) from None
        _refuse_stray_quotes(path, shape, layout, above)
        raise
    if has_line_breaks:
        _refuse_stray_quotes(path, shape, layout, above)
    return pd.concat(kept) if kept else pd.DataFrame(columns=list(shape.positions))


def _too_wide(row: int, shape: Shape) -> InputError:
    return InputError(
        f"has more than {shape.width} cells in row {row}. A cell that holds "
        f"{shape.delimiter!r} needs quotes; if that is not what separates cells, set `delimiter`"
    )


def _refuse_stray_quotes(path: Path, shape: Shape, layout: Layout, above: int) -> None:
    """pandas lets a lone quote swallow every row up to the next one."""
    with _opened(path, layout, above) as file:
        rows = csv.reader(file, delimiter=shape.delimiter, skipinitialspace=True, strict=True)
        line, usual_limit = 0, csv.field_size_limit(2**31 - 1)
        try:
            for _ in rows:
                line = rows.line_num
        except csv.Error:
            raise InputError(
                f'has a quotation mark (") in line {above + line + 1} that does not enclose a '
                "cell. If quotation marks in this file are plain text, set `quotes: false`"
            ) from None
        finally:
            csv.field_size_limit(usual_limit)
