"""Typed settings, shared by every kind of component."""

import math
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Self, dataclass_transform

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Discriminator, Field, Tag, model_validator
from pydantic.dataclasses import dataclass

from models.groups import Groups

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True)


@dataclass_transform(kw_only_default=True, eq_default=False)
class Configurable:
    """A subclass's annotated attributes are its settings: keyword arguments, checked on creation.

    A subclass can give an inherited setting a new default, and can have its own `__init__`.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own_init = written_init(cls)
        inherited = {name: f.type for name, f in getattr(cls, "__dataclass_fields__", {}).items()}
        annotated = {name: inherited[name] for name in inherited if name in vars(cls)}
        annotated |= get_annotations(cls, format=Format.FORWARDREF)
        cls.__annotations__ = {name: hint for name, hint in annotated.items() if name[0] != "_"}
        dataclass(cls, config=_CONFIG, kw_only=True, eq=False)
        if own_init is not None:
            cls.__init__ = own_init  # type: ignore[method-assign]


def written_init(cls: type) -> Callable[..., None] | None:
    """The class's `__init__`, if someone wrote it rather than pydantic."""
    init = cls.__init__  # type: ignore[misc]
    generated = init is object.__init__ or init.__module__.startswith("pydantic")
    return None if generated else init


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        raise ValueError("should be a number, not true or false")
    return value


def _as_label(value: Any) -> Any:
    """YAML makes a number of the group `1` or the sheet `2020`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if isinstance(value, int | float) else value


def require_sum_of_one(shares: Iterable[float], what: str) -> None:
    total = sum(shares)
    if not math.isclose(total, 1, abs_tol=0.011):  # allows 0.33 three times
        raise ValueError(f"{what} must sum to 1, not {total:g}")


def _form(value: Any) -> str:
    return "by group" if isinstance(value, Mapping) else "for all"


Label = Annotated[str, BeforeValidator(_as_label)]
Whole = Annotated[int, BeforeValidator(_not_boolean), Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]
NonNegative = Annotated[float, BeforeValidator(_not_boolean), Field(ge=0)]
Positive = Annotated[NonNegative, Field(gt=0)]
Share = Annotated[NonNegative, Field(le=1)]
ShareBelowOne = Annotated[NonNegative, Field(lt=1)]
InnerShare = Annotated[Positive, Field(lt=1)]

type OrByGroup[ForAll, ForEach] = Annotated[
    Annotated[ForAll, Tag("for all")] | Annotated[dict[Label, ForEach], Tag("by group")],
    Discriminator(_form),
]
"""One value of the first type, or a mapping from groups' labels to values of the second."""


class Timed(Configurable):
    """A component that applies during part of a run."""

    start: Whole = 0
    """The first step it applies at."""
    stop: Whole | None = None
    """The first step it no longer applies at."""

    @model_validator(mode="after")
    def _starts_before_it_stops(self) -> Self:
        if self.stop is not None and self.stop <= self.start:
            raise ValueError(f"stop ({self.stop}) must come after start ({self.start})")
        return self

    def applies_at(self, step: int) -> bool:
        return self.start <= step and (self.stop is None or step < self.stop)

    def check_groups(self, groups: Groups) -> None:
        """Raise a ValueError if the settings do not fit a network's groups, before any run."""
