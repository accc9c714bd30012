"""Paths that were typed as overrides, and so may start at the working folder."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from simulation.data.tables.source import TABLE_KEYS
from simulation.errors import InputError


def with_typed_paths(override: Any, scenario_folder: Path, keys: tuple[str, ...] = ()) -> Any:
    """With the full path of each of a network's files that lies in the working folder instead."""
    if isinstance(override, Mapping):
        return {
            key: with_typed_paths(value, scenario_folder, (*keys, *str(key).split(".")))
            for key, value in override.items()
        }
    if "network" not in keys or keys[-1] not in (*TABLE_KEYS, "file", "folder"):
        return override
    if isinstance(override, list | tuple):
        return [with_typed_paths(each, scenario_folder, keys) for each in override]
    if not (isinstance(override, str | PathLike) and (typed := Path(override)).exists()):
        return override
    if (beside := scenario_folder / typed).exists():
        if typed.samefile(beside):
            return override
        raise InputError(
            f"could be {typed.absolute()} or {beside}; give its full path", ".".join(keys)
        )
    return str(typed.absolute())
