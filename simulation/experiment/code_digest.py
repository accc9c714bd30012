"""A hash of a user's object and its code that is the same in every process."""

import hashlib
import io
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from simulation.config.user_code import digest_of, refuse_if_stale, type_of
from simulation.config.user_modules import (
    OWN_PACKAGES,
    changed_constants,
    files_of,
    loaded,
    refuse_stale,
    with_imports,
)
from simulation.errors import InputError


def code_digest(objects: list[Any]) -> str:
    """Covers objects' state, their classes' source, and the user's modules that they refer to."""
    digests, tops = _traced(objects)
    # A user's class counts even when it is installed.
    homes = {
        base.__module__.partition(".")[0] for each in objects for base in type_of(each).__mro__
    }
    homes -= {*OWN_PACKAGES, *sys.stdlib_module_names, "mesa"}
    sources = {file for top in tops | homes for file in _source_files(top)}
    constants = [changed for module in loaded(tops) if (changed := changed_constants(module))]
    return hashlib.sha256(repr([digests, digest_of(sources), constants]).encode()).hexdigest()


def users_modules(objects: list[Any]) -> list[ModuleType]:
    """Those that the objects may need, and that only this computer is sure to have."""
    return loaded(_traced(objects)[1])


def _traced(objects: list[Any]) -> tuple[list[str], set[str]]:
    """A digest of each object, and the user's top-level modules behind them all."""
    digests, modules = [], set()
    for given in objects:
        pickler = _StablePickler(content := io.BytesIO())
        try:
            pickler.dump(given)
        except (pickle.PicklingError, TypeError) as error:
            name = type_of(given).__name__
            raise InputError(f"{name} must be picklable, to reach each run: {error}") from None
        digests.append(hashlib.sha256(content.getvalue()).hexdigest())
        modules |= pickler.modules
    for cls in set(map(type_of, objects)):
        refuse_if_stale(cls)
    refuse_stale(tops := with_imports(modules))
    return digests, tops


def _source_files(top: str) -> set[Path]:
    """A whole package, or a module with those beside it, since it may import any of them."""
    module = sys.modules.get(top)
    if module is None or hasattr(module, "__path__"):
        return files_of(top)
    file = Path(getattr(module, "__file__", None) or "notebook").resolve()
    # The pickle holds what matters of a script, so its analysis can be edited freely.
    return set(file.parent.glob("*.py")) - ({file} if top == "__main__" else set())


class _StablePickler(cloudpickle.Pickler):
    """Leaves out what differs between processes: the order of sets, and ids of classes."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()
        self._seen: set[Any] = set()

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, set | frozenset):
            return sorted(obj, key=repr)
        if isinstance(obj, CodeType):
            return obj.co_code, obj.co_consts, obj.co_names
        if isinstance(obj, ModuleType):
            self.modules.add(obj.__name__)
            return obj.__name__
        if not isinstance(obj, type | FunctionType):
            # What functools.cache or Numba has made of a function counts as that function.
            inner = getattr(obj, "__wrapped__", None) if callable(obj) else None
            return ("wrapped", inner) if isinstance(inner, FunctionType) else None
        self.modules.add(obj.__module__)
        importable = obj.__module__ != "__main__" and "<" not in obj.__qualname__
        if importable or obj in self._seen:
            return f"{obj.__module__}:{obj.__qualname__}"
        self._seen.add(obj)
        return _class_content(obj) if isinstance(obj, type) else _function_content(obj)


def _class_content(cls: type) -> Any:
    def written(name: str, value: Any) -> bool:
        if name.startswith(("__", "_abc_")):
            return (
                isinstance(value, FunctionType) and value.__globals__["__name__"] == cls.__module__
            )
        return True

    return cls.__bases__, [item for item in vars(cls).items() if written(*item)]


def _function_content(function: FunctionType) -> Any:
    used = [
        (n, function.__globals__[n]) for n in _names(function.__code__) if n in function.__globals__
    ]
    defaults = function.__defaults__, function.__kwdefaults__
    return function.__code__, defaults, function.__closure__, used


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
