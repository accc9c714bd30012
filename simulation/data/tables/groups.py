"""The settings that say who is in which group, and which group is the minority."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from models import Groups
from models.groups import folded
from models.settings import Configurable, Label
from simulation.errors import InputError
from simulation.validation import as_list


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple | set) else value


_Labels = Annotated[list[Label], Field(min_length=1)]
Values = Annotated[Label | _Labels, BeforeValidator(_listed)]
_Columns = Annotated[
    _Labels | Annotated[dict[Label, Values | None], Field(min_length=1)],
    BeforeValidator(lambda given: given if isinstance(given, Mapping) else as_list(given)),
]


class GroupSettings(Configurable):
    """How a people table makes groups. By default, each value of its column `group` is one."""

    groups: _Columns | None = None
    """Columns to cross; or for each, the values that count, with None for all."""
    minority: Values | None = None
    majority: Values | None = None
    others: Literal["drop", "keep"] = "drop"
    """What becomes of people in no group. Kept, they are a group of their own."""
    gender_from: str | None = None
    """A column of names to estimate gender from, in place of `group`."""

    def group_columns(self) -> dict[str, list[str] | None]:
        """Each with the values that count."""
        given = self.groups or ["group"]
        if isinstance(given, dict):
            return {
                column: None if values is None else as_list(values)
                for column, values in given.items()
            }
        return dict.fromkeys(given)

    def is_estimated(self, column: str) -> bool:
        return bool(self.gender_from) and folded(column) in ("group", "gender")

    def columns_to_read(self) -> list[str]:
        own = self.group_columns()
        return [str(self.gender_from) if self.is_estimated(column) else column for column in own]


def settle_minority(
    load_report: dict[str, Any], sizes: list[tuple[int, ...]], when: str
) -> tuple[bool, dict[str, Any]]:
    """Whether minority and majority must change places, and a Grouping's load report after that.

    `sizes` are the groups' at several times, which `when` names, and which must agree.
    """
    if not load_report["minority_by_size"]:
        return False, load_report
    one, other = load_report["minority"], load_report["majority"]
    both = list(dict.fromkeys((each[1], each[0]) for each in sizes))
    if len(signs := {a > b for a, b in both if a != b}) != 1:
        counts = ", ".join(f"{a:,} to {b:,}" for a, b in both[:6])
        raise InputError(
            f"required, because neither {one!r} nor {other!r} is clearly the smaller group: "
            f"they are {counts}{f' {when}' if len(both) > 1 else ''}",
            "minority",
        )
    is_larger = signs.pop()
    return is_larger, load_report | ({"minority": other, "majority": one} if is_larger else {})


def swapped(groups: Groups) -> Groups:
    """With the majority, whose code is 0, as the minority, whose code is 1."""
    majority, minority, *others = groups.labels
    codes = np.where(groups.codes < 2, 1 - groups.codes, groups.codes)
    return replace(groups, codes=codes, labels=(minority, majority, *others), protected=(majority,))
