"""Settings with their defaults filled in, in a form that loads again."""

from collections.abc import Mapping
from typing import Any

from simulation.scenario.components import as_written
from simulation.scenario.overrides import BY_GROUP, Settings


def factored(variants: list[Settings]) -> tuple[Settings, list[Settings]]:
    """What complete settings have in common, and the overrides that give each of them back."""
    common: Settings = {}
    rests: list[Settings] = [{} for _ in variants]
    for key, first in variants[0].items():
        values = [variant[key] for variant in variants]
        if all(value == first for value in values):
            common[key] = first
            continue
        if key not in BY_GROUP and all(
            isinstance(v, dict) and v.keys() == first.keys() and v.get("kind") == first.get("kind")
            for v in values
        ):
            common[key], values = factored(values)
        for rest, value in zip(rests, values, strict=True):
            rest[key] = value
    return common, rests


def under_a_sweep(
    written: Settings, variants: list[Settings], swept: list[str], arms: dict[str, Settings]
) -> Settings:
    """What was written, with the defaults that neither the sweep nor an arm has a say in."""
    settings = {}
    for key, first in variants[0].items():
        paths = [path for path in swept if path.partition(".")[0] == key]
        overrides = [arm[key] for arm in arms.values() if key in arm]
        values = [variant[key] for variant in variants]
        if not paths and not overrides and all(value == first for value in values):
            settings[key] = first
        elif key in written:
            settings[key] = as_written(written[key])
            kind_is_swept = {key, f"{key}.kind"} & set(paths)
            if not kind_is_swept and all(override is None for override in overrides):
                settings[key] = _with_agreed(settings[key], values, key, paths)
    return settings


def _with_agreed(component: Any, descriptions: list[Any], name: str, swept: list[str]) -> Any:
    alike = [each for each in descriptions if isinstance(each, dict)]
    if not alike or component is None:
        return component
    own = component if isinstance(component, Mapping) else {"kind": component}
    agreed = {
        key: value
        for key, value in alike[0].items()
        if all(key in each and each[key] == value for each in alike)
        and not any(f"{path}.".startswith(f"{name}.{key}.") for path in swept)
    }
    return {**own, **agreed}
