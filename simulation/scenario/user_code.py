"""Importing a user's own classes and functions."""

import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from simulation.errors import InputError
from simulation.own_code import advice_on_namesakes

_folders: list[str] = []


def import_path(named: Any) -> str:
    """Of a class or a function."""
    return f"{named.__module__}:{named.__qualname__}"


@contextmanager
def importing_from(folders: Iterable[Path]) -> Iterator[None]:
    """While a user's code loads or runs, Python also looks in some folders, after its own."""
    own = list(map(str, folders))
    added = [folder for folder in own if folder not in sys.path]
    _folders.extend(own)
    sys.path.extend(added)
    try:
        yield
    finally:
        del _folders[len(_folders) - len(own) :]
        sys.path[:] = [folder for folder in sys.path if folder not in added]


def import_named(path: str) -> Any:
    """What `my_module:name` stands for."""
    top = path.partition(":")[0].partition(".")[0]
    importlib.invalidate_caches()
    specs = ((folder, top and PathFinder.find_spec(top, [folder])) for folder in _folders)
    folder, meant = next(((f, spec.origin) for f, spec in specs if spec), (None, None))
    try:
        found = meant and top != "__main__" and vars(importlib.import_module(top)).get("__file__")
        if not meant or top == "__main__" or (found and Path(found).samefile(meant)):
            return resolve_name(path)
    except Exception as error:
        is_lookup = isinstance(error, ImportError | AttributeError)
        advice = advice_on_namesakes(Path(folder)) if folder and is_lookup else ""
        raise InputError(f"cannot import {path}: {type(error).__name__}: {error}{advice}") from None
    raise InputError(
        f"the name {top!r} already means {found or 'a part of Python'}, so rename {meant}"
    )
