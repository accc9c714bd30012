"""Whether code in memory is still what its file says."""

import inspect
import marshal
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any


def is_outdated(module: ModuleType) -> bool:
    """Whether its file was edited after the import, even before fairloop first saw it."""
    loader = getattr(module, "__loader__", None)
    if type(loader) is not SourceFileLoader:  # such as pytest's, which rewrites the code
        return False
    written = _compiled(Path(loader.path).read_bytes(), loader.path)
    names = {code.co_qualname for code in written}
    loaded = [code for each in [*vars(module).values()] for code in _code_of(each)]
    loaded = [code for code in loaded if code.co_filename == loader.path]
    cached = Path(getattr(module.__spec__, "cached", None) or "")
    if not sys.dont_write_bytecode and os.access(cached.parent, os.W_OK):
        with suppress(OSError, EOFError, ValueError):
            loaded.append(marshal.loads(cached.read_bytes()[16:]))  # the import left what it ran
    return any(code.co_qualname in names and code not in written for code in loaded)


def is_superseded(given: Any) -> bool:
    """Whether a function or class is from before a reload that changed it."""
    current = getattr(sys.modules.get(given.__module__), given.__qualname__, given)
    if given in getattr(current, "__mro__", [current]) or type(current) is not type(given):
        return False
    return current.__qualname__ == given.__qualname__ and _content(current) != _content(given)


def _content(given: Any) -> Any:
    plain = {n: repr(v) for n, v in vars(given).items() if isinstance(v, int | float | str | None)}
    plain.pop("__doc__", None)
    return plain, set(_code_of(given)), repr(getattr(inspect.unwrap(given), "__defaults__", None))


def _code_of(given: Any) -> list[CodeType]:
    """Of a function, or of a class's own methods."""
    members = vars(given).values() if isinstance(given, type) else [given]
    functions = (inspect.unwrap(each) for each in members if inspect.isroutine(each))
    return [each.__code__ for each in functions if isinstance(each, FunctionType)]


@lru_cache(maxsize=256)
def _compiled(source: bytes, path: str) -> set[CodeType]:
    with suppress(SyntaxError, ValueError):
        return set(code_within(compile(source, path, "exec", dont_inherit=True)))
    return set()


def code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_within(constant)
