"""Text files of separated values."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path
from statistics import multimode
from typing import IO, NamedTuple

import pandas as pd

from simulation.data.tables.cells import TEXT, without_blank_rows
from simulation.data.tables.files import opened, refuse_binary, refuse_too_many_rows
from simulation.data.tables.header import HEAD_ROWS, Cells, Header
from simulation.data.tables.layout import Layout
from simulation.errors import InputError

_DELIMITERS = ("\t", ";", ",", "|", "::", " ")
_COMMENT = re.compile(r"\s*([#%]+(\s|$)|$)")
_CHUNK_ROWS = 500_000


class Shape(NamedTuple):
    delimiter: str
    first_line: int
    """From 0: the header, or else the first row."""
    names: list[str] | None
    width: int
    positions: dict[str | int, int]


def read_delimited(path: Path, header: Header, layout: Layout) -> Cells:
    """The wanted columns as text, indexed by row number from 1."""
    with _as_text(path, layout) as head:
        in_file = shape = _shape(head, header, layout)
        if shape.delimiter == "::":  # to pandas, colons with an empty cell between them
            doubled = {name: 2 * at for name, at in shape.positions.items()}
            in_file = shape._replace(delimiter=":", width=2 * shape.width - 1, positions=doubled)
        frame = _rows(path, in_file, layout, header.wanted.if_too_wide)
    return Cells(frame, shape.names, shape.width, shape.positions, shape.delimiter == ";")


def ragged_rows(path: Path, layout: Layout) -> Iterator[list[str]]:
    """Every row's cells, however many. A comment at the top is an empty row."""
    with _as_text(path, layout) as head:
        above = next((n for n, line in enumerate(head) if line.strip()[:1] not in "#%"), 0)
        yield from [[]] * above
        split = {
            each: sum(len(_cells(line, each, layout)) > 1 for line in head[above:])
            for each in ((layout.delimiter,) if layout.delimiter else _DELIMITERS)
        }
        # Names may hold spaces, so any other delimiter that splits a third as many rows wins.
        delimiter = max(split, key=lambda each: split[each] * (1 if each == " " else 3))
        with _opened(path, layout, above) as file:
            rows = csv.reader(
                (_plainly(line, delimiter) for line in file),
                delimiter="\t" if delimiter == "::" else delimiter,
                quotechar='"' if layout.quotes else None,
                skipinitialspace=True,
                strict=True,
            )
            try:
                yield from rows
            except csv.Error as error:
                raise InputError(
                    f"cannot be split into cells at line {above + rows.line_num} ({error}). "
                    "If quotation marks in this file are plain text, set `quotes: false`"
                ) from None


@contextmanager
def _as_text(path: Path, layout: Layout) -> Iterator[list[str]]:
    """Gives the first lines, and words a failure to decode any."""
    refuse_binary(path)
    try:
        with _opened(path, layout) as file:
            head = list(islice(file, HEAD_ROWS))
        if any("\0" in line for line in head[:1]):
            raise UnicodeError  # UTF-16 without its byte-order mark
        yield head
    except UnicodeError:
        raise layout.encoding_error() from None


def _opened(path: Path, layout: Layout, after: int = 0) -> IO[str]:
    file = io.TextIOWrapper(opened(path), layout.codec())
    deque(islice(file, after), 0)
    return file


def _plainly(line: str, delimiter: str) -> str:
    """With one character between cells."""
    if delimiter == " ":
        return line.strip().replace("\t", " ")
    return line.replace("::", "\t") if delimiter == "::" else line


def _shape(lines: list[str], header: Header, layout: Layout) -> Shape:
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
        rows = [cells for n in data if n > line and any(cells := split[delimiter][n])]
        if rows and all(len(cells) == len(names) + 1 and cells[-1].strip() for cells in rows):
            raise InputError(
                "has one more cell in every row than in its header. If R wrote it, the first are "
                "row names: write it with row.names = FALSE. Else give that column a name"
            )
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
    quote = '"' if layout.quotes else None
    cut = _plainly(line[: csv.field_size_limit()], delimiter)
    return next(csv.reader([cut], delimiter=delimiter, skipinitialspace=True, quotechar=quote), [])


def _rows(path: Path, shape: Shape, layout: Layout, advice: str) -> pd.DataFrame:
    above = shape.first_line + (shape.names is not None)
    kept, has_line_breaks = [], False
    try:
        with _opened(path, layout, above) as file:
            for chunk in pd.read_csv(
                file,
                sep=r"\s+" if shape.delimiter == " " else shape.delimiter,
                header=None,
                names=range(shape.width + 1),  # one to spare, to see what overflows
                dtype=TEXT,
                na_filter=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                quoting=csv.QUOTE_MINIMAL if layout.quotes else csv.QUOTE_NONE,
                chunksize=_CHUNK_ROWS,
            ):
                if not isinstance(chunk.index, pd.RangeIndex):  # pandas' use for extra cells
                    raise _too_wide(above + 1, shape, advice)
                chunk.index += above + 1
                if (overflow := chunk[shape.width].str.strip() != "").any():
                    raise _too_wide(overflow.idxmax(), shape, advice)
                refuse_too_many_rows(chunk.index.stop - above - 1)
                has_line_breaks |= any(
                    chunk[c].str.contains("\n", regex=False).any() for c in chunk
                )
                chunk = without_blank_rows(chunk)
                kept.append(pd.DataFrame({name: chunk[at] for name, at in shape.positions.items()}))
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_wide(above + int(line[1]), shape, advice) from None
        _refuse_stray_quotes(path, shape, layout, above)
        raise
    if has_line_breaks:
        _refuse_stray_quotes(path, shape, layout, above)
    return pd.concat(kept) if kept else pd.DataFrame(columns=list(shape.positions))


def _too_wide(row: int, shape: Shape, advice: str) -> InputError:
    return InputError(
        f"has more than {shape.width} cells in row {row}. {advice}A cell that holds "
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
