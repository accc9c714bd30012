"""Which of a user's modules stand behind their code, found by reading it."""

import ast
import importlib.util
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from inspect import isdatadescriptor
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from simulation.own_code import OWN_PACKAGES, digest_of

BY_NAME = {
    *("import_module", "__import__", "resolve_name", "spec_from_file_location"),
    *("run_module", "run_path", "exec", "pickle", "cloudpickle", "dill", "joblib"),
}
"""Functions and libraries that can import a module which no statement names."""
BY_NAME_WITHIN = {("torch", "load"), ("sys", "path")}

Modules = dict[str, Path | None]
"""Each module's file by its full name. A folder without an `__init__.py` has none."""


class _Source(NamedTuple):
    imports: set[str]
    """With dots in front if they are relative. Some may be attributes, and no modules."""
    imports_by_name: bool
    """Whether it may import something whose name it works out as it runs."""
    constants: dict[str, Any]


class Reading:
    """One look at the user's files, which reads each once, however many modules import it."""

    def __init__(self) -> None:
        self._module = cache(_file_and_imports)
        self.digest: Callable[[Path], str] = cache(lambda file: digest_of([file]))

    def with_imports(self, modules: Iterable[str]) -> Modules:
        """Those that are the user's own, and all such that they import, wherever in their code."""
        found: Modules = {}
        seen, waiting = set(), set(modules)
        while waiting:
            seen.add(name := waiting.pop())
            if module := self._module(name):
                found[name], imports = module
                waiting |= imports - seen
        return found


def _file_and_imports(name: str) -> tuple[Path | None, set[str]] | None:
    """Of a module that is the user's own."""
    if (place := _place_of(name)) is None:
        return None
    imports = {name.rpartition(".")[0]}
    if not place.is_file():
        return None, imports
    source = _parsed(place.read_bytes())
    package = name if place.name == "__init__.py" else name.rpartition(".")[0]
    imports |= {_absolute(each, package) for each in source.imports}
    imports |= {f"{name}.{each}" for each in getattr(sys.modules.get(name), "__all__", ())}
    imports |= modules_in(place.parent, package) if source.imports_by_name else set()
    return place, imports


def modules_in(folder: Path, package: str = "") -> set[str]:
    """All that code in a folder could import by a name that it works out."""
    files = folder.rglob("*.py") if package else [*folder.glob("*.py"), *folder.glob("*/*.py")]
    paths = (file.relative_to(folder).with_suffix("").parts for file in files)
    return {".".join([package, *parts]).strip(".").removesuffix(".__init__") for parts in paths}


def files_of_installed(top: str) -> set[Path]:
    """Of a whole package or a module that is installed, and so not followed by `with_imports`."""
    spec = getattr(sys.modules.get(top), "__spec__", None)
    places = map(Path, spec.submodule_search_locations or [spec.origin or ""]) if spec else ()
    files = (p.rglob("*.py") if p.is_dir() else [p] for p in places if _is_installed(p))
    return {file for some in files for file in some}


def loaded(modules: Modules) -> list[ModuleType]:
    return [
        module
        for name in sorted(modules)
        if (module := sys.modules.get(name)) and getattr(module, "__name__", None) == name
    ]


def changed_constants(module: ModuleType) -> dict[str, Any]:
    """Those that its file sets once, at the top or in a class, and someone has set since."""
    if not str(file := getattr(module, "__file__", None)).endswith(".py"):
        return {}
    written = _parsed(Path(str(file)).read_bytes()).constants
    now: dict[str, Any] = {}
    for name, value in written.items():
        with suppress(AttributeError):
            own = attrgetter(name)(module)
            is_made_by_class = isinstance(own, Enum) or isdatadescriptor(own)
            now |= {} if is_made_by_class or repr(own) == repr(value) else {name: own}
    return now


def set_constants(module: ModuleType, constants: dict[str, Any]) -> None:
    for name, value in constants.items():
        *owner, last = name.split(".")
        setattr(getattr(module, *owner) if owner else module, last, value)


def _place_of(name: str) -> Path | None:
    """The file or folder of a module of the user's own, found without importing anything."""
    top, *inner = name.split(".")
    if top in ("", *OWN_PACKAGES, *sys.stdlib_module_names, "__main__"):
        return None
    spec = getattr(sys.modules.get(top), "__spec__", None)
    with suppress(ImportError, ValueError):
        spec = spec or importlib.util.find_spec(top)
    if spec and _is_installed(Path(spec.origin or "")):
        return None
    for part in inner:
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    if spec is None:
        return None
    is_source = str(spec.origin).endswith(".py")
    places = [spec.origin] if is_source else list(spec.submodule_search_locations or ())
    place = Path(str(places[0])).resolve() if places else None
    return place if place and place.exists() and not _is_installed(place) else None


def _is_installed(place: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts)


def _absolute(name: str, package: str) -> str:
    with suppress(ImportError):
        return importlib.util.resolve_name(name, package)
    return ""


@lru_cache(maxsize=1024)
def _parsed(source: bytes) -> _Source:
    try:
        tree = ast.parse(source)
    except SyntaxError, ValueError:
        return _Source(set(), False, {})
    imports, by_name = set(), False
    stores: Counter[str] = Counter()
    tree.body = [each for each in tree.body if not _only_as_a_script(each)]
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                imports |= {alias.name for alias in names}
            case ast.ImportFrom(module, names, level):
                home = "." * level + (f"{module}." if module else "")
                imports |= {home + alias.name for alias in names} | {"." * level + (module or "")}
            case ast.Call(
                ast.Name("import_module") | ast.Attribute(_, "import_module"),
                [ast.Constant(str(name)), *_],
            ):
                imports.add(name)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name)) if name in BY_NAME:
                by_name = True
            case ast.Attribute(ast.Name(owner), name) if (owner, name) in BY_NAME_WITHIN:
                by_name = True
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                stores[name] += 1
            case ast.Attribute(ast.Name(name), "append" | "extend" | "update" | "setdefault"):
                stores[name] += 1
            case ast.Attribute(owner, name, ast.Store()) if ast.unparse(owner) != "self":
                stores[f".{name}"] += 1
    constants = {name: value for name, value in _literals(tree.body) if stores[name] == 1}
    for cls in (each for each in tree.body if isinstance(each, ast.ClassDef)):
        constants |= {f"{cls.name}.{n}": v for n, v in _literals(cls.body) if not stores[f".{n}"]}
    return _Source(imports, by_name or not BY_NAME.isdisjoint(imports), constants)


def _literals(body: list[ast.stmt]) -> Iterator[tuple[str, Any]]:
    """An empty list or dict is a cache or a log, and no setting."""
    for statement in body:
        match statement:
            case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
                targets = ([name] for name in names)
                yield from _literals([*map(ast.Assign, targets, values, strict=False)])
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                with suppress(ValueError, TypeError, SyntaxError):
                    literal = ast.literal_eval(value or "")
                    if literal not in ([], {}) and not isinstance(literal, set):
                        yield name, literal


def _only_as_a_script(statement: ast.stmt) -> bool:
    is_branch = isinstance(statement, ast.If) and not statement.orelse
    return is_branch and ast.unparse(statement).startswith("if __name__ == '__main__':")
