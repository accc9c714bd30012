"""Finding what a user has typed: a scenario, shipped or not, and the files of its overrides."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from simulation.data.tables.source import TABLE_KEYS
from simulation.errors import InputError, suggestion, within
from simulation.scenario.overrides import merged
from simulation.scenario.yaml_text import read_yaml, yaml_opening


def shipped_scenarios() -> dict[str, Path]:
    folder = Path(__file__).parents[2] / "scenarios"
    paths = [*sorted(folder.glob("*.yaml")), *sorted(folder.glob("*/*.yaml"))]
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def question_of(path: Path) -> str | None:
    """The comment that a scenario's file opens with, if it asks something."""
    asked = re.match(r"\s*#+ *(.{1,300}\?)[ \t]*(\r?\n|\0)", yaml_opening(path))
    return asked[1] if asked else None


def find_scenario(source: str | PathLike[str]) -> Path:
    path, shipped = Path(source).expanduser(), shipped_scenarios()
    if path.is_file():
        return path
    if str(source) in shipped:
        return shipped[str(source)]
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a scenario file")
    hint = suggestion(path.stem, shipped)
    raise InputError(f"there is no file {path}, and no shipped scenario of that name; {hint}")


def with_typed_paths(override: Any, scenario_folder: Path, keys: tuple[str, ...] = ()) -> Any:
    """With the full path of each of its files that lies in the working folder instead."""
    if isinstance(override, Mapping):
        return {
            key: with_typed_paths(value, scenario_folder, (*keys, *str(key).split(".")))
            for key, value in override.items()
        }
    is_table = "network" in keys and keys[-1] in (*TABLE_KEYS, "file", "folder")
    if not (is_table or (keys[-1:] == ("feedback",) and _is_yaml(str(override)))):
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


def with_feedback_files(settings: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With what a file holds in place of `feedback: some/feedback.yaml`, here and in each arm."""
    settings, given = dict(settings), settings.get("feedback")
    own = dict(given) if isinstance(given, Mapping) else {"kind": given}
    if isinstance(name := own.pop("kind", None), str | PathLike) and _is_yaml(name):
        with within("feedback"):
            held = read_yaml(folder / Path(name).expanduser())
            if not (isinstance(held, Mapping) and held.keys() == {"feedback"}):
                raise InputError(f"{name} should hold a block `feedback:`, and nothing else")
        settings |= merged(held, {"feedback": own})
    if isinstance(arms := settings.get("arms"), Mapping):
        settings["arms"] = {n: arm and with_feedback_files(arm, folder) for n, arm in arms.items()}
    return settings


def _is_yaml(name: str | PathLike[str]) -> bool:
    return Path(name).suffix.lower() in (".yaml", ".yml")
