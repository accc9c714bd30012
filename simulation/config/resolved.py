"""Settings with their defaults filled in, in a form that loads again."""

from collections.abc import Mapping
from typing import Any

from simulation.config.components import as_written
from simulation.config.overrides import Settings


def factored(variants: list[Settings]) -> tuple[Settings, list[Settings]]:
    """What complete settings have in common, and the overrides that give each of them back."""
    common: Settings = {}
    rests: list[Settings] = [{} for _ in variants]
    for key, first in variants[0].items():
        values = [variant[key] for variant in variants]
        if all(value == first for value in values):
            common[key] = first
            continue
        if all(
            isinstance(v, dict) and v.keys() == first.keys() and v.get("kind") == first.get("kind")
            for v in values
        ):
            common[key], values = factored(values)
        for rest, value in zip(rests, values, strict=True):
            rest[key] = value
    return common, rests


def under_a_sweep(written: Settings, variants: list[Settings]) -> Settings:
    """What was written, with every default that all complete variants agree on.

    The others stay unsaid, since a default can depend on a swept value.
    """
    settings = {}
    for key, first in variants[0].items():
        values = [variant[key] for variant in variants]
        if all(value == first for value in values):
            settings[key] = first
        elif key in written:
            settings[key] = _with_agreed(as_written(written[key]), values)
    return settings


def _with_agreed(component: Any, descriptions: list[Any]) -> Any:
    own = component if isinstance(component, Mapping) else {"kind": component}
    alike = [d for d in descriptions if isinstance(d, dict) and d["kind"] == own.get("kind")]
    if not alike:
        return component
    agreed = {
        key: value
        for key, value in alike[0].items()
        if all(key in d and d[key] == value for d in alike)
    }
    return {"kind": own["kind"], **own, **agreed}
