"""The modules behind a user's classes, and whether they still are what their files say."""

import ast
import importlib.util
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from simulation.config.user_code import digest_of
from simulation.errors import InputError

OWN_PACKAGES = ("metrics", "models", "simulation")

_when_first_seen: dict[str, tuple[Any, str]] = {}
"""Each module's spec, which a reload renews, and the digest of the files behind it."""


def files_of(top: str) -> set[Path]:
    """Of a top-level module or a whole package, without importing it."""
    files = (place.rglob("*.py") if place.is_dir() else [place] for place in _places(top))
    return {file for some in files for file in some}


def with_imports(modules: Iterable[str]) -> set[str]:
    """The top-level names of those that are the user's own, and of all such that they import."""
    found: set[str] = set()
    waiting = {name.partition(".")[0] for name in modules}
    while waiting:
        if _is_users(top := waiting.pop()):
            found.add(top)
            waiting |= {name for file in files_of(top) for name in _parsed(file.read_bytes())[0]}
            waiting -= found
    return found


def loaded(tops: set[str]) -> list[ModuleType]:
    return [
        module
        for name, module in sorted(sys.modules.copy().items())
        if name.partition(".")[0] in tops and getattr(module, "__name__", None) == name
    ]


def refuse_stale(tops: set[str]) -> None:
    """Python does not import a module twice, so an edit would otherwise go unnoticed."""
    digests = {
        top: digest_of(file for each in with_imports([top]) for file in files_of(each))
        for top in tops
    }
    for module in loaded(tops):
        now = module.__spec__, digests[module.__name__.partition(".")[0]]
        if _when_first_seen.setdefault(module.__name__, now)[0] is not now[0]:
            _when_first_seen[module.__name__] = now
        if _when_first_seen[module.__name__][1] != now[1]:
            raise InputError(
                f"{module.__name__}, or code that it imports, has changed since it was imported; "
                "reload it, or restart Python"
            )


def changed_constants(module: ModuleType) -> dict[str, Any]:
    """Those that its file sets once, but that someone has since set otherwise."""
    if not str(file := getattr(module, "__file__", None)).endswith(".py"):
        return {}
    written = _parsed(Path(str(file)).read_bytes())[1]
    now = {name: getattr(module, name, value) for name, value in written.items()}
    return {name: value for name, value in now.items() if repr(value) != repr(written[name])}


def _is_users(top: str) -> bool:
    if top in (*OWN_PACKAGES, *sys.stdlib_module_names, "__main__"):
        return False
    return any(not _is_installed(place) for place in _places(top))


def _is_installed(place: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(place.parts)


def _places(top: str) -> list[Path]:
    """A package's folders, or a module's file."""
    spec = getattr(sys.modules.get(top), "__spec__", None)
    with suppress(ImportError, ValueError):
        spec = spec or importlib.util.find_spec(top)
    if spec is None:
        return []
    places = spec.submodule_search_locations or [spec.origin] * str(spec.origin).endswith(".py")
    return [Path(place).resolve() for place in places if Path(place).exists()]


@lru_cache(maxsize=1024)
def _parsed(source: bytes) -> tuple[set[str], dict[str, Any]]:
    """The top-level names that it imports anywhere, and its plain constants."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return set(), {}
    imports: list[str] = []
    stores: Counter[str] = Counter()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            imports.append(node.module)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            stores[node.id] += 1
    constants = {}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                with suppress(ValueError, TypeError, SyntaxError):
                    literal = ast.literal_eval(value or "")
                    if stores[name] == 1 and isinstance(literal, int | float | str | tuple):
                        constants[name] = literal
    return {name.partition(".")[0] for name in imports}, constants
