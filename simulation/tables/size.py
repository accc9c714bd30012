"""Refusing a file that is too large, before reading it."""

import gzip
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from simulation import limits
from simulation.errors import InputError

_SAMPLE = 32 * 2**20


def refuse_if_too_large(path: Path, is_graph: bool) -> None:
    name, size = path.name.lower(), path.stat().st_size
    # A damaged file is left to its reader, which says so.
    with suppress(OSError, EOFError, zlib.error, zipfile.BadZipFile):
        if name.endswith(".gz"):
            with path.open("rb") as packed, gzip.open(packed) as file:
                size = len(file.read(_SAMPLE)) * size // max(packed.tell(), 1)
        elif name.endswith(".xlsx"):
            with zipfile.ZipFile(path) as workbook:
                size = sum(part.file_size for part in workbook.infolist())
    most = limits.XML_BYTES if is_graph or name.endswith(".xlsx") else limits.FILE_BYTES
    if size > most:
        raise InputError(
            f"{path.name} holds about {size / 1e9:,.1f} GB; "
            f"the limit for this kind of file is {most / 1e9:g} GB"
        )


def refuse_too_many_rows(rows: int) -> None:
    if rows > limits.ROWS:
        raise InputError(f"has more than {limits.ROWS:,} rows, which is the limit")
