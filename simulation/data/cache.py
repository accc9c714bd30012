"""Parsing the same content once: in memory while it is in use, and on disk for named data sets.

A user's own tables are never copied to the disk, because they may be confidential.
"""

import warnings
from collections.abc import Callable
from typing import Any, Self
from weakref import WeakValueDictionary

from simulation.data.datasets import DATASETS
from simulation.data.datasets.files import cache_folder
from simulation.own_code import own_code

_KEPT_PER_DATASET = 8


class Parsed:
    """A frozen dataclass of what was read, which all runs share."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


_in_use: WeakValueDictionary[str, Any] = WeakValueDictionary()


def parsed_once[P: Parsed](key: str, dataset: str | None, build: Callable[[], P]) -> P:
    """`key` stands for the content and the settings, and `dataset` names it if it is public."""
    if (parsed := _in_use.get(key)) is None:
        parsed = _in_use[key] = _through_disk(key, dataset, build) if dataset else build()
    return parsed


def _through_disk[P: Parsed](key: str, dataset: str, build: Callable[[], P]) -> P:
    from joblib import Memory

    DATASETS[dataset].files()  # a damaged file is reported, whatever is cached
    try:
        # Compressed, because zlib's checksum exposes any damage.
        memory = Memory(cache_folder(dataset) / "parsed", compress=1, verbose=0)
        cached = memory.cache(_built, ignore=["build"])
    except OSError:  # a full or read-only cache costs only time
        return build()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        parsed = cached(key, own_code(), build)
    memory.reduce_size(items_limit=_KEPT_PER_DATASET)
    return parsed


def _built[P: Parsed](key: str, code: str, build: Callable[[], P]) -> P:
    return build()
