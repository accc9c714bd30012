"""Where a table comes from: a file, or an object from Python."""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import PlainValidator

from simulation.data.tables.files import (
    GRAPH_SUFFIXES,
    MATRIX_SUFFIXES,
    refuse_if_too_large,
    suffix_of,
)
from simulation.data.tables.layout import LAYOUT_KEYS, Layout
from simulation.errors import InputError, did_you_mean, refuse_unknown_keys, within
from simulation.validation import construct

TABLE_KEYS = ("lists", "offers", "people", "edges", "memberships", "ratings")
"""The settings that name a table."""
OBJECT = "python object "
"""Starts the description of something that a scenario file cannot hold."""


@dataclass
class _Reading:
    folder: Path
    digests: dict[Path | int, str] = field(default_factory=dict)


_reading: ContextVar[_Reading | None] = ContextVar("reading", default=None)


@contextmanager
def reading_from(folder: Path) -> Iterator[None]:
    """Start relative paths at a folder, and hash each source once for all the arms that name it."""
    token = _reading.set(_Reading(folder))
    try:
        yield
    finally:
        _reading.reset(token)


class Source:
    """A file, a DataFrame, a graph, a matrix or a list of graphs, with its own layout."""

    def __init__(self, given: Any) -> None:
        settings = dict(given) if isinstance(given, Mapping) else {"file": given}
        refuse_unknown_keys(settings, ["file", *LAYOUT_KEYS])
        data = settings.pop("file", None)
        checked = construct(Layout, settings).layout_settings()
        self.own_layout = {key: checked[key] for key in settings}
        self.is_series = isinstance(data, list | tuple)
        self.parts = [_located(each) for each in (data if self.is_series else [data])]
        if self.is_series and not (self.parts and all(map(_is_graph, self.parts))):
            raise InputError("a list should hold graphs or matrices, as objects or as files")
        self.is_graph = _is_graph(self.parts[0])
        """Whether it is no table. A matrix is a graph whose nodes are only numbered."""
        self.has_nodes = self.is_graph and not any(map(is_matrix, self.parts))

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # each run copies its network, but never changes what that was read from

    def name(self, key: str) -> str:
        """For messages. `key` is the setting that gave it."""
        if self.is_series:
            return f"the {len(self.parts)} graphs"
        if isinstance(part := self.parts[0], Path):
            return part.name
        if not self.is_graph:
            return f"the {key} table"
        return "the graph" if self.has_nodes else "the matrix"

    def layout_under(self, shared: Layout) -> Layout:
        columns = (shared.columns or {}) | (self.own_layout.get("columns") or {})
        return construct(Layout, shared.layout_settings() | self.own_layout | {"columns": columns})

    @cached_property
    def digests(self) -> list[str]:
        """Of each part's content."""
        return list(map(digest_once, self.parts))

    @property
    def digest(self) -> str:
        joined = "".join(self.digests)
        return hashlib.sha256(joined.encode()).hexdigest() if self.is_series else joined

    def files(self) -> dict[Path, str]:
        """Each file, with its digest when it was first asked for."""
        both = zip(self.parts, self.digests, strict=True)
        return {part: digest for part, digest in both if isinstance(part, Path)}

    def description(self) -> Any:
        parts = [
            str(part) if isinstance(part, Path) else f"{OBJECT}{type(part).__name__} {digest[:16]}"
            for part, digest in zip(self.parts, self.digests, strict=True)
        ]
        data = parts if self.is_series else parts[0]
        return {"file": data, **self.own_layout} if self.own_layout else data


TableSource = Annotated[
    Source, PlainValidator(lambda given: given if isinstance(given, Source) else Source(given))
]


def refuse_unknown_columns(shared: Layout, sources: dict[str, Source], known: list[str]) -> None:
    """And a `layout` that no table can have."""
    shaped = [key for key in ("edges", "lists") if key in sources and not sources[key].is_graph]
    if shared.layout not in (None, "pairs") and len(shaped) > 1:
        raise InputError("could mean either table; set lists.layout or edges.layout", "layout")
    if shared.layout not in (None, "pairs") and not (shaped or "edges" in sources):
        raise InputError("is for a table of edges, or an audit's lists", "layout")
    for key, source in sources.items():
        if source.own_layout.get("layout") and key not in ("edges", "lists"):
            raise InputError("is for a table of edges, or an audit's lists", f"{key}.layout")
        with within(f"{key}.columns"):
            refuse_unknown_keys(source.own_layout.get("columns") or {}, known)
    with within("columns"):
        refuse_unknown_keys(shared.columns or {}, known)


def digest_once(data: Any) -> str:
    """Of a file or an object."""
    known = (_reading.get() or _Reading(Path())).digests
    key = data if isinstance(data, Path) else id(data)
    if key not in known:
        known[key] = file_digest(data) if isinstance(data, Path) else _object_digest(data)
    return known[key]


def full_path(path: str | PathLike[str]) -> Path:
    return ((_reading.get() or _Reading(Path())).folder / Path(path).expanduser()).absolute()


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _located(data: Any) -> Any:
    if isinstance(data, str) and data.startswith(OBJECT):
        raise InputError("this was a Python object, which a file cannot hold; run it from Python")
    if not isinstance(data, str | PathLike):
        if not (_is_a(data, "pandas", "DataFrame") or _is_graph(data)):
            kind = "nothing" if data is None else type(data).__name__
            raise InputError(
                "should be a file, a pandas DataFrame, a graph of NetworkX or PyG, or a matrix of "
                f"SciPy or NumPy, not {kind}"
            )
        return data
    path = full_path(data)
    if not path.is_file():
        beside = [each.name for each in path.parent.glob("*") if each.is_file()]
        near = did_you_mean(path.name, beside)
        raise InputError(
            f"{path} is a folder" if path.is_dir() else f"there is no file {path}{near}"
        )
    refuse_if_too_large(path)
    return path


def is_matrix(data: Any) -> bool:
    if isinstance(data, Path):
        return suffix_of(data) in MATRIX_SUFFIXES
    sparse = any(_is_a(data, "scipy.sparse", name) for name in ("sparray", "spmatrix"))
    return sparse or _is_a(data, "numpy", "ndarray")


def _is_graph(data: Any) -> bool:
    if isinstance(data, Path):
        return suffix_of(data) in (*GRAPH_SUFFIXES, *MATRIX_SUFFIXES)
    is_pyg = _is_a(data, "torch_geometric.data", "Data")
    return is_pyg or is_matrix(data) or _is_a(data, "networkx", "Graph")


def _is_a(data: Any, module: str, name: str) -> bool:
    """Without importing the module: whoever made such an object has done so."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


def _object_digest(data: Any) -> str:
    import pandas as pd

    from simulation.data.tables.cells import as_text
    from simulation.data.tables.graphs import parts_of

    digest = hashlib.sha256()
    for frame in parts_of(data, Layout()).frames() if _is_graph(data) else [data]:
        # An index without a name holds the ids of a matrix's rows.
        index = frame.index.to_frame(index=False)
        for name, column in [*index.items(), *frame.items()]:
            cells = as_text(column) if column.dtype == object else column
            digest.update(repr((name, str(column.dtype), len(column))).encode())
            digest.update(pd.util.hash_pandas_object(cells, index=False).to_numpy().tobytes())
    return digest.hexdigest()
