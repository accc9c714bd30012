"""Parsing the same content once: in memory while it is in use, and on disk for named data sets.

A user's own tables are never copied to the disk, because they may be confidential.
"""

import dataclasses
import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csr_array

from simulation.data.datasets import DATASETS
from simulation.data.datasets.files import cache_folder
from simulation.scenario.user_code import digest_of

_KEPT_PER_DATASET = 8
_PARSING_CODE = (
    "metrics",
    *(f"simulation/data/{name}" for name in ("datasets", "history", "plays", "tables")),
)
_SPARSE_PARTS = ("data", "indices", "indptr")


class Parsed:
    """A frozen dataclass of arrays, sparse matrices and plain data, which all runs share."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @classmethod
    def restored(cls, **parts: Any) -> Self:
        """From what the disk gives back, in which a dataclass has become a dict."""
        return cls(**parts)


P = TypeVar("P", bound=Parsed)

_in_use: WeakValueDictionary[str, Any] = WeakValueDictionary()


def parsed_once(kind: type[P], key: str, dataset: str | None, build: Callable[[], P]) -> P:
    """`key` stands for the content and the settings, and `dataset` names it if it is public."""
    if (parsed := _in_use.get(key)) is None:
        parsed = _in_use[key] = _through_disk(kind, key, dataset, build) if dataset else build()
    return parsed


def _through_disk(kind: type[P], key: str, dataset: str, build: Callable[[], P]) -> P:
    DATASETS[dataset].files()  # a damaged file is reported, whatever is cached
    root = Path(__file__).parents[2]
    code = digest_of(file for name in _PARSING_CODE for file in (root / name).glob("*.py"))
    folder = cache_folder(dataset) / "parsed"
    path = folder / f"{hashlib.sha256(f'{key}{code}'.encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return kind.restored(**_loaded(path))
    parsed = build()
    with suppress(OSError):  # a full or read-only cache costs only time
        folder.mkdir(parents=True, exist_ok=True)
        by_age = sorted(folder.glob("*.npz"), key=lambda each: -each.stat().st_mtime)
        for old in by_age[_KEPT_PER_DATASET - 1 :]:
            old.unlink()
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            _save(parsed, partial := Path(scratch, path.name))
            partial.replace(path)
    return parsed


def _save(parsed: Parsed, path: Path) -> None:
    arrays: dict[str, Any] = {}
    plain, shapes = {}, {}
    for name, value in vars(parsed).items():
        if isinstance(value, np.ndarray):
            arrays[name] = value.astype(str) if value.dtype == object else value
        elif isinstance(value, csr_array):
            shapes[name] = value.shape
            arrays |= {f"{name}.{part}": getattr(value, part) for part in _SPARSE_PARTS}
        elif not name.startswith("_"):
            plain[name] = value
    np.savez(path, json=json.dumps([plain, shapes], default=dataclasses.asdict), **arrays)


def _loaded(path: Path) -> dict[str, Any]:
    """The zip's own checksums expose any damage."""
    with np.load(path) as file:
        arrays = dict(file)
    parts, shapes = json.loads(arrays.pop("json").item())
    for name, shape in shapes.items():
        cells = tuple(arrays.pop(f"{name}.{part}") for part in _SPARSE_PARTS)
        parts[name] = csr_array(cells, tuple(shape))
    return parts | {n: a.astype(object) if a.dtype.kind == "U" else a for n, a in arrays.items()}
