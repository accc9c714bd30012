"""A file's bytes: what kind they are, how many, and out of any gzip or zip."""

import gzip
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO, cast

from simulation import limits
from simulation.errors import InputError

GRAPH_SUFFIXES = (".graphml", ".gexf", ".gml", ".net")
MATRIX_SUFFIXES = (".mtx", ".npy", ".npz")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")

_SAMPLE = 32 * 2**20
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1e]")
_AS_CSV = "Save its tables as CSV"
_FROM_PYTHON = "Load it in Python, and pass the table, graph or matrix in place of the file"
_NOT_READ = {
    ".mat": (
        "a MATLAB file",
        "Load it with scipy.io.loadmat, and pass the matrix as `edges` and a table of id and "
        "group as `people`; or save those as Matrix Market and CSV",
    ),
    **dict.fromkeys((".rds", ".rda", ".rdata"), ("an R data file", _AS_CSV)),
    **dict.fromkeys((".dta", ".sav", ".sas7bdat"), ("a Stata, SPSS or SAS file", _AS_CSV)),
    **dict.fromkeys((".pkl", ".pickle", ".gpickle", ".pt"), ("a pickle", _FROM_PYTHON)),
    **dict.fromkeys((".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar"), ("an archive", "Unpack it")),
    ".gephi": ("a Gephi project", "Export the graph as GEXF"),
}


def suffix_of(path: Path) -> str:
    """Of the content, in lower case: before any `.gz`, or of a zip's one file."""
    name = _member(path) if _is(path, ".zip") else path.name
    return Path(name.lower().removesuffix(".gz")).suffix


def opened(path: Path) -> IO[bytes]:
    """The content, unpacked."""
    if _is(path, ".zip"):
        with zipfile.ZipFile(path) as archive:  # the member keeps the file open
            try:
                return archive.open(_member(path))
            except RuntimeError, NotImplementedError:
                raise InputError("has a password, or a rare compression. Unpack it") from None
    return cast(IO[bytes], gzip.open(path)) if _is(path, ".gz") else path.open("rb")


def refuse_binary(path: Path) -> None:
    """So that nobody is sent to look for the encoding of something that is not text."""
    with opened(path) as file:
        start = file.read(4096)
    if len(_CONTROL.findall(start.decode("latin-1"))) <= 1 + len(start) // 100:  # a few strays
        return
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        text = start.decode(encoding, "replace")
        if not _CONTROL.search(text) and 4 * sum(map(str.isascii, text)) >= len(text):
            return
    what, advice = _NOT_READ.get(
        suffix_of(path),
        (
            "a binary file of a kind",
            "If it is a workbook, Parquet, gzip or zip, give its name that ending; "
            "else save its tables as CSV",
        ),
    )
    raise InputError(f"is {what} that fairloop does not read. {advice}")


def refuse_if_too_large(path: Path) -> None:
    size, suffix = path.stat().st_size, suffix_of(path)
    # A damaged file is left to its reader, which says so.
    with suppress(OSError, EOFError, zlib.error, zipfile.BadZipFile):
        if _is(path, ".gz"):
            with path.open("rb") as packed, gzip.open(packed) as file:
                size = len(file.read(_SAMPLE)) * size // max(packed.tell(), 1)
        elif _is(path, ".zip", ".npz", *WORKBOOK_SUFFIXES):
            with zipfile.ZipFile(path) as archive:
                size = sum(part.file_size for part in archive.infolist())
    is_read_whole = suffix in (*GRAPH_SUFFIXES, *WORKBOOK_SUFFIXES)
    if size > (most := limits.XML_BYTES if is_read_whole else limits.FILE_BYTES):
        raise InputError(
            f"{path.name} holds about {size / 1e9:,.1f} GB; "
            f"the limit for this kind of file is {most / 1e9:g} GB"
        )


def refuse_too_many_rows(rows: int, what: str = "rows") -> None:
    if rows > limits.ROWS:
        raise InputError(f"has more than {limits.ROWS:,} {what}, which is the limit")


def _is(path: Path, *suffixes: str) -> bool:
    return path.suffix.lower() in suffixes


def _member(path: Path) -> str:
    """The name of a zip's one file, apart from the hidden ones that macOS adds."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path.name} is damaged, or not what its name says: {error}") from None
    names = [name for name in names if not PurePosixPath(name).name.startswith(".")]
    if len(names) != 1:
        raise InputError(
            f"{path.name} should hold one file, but has {len(names):,}: {names[:5]}. "
            "Unpack it, and name the one that you mean"
        )
    return names[0]
