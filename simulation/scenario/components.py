"""From a name, a mapping or a Python object to a configured component, and back."""

import dataclasses
import inspect
from collections.abc import Mapping
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pkgutil import resolve_name
from typing import Any

import numpy as np

from models.catalog import RECOMMENDERS, RERANKERS
from models.settings import Configurable, written_init
from simulation.data.tables.source import OBJECT, Source
from simulation.errors import InputError, suggestion, within
from simulation.networks.transforms.settings import Mixing
from simulation.scenario.user_code import import_named, import_path
from simulation.validation import construct

NETWORKS = {
    "bba": "simulation.networks.bba:BBA",
    "dpah": "simulation.networks.dpah:DPAH",
    "replay": "simulation.networks.replay:Replay",
    "ratings": "simulation.networks.ratings:RatingsNetwork",
}
FEEDBACK = {
    "position_biased": "simulation.loop.feedback.acceptance:PositionBiased",
    "by_rank": "simulation.loop.feedback.acceptance:ByRank",
    "top": "simulation.loop.feedback.acceptance:Top",
    "uniform": "simulation.loop.feedback.acceptance:Uniform",
}
KINDS = {
    "Network": NETWORKS,
    "Recommender": RECOMMENDERS,
    "Reranker": RERANKERS,
    "Feedback": FEEDBACK,
}
"""The built-in kinds, by the name of their base class."""

_KIND_OF = {path: kind for table in KINDS.values() for kind, path in table.items()}


@dataclass(frozen=True)
class Component[T]:
    prototype: T
    """Never used itself: each run takes a copy."""
    description: dict[str, Any]
    """As a scenario file would give it, defaults included."""

    @property
    def label(self) -> str:
        return _KIND_OF.get(import_path(type(self.prototype)), type(self.prototype).__name__)


def is_built_in(cls: type) -> bool:
    return import_path(cls) in _KIND_OF


def configure[T](given: Any, base: type[T]) -> Component[T]:
    settings = dict(given) if isinstance(given, Mapping) else {"kind": given}
    kind = settings.pop("kind", None)
    if isinstance(kind, base):
        if settings:
            raise InputError(
                "cannot change an object passed from Python; pass its class", next(iter(settings))
            )
        return Component(deepcopy(kind), describe(kind))
    with within("kind") if isinstance(given, Mapping) else nullcontext():
        cls = class_of(kind, base)
    prototype = construct(cls, settings)
    return Component(prototype, describe(prototype, settings))


def class_of[T](kind: Any, base: type[T]) -> type[T]:
    """The class that a built-in kind or `my_module:MyClass` stands for."""
    table = KINDS.get(base.__name__, {})
    if isinstance(kind, str) and kind.startswith(OBJECT):
        raise InputError(f"this was a {kind}, which a file cannot hold; run it from Python again")
    if isinstance(kind, str) and ":" in kind:
        kind = import_named(kind)
    elif isinstance(kind, str) and kind in table:
        kind = resolve_name(table[kind])
    elif kind is None or isinstance(kind, str | int | float | list):
        problem = "required" if kind is None else f"unknown kind {kind!r}"
        raise InputError(f"{problem}; {suggestion(kind, table or ['my_module:MyClass'])}")
    if not (isinstance(kind, type) and issubclass(kind, base)):
        name = getattr(kind, "__name__", type(kind).__name__)
        raise InputError(f"{name} must be a subclass of {base.__name__}")
    if inspect.isabstract(kind):
        missing = " and ".join(sorted(kind.__abstractmethods__))  # type: ignore[attr-defined]
        raise InputError(f"{kind.__name__} must define {missing}")
    return kind


def describe(instance: Any, given: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The mapping that makes `instance` again. `given` is what it was made from, if known."""
    cls, path = type(instance), import_path(type(instance))
    names = [] if written_init(cls) else [field.name for field in dataclasses.fields(cls)]
    settings = {name: getattr(instance, name) for name in names}
    if given is not None and not is_built_in(cls):
        # A default that YAML cannot hold, such as a Path, is left to the class.
        settings = {name: value for name, value in settings.items() if _is_plain(value)} | {**given}
    has_other_state = not is_built_in(cls) and not vars(instance).keys() <= settings.keys()
    if (given is None and has_other_state) or not _is_plain(settings):
        return {"kind": OBJECT + path}
    return {"kind": _KIND_OF.get(path, path), **_plain(settings)}


def as_written(value: Any) -> Any:
    """Any setting as a file would give it, or a note of the object that a file cannot hold."""
    if isinstance(value, Mapping):
        if isinstance(value.get("kind"), Configurable):
            value = {**describe(value["kind"]), **{k: v for k, v in value.items() if k != "kind"}}
        return {str(key): as_written(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_written(item) for item in value]
    if isinstance(value, Configurable):
        return describe(value)
    if isinstance(value, type):
        return _KIND_OF.get(import_path(value), import_path(value))
    if isinstance(value, PathLike | date):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return value if _is_plain(value) else OBJECT + type(value).__name__


def _is_plain(value: Any) -> bool:
    try:
        _plain(value)
    except TypeError:
        return False
    return True


def _plain(value: Any) -> Any:
    """As YAML and JSON can hold it."""
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Source):
        return value.description()
    if is_built_in(type(value)):
        return describe(value)
    if isinstance(value, Mixing):
        return _plain(vars(value))
    raise TypeError(f"{value!r} is not plain data")
