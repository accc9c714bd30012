"""Noticing that a user's code has changed: since it was imported, or since results were stored."""

import dis
import hashlib
import io
import pickle
import sys
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from simulation.errors import InputError
from simulation.own_code import OWN_PACKAGES, digest_of
from simulation.scenario import import_graph
from simulation.scenario.import_graph import BY_NAME, BY_NAME_WITHIN, Modules, Reading
from simulation.scenario.loaded_code import code_within, is_outdated, is_superseded

_when_imported: dict[str, tuple[Any, dict[Path, str]]] = {}
"""Each module's spec, which a reload renews, and the digests of the files behind it."""


def refuse_stale(objects: list[Any], more: Iterable[str] = ()) -> Modules:
    """Python does not import a module twice, so an edit would otherwise go unnoticed.

    Returns the user's modules behind some objects, and behind `more` modules.
    """
    homes = {_kind_of(each).__module__ for each in objects} - {"__main__"}
    modules = (reading := Reading()).with_imports([*homes, *more])
    for name in sorted({*modules, *homes}):
        now, then = _digests(name, reading), digests_when_imported(name, reading)
        changed = [file for file in then if now.get(file, then[file]) != then[file]]
        if (file := modules.get(name)) and name in sys.modules and is_outdated(sys.modules[name]):
            changed.append(file)
        if changed:
            raise InputError(
                f"{changed[0]} has changed since it was imported; reload {name}, delete it from "
                "sys.modules, or restart Python"
            )
    return modules


def digests_when_imported(name: str, reading: Reading | None = None) -> dict[Path, str]:
    """Of a module's file and those that it imports, at the last look before it was loaded."""
    spec, (first_spec, then) = _spec_of(name), _when_imported.get(name, (None, None))
    if then is None or spec is None or (first_spec is not None and first_spec is not spec):
        then = _digests(name, reading or Reading())
    _when_imported[name] = spec, then
    return then


def code_digests(objects: list[Any]) -> dict[str, Any]:
    """Of objects' state, their classes' source, and the user's modules that they import.

    Each is under its name in a sentence, so that a change can be named.
    """
    digests, modules = _traced(objects)
    parts: dict[str, Any] = {}
    for each, digest in zip(objects, digests, strict=True):
        parts.setdefault(f"the object {_kind_of(each).__name__}", []).append(digest)
    for name, file in sorted(modules.items()):
        if file:
            inner = name.count(".") + (file.name == "__init__.py")
            parts[f"the file {'/'.join(file.parts[-1 - inner :])}"] = digest_of([file])
    for module in import_graph.loaded(modules):
        for name, value in import_graph.changed_constants(module).items():
            parts[f"the constant {module.__name__}.{name}"] = repr(value)
    # A user's class counts even when it is installed.
    homes = {
        base.__module__.partition(".")[0]
        for each in objects
        for base in getattr(_kind_of(each), "__mro__", [each])
    }
    for top in sorted(homes - {*OWN_PACKAGES, *sys.stdlib_module_names, "mesa"}):
        if files := import_graph.files_of_installed(top):
            parts[f"the package {top}"] = digest_of(files)
    return parts


def users_modules(objects: list[Any]) -> list[ModuleType]:
    """Those that the objects may need, and that only this computer is sure to have."""
    return import_graph.loaded(_traced(objects)[1])


def _traced(objects: list[Any]) -> tuple[list[str], Modules]:
    """A digest of each object, and the user's modules behind them all."""
    digests, modules = [], set()
    for given in objects:
        pickler = _StablePickler(content := io.BytesIO())
        try:
            pickler.dump(given)
        except (pickle.PicklingError, TypeError) as error:
            name = _kind_of(given).__name__
            raise InputError(f"{name} must be picklable, to reach each run: {error}") from None
        digests.append(hashlib.sha256(content.getvalue()).hexdigest())
        modules |= pickler.modules
    return digests, refuse_stale(objects, modules)


def _kind_of(given: Any) -> Any:
    """An agent is given as its class, a measure perhaps as a function, and the rest as objects."""
    return given if isinstance(given, type | FunctionType) else type(given)


def _spec_of(name: str) -> Any:
    return getattr(sys.modules.get(name), "__spec__", None)


def _digests(name: str, reading: Reading) -> dict[Path, str]:
    """An installed module counts too, though not what it imports."""
    itself = Path(getattr(_spec_of(name), "origin", None) or "")
    files = reading.with_imports([name]).values() or [itself]
    return {file: reading.digest(file) for file in files if file and file.is_file()}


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
            self.modules |= _imported_by(obj)
            return obj.co_code, obj.co_consts, obj.co_names
        if isinstance(obj, ModuleType):
            # `import a.b` binds only a, so any module that has been loaded below it may be used.
            prefix = f"{obj.__name__}."
            self.modules |= {name for name in [*sys.modules] if f"{name}.".startswith(prefix)}
            return obj.__name__
        if not isinstance(obj, type | FunctionType):
            # What functools.cache or Numba has made of a function counts as that function.
            inner = getattr(obj, "__wrapped__", None) if callable(obj) else None
            return ("wrapped", inner) if isinstance(inner, FunctionType) else None
        self.modules.add(obj.__module__)
        importable = obj.__module__ != "__main__" and "<" not in obj.__qualname__
        if importable and any(map(is_superseded, getattr(obj, "__mro__", [obj]))):
            problem = (
                f"{obj.__name__} has changed in a reload; import it and make the scenario again"
            )
            raise InputError(problem)
        if importable or obj in self._seen:
            return f"{obj.__module__}:{obj.__qualname__}"
        self._seen.add(obj)
        return _class_content(obj) if isinstance(obj, type) else _function_content(obj)


def _imported_by(code: CodeType) -> set[str]:
    """As it runs. A script's own file does not count, so that its analysis can be edited freely."""
    names = set(code.co_names)
    if names & BY_NAME or any(names.issuperset(pair) for pair in BY_NAME_WITHIN):
        script = Path(code.co_filename)
        return import_graph.modules_in(script.parent if script.is_file() else Path()) - {
            script.stem
        }
    homes = [each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"]
    return {*homes, *(f"{home}.{name}" for home in homes for name in code.co_names)}


def _class_content(cls: type) -> Any:
    def written(name: str, value: Any) -> bool:
        if name == "__annotate_func__":  # which would bring in the class's line number
            return False
        if name.startswith(("__", "_abc_")):
            return (
                isinstance(value, FunctionType) and value.__globals__["__name__"] == cls.__module__
            )
        return True

    return cls.__bases__, [item for item in vars(cls).items() if written(*item)]


def _function_content(function: FunctionType) -> Any:
    names = (name for code in code_within(function.__code__) for name in code.co_names)
    used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    defaults = function.__defaults__, function.__kwdefaults__
    return function.__code__, defaults, function.__closure__, used
