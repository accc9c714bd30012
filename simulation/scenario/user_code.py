"""A user's own classes: importing them, and telling when their code has changed."""

import hashlib
import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.machinery import PathFinder
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from weakref import WeakKeyDictionary

from simulation.errors import InputError
from simulation.namesakes import advice_on_namesakes

_folders: ContextVar[tuple[str, ...]] = ContextVar("folders", default=())
_source_when_first_seen: WeakKeyDictionary[type, bytes] = WeakKeyDictionary()


def import_path(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


@contextmanager
def importing_from(folders: Iterable[Path]) -> Iterator[None]:
    """Where `import_class` looks, after Python's own path."""
    token = _folders.set(tuple(map(str, folders)))
    try:
        yield
    finally:
        _folders.reset(token)


def import_class(path: str) -> Any:
    top = path.partition(":")[0].partition(".")[0]
    importlib.invalidate_caches()
    folder = next((f for f in _folders.get() if top and PathFinder.find_spec(top, [f])), None)
    if folder is not None and folder not in sys.path:
        sys.path.append(folder)  # for good: workers and pickles import it again by name
    try:
        if folder is not None and top != "__main__":
            _refuse_namesake(top, folder)
        return resolve_name(path)
    except InputError:
        raise
    except Exception as error:
        is_lookup = folder and isinstance(error, ImportError | AttributeError)
        advice = advice_on_namesakes(Path(str(folder))) if is_lookup else ""
        raise InputError(f"cannot import {path}: {type(error).__name__}: {error}{advice}") from None


def _refuse_namesake(module: str, folder: str) -> None:
    meant = getattr(PathFinder.find_spec(module, [folder]), "origin", None)
    found = getattr(importlib.import_module(module), "__file__", None)
    if meant and not (found and Path(found).samefile(meant)):
        raise InputError(
            f"the name {module!r} already means {found or 'a part of Python'}, so rename {meant}"
        )


def type_of(given: Any) -> type:
    """An agent is given as its class, and anything else as an object."""
    return given if isinstance(given, type) else type(given)


def source_file(cls: type) -> Path | None:
    """None for a class from a notebook or a script, which no other process can import."""
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return Path(file) if file and cls.__module__ != "__main__" else None


def refuse_if_stale(cls: type) -> None:
    """Python does not import a module twice, so an edit would otherwise go unnoticed."""
    if (file := source_file(cls)) is None:
        return
    source = file.read_bytes()
    if _source_when_first_seen.setdefault(cls, source) != source:
        raise InputError(f"{file} has changed since it was imported; reload it, or restart Python")


def digest_of(files: Iterable[Path]) -> str:
    digests = [hashlib.sha256(file.read_bytes()).digest() for file in sorted(files)]
    return hashlib.sha256(b"".join(digests)).hexdigest()
