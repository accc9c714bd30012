"""A setting that can change from step to step: a number, `{start, end}`, or a value per step."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

import numpy as np
from pydantic import BeforeValidator, Discriminator, Tag

from models import Floats
from simulation.errors import InputError, refuse_unknown_keys


class Ramp[T](TypedDict):
    """Linear from the first step to the last."""

    start: T
    end: T


def only_keys(*keys: str) -> BeforeValidator:
    def check(value: Mapping[str, Any]) -> Mapping[str, Any]:
        refuse_unknown_keys(value, keys)
        return value

    return BeforeValidator(check)


def is_per_group(value: Any) -> bool:
    return isinstance(value, Mapping) and {"start", "end"}.isdisjoint(value)


def _form(value: Any) -> str:
    if isinstance(value, Mapping):
        return "a ramp"
    return "a list" if isinstance(value, list | tuple | range | np.ndarray) else "a number"


type Schedule[T] = Annotated[
    Annotated[T, Tag("a number")]
    | Annotated[Ramp[T], only_keys("start", "end"), Tag("a ramp")]
    | Annotated[list[T], Tag("a list")],
    Discriminator(_form),
]


def values_of(schedule: Schedule[Any], steps: int, key: str) -> Floats:
    """The value at each step. `key` names the setting in errors."""
    if isinstance(schedule, dict):
        return np.linspace(float(schedule["start"]), float(schedule["end"]), steps)
    if isinstance(schedule, list) and len(schedule) != steps:
        raise InputError(f"has {len(schedule)} values, but there are {steps} steps", key)
    return np.full(steps, schedule, float)
