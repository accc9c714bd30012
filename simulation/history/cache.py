"""Parsing the same content once: in memory while it is in use, and on disk for named data sets.

A user's own tables are never copied to the disk, because they may be confidential.
"""

import dataclasses
import hashlib
import json
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csr_array

from simulation.config.user_code import digest_of
from simulation.datasets import dataset_named
from simulation.datasets.files import cache_folder
from simulation.history.clock import Clock
from simulation.history.history import History
from simulation.history.settings import RealData

_KEPT_PER_DATASET = 8
_PARSING_PACKAGES = ("datasets", "history", "tables")
_SPARSE_PARTS = ("data", "indices", "indptr")

_in_use: WeakValueDictionary[str, History] = WeakValueDictionary()


def history_of(data: RealData) -> History:
    key = data.content_key()
    if (history := _in_use.get(key)) is None:
        named = data.dataset and not data.people
        history = _in_use[key] = _through_disk(data, key) if named else _built(data)
    return history


def _built(data: RealData) -> History:
    from simulation.history.building import build_history

    return build_history(data)


def _through_disk(data: RealData, key: str) -> History:
    assert data.dataset
    dataset_named(data.dataset).files()  # a damaged file is reported, whatever is cached
    root = Path(__file__).parents[1]
    code = digest_of(file for name in _PARSING_PACKAGES for file in (root / name).glob("*.py"))
    folder = cache_folder(data.dataset) / "parsed"
    path = folder / f"{hashlib.sha256(f'{key}{code}'.encode()).hexdigest()[:32]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _loaded(path)
    history = _built(data)
    with suppress(OSError):  # a full or read-only cache costs only time
        folder.mkdir(parents=True, exist_ok=True)
        by_age = sorted(folder.glob("*.npz"), key=lambda each: -each.stat().st_mtime)
        for old in by_age[_KEPT_PER_DATASET - 1 :]:
            old.unlink()
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            _save(history, partial := Path(scratch, path.name))
            partial.replace(path)
    return history


def _save(history: History, path: Path) -> None:
    arrays = {name: each for name, each in vars(history).items() if isinstance(each, np.ndarray)}
    arrays |= {part: getattr(history.feature_periods, part) for part in _SPARSE_PARTS}
    rest = [dataclasses.asdict(history.clock), history.feature_periods.shape, history.account]
    arrays |= {"ids": history.ids.astype(str), "rest": np.array(json.dumps(rest))}
    np.savez(path, **arrays)  # type: ignore[arg-type]


def _loaded(path: Path) -> History:
    """The zip's own checksums expose any damage."""
    with np.load(path) as file:
        parts = dict(file)
    clock, shape, account = json.loads(parts.pop("rest").item())
    sparse = csr_array(tuple(parts.pop(part) for part in _SPARSE_PARTS), tuple(shape))
    parts["ids"] = parts["ids"].astype(object)
    return History(Clock(**clock), feature_periods=sparse, account=account, **parts)
