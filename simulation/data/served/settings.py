"""What to audit."""

from typing import Annotated, Any, Literal

from pydantic import Field

from models.settings import Count, Label
from simulation import limits
from simulation.data.settings import TableSettings
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.source import TableSource, refuse_unknown_columns
from simulation.errors import InputError
from simulation.validation import Listed

_COLUMNS = ("user", "item", "rank", "score", "id", "group", "source", "target", "weight")


class AuditSettings(GroupSettings, TableSettings):
    lists: TableSource
    people: TableSource
    edges: TableSource | None = None
    directed: bool | None = None
    """By default as `edges` declares, and else false."""
    k: Annotated[tuple[Annotated[Count, Field(le=limits.LIST_LENGTH)], ...], Listed] = ()
    by: Annotated[tuple[Label, ...], Listed] = ()
    """Columns whose values are measured apart."""
    candidates: Literal["all", "two_hop"] = "all"
    """Whom the random baseline draws from."""
    measures: Any = None
    one_list: bool = False
    """Whether a user's rows are surely one list, even where they look like several."""

    def __post_init__(self) -> None:
        self.by = tuple(dict.fromkeys(self.by))
        if taken := next((name for name in self.by if name.lower() in (*_COLUMNS, "k")), None):
            raise InputError(
                f"cannot be {taken!r}, which has a meaning of its own. Give the column another "
                f"name, as in `columns: {{my_{taken}: {taken}}}`",
                "by",
            )
        for key, is_set in {
            "candidates": self.candidates != "all",
            "directed": self.directed,
        }.items():
            if is_set and not self.edges:
                raise InputError("needs edges", key)
        if series := next((key for key, each in self.sources().items() if each.is_series), None):
            raise InputError(
                "should be one table or graph; use a table and `by` for several", series
            )
        known = [*_COLUMNS, "type", *self.by, *self.columns_to_read()]
        refuse_unknown_columns(self, self.sources(), known)
