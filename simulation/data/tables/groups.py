"""Who is in the minority, who in the majority, and who in neither."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from models.settings import Configurable
from simulation.data.tables.layout import Label
from simulation.errors import InputError


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, tuple | set) else value


Values = Annotated[Label | Annotated[list[Label], Field(min_length=1)], BeforeValidator(_listed)]


class GroupSettings(Configurable):
    """The values of a people table's `group` that make the two groups."""

    minority: Values | None = None
    majority: Values | None = None
    gender_from: str | None = None
    """A column of names to estimate gender from, in place of `group`."""


def settle_minority(
    load_report: dict[str, Any], sizes: list[tuple[int, int]], when: str
) -> tuple[bool, dict[str, Any]]:
    """Whether the first group is the minority, and a Grouping's load report that says so.

    `sizes` are the two groups' at several times, which `when` names, and which must agree.
    """
    one, other = load_report["minority"], load_report["majority"]
    signs = {a < b for a, b in sizes if a != b} if load_report["minority_by_size"] else {True}
    if len(signs) != 1:
        counts = ", ".join(f"{a:,} to {b:,}" for a, b in list(dict.fromkeys(sizes))[:6])
        raise InputError(
            f"required, because neither {one!r} nor {other!r} is clearly the smaller group: "
            f"they are {counts}{f' {when}' if len(set(sizes)) > 1 else ''}",
            "minority",
        )
    is_first = signs.pop()
    return is_first, load_report | ({} if is_first else {"minority": other, "majority": one})
