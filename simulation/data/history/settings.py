"""The settings that say which real network to read, and how."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from simulation.data.cache import parsed_once
from simulation.data.datasets import dataset_named
from simulation.data.history.every import Every
from simulation.data.history.history import History
from simulation.data.settings import TableSettings
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.source import TableSource, refuse_unknown_columns
from simulation.errors import InputError, within
from simulation.validation import as_list

_COLUMNS = ("source", "target", "time", "weight", "type", "event", "id", "group", "joined")

FeatureKind = Literal["auto", "category", "number", "text"]


def _kinds_by_column(given: Any) -> Any:
    return given if isinstance(given, Mapping) else dict.fromkeys(as_list(given), "auto")


class RealData(GroupSettings, TableSettings):
    """A named data set, or a user's own tables."""

    dataset: str | None = None
    edges: TableSource | None = None
    memberships: TableSource | None = None
    people: TableSource | None = None
    directed: bool | None = None
    """By default as a graph or a file declares, and else false."""
    every: Every | None = None
    link_when: Literal["same_time", "any_time"] | None = None
    """Whether people who were at one event at different times are linked."""
    feature_columns: Annotated[dict[str, FeatureKind], BeforeValidator(_kinds_by_column)] | None = (
        None
    )

    def __post_init__(self) -> None:
        given = [key for key in ("dataset", "edges", "memberships") if getattr(self, key)]
        if len(given) != 1:
            but = f", not {' and '.join(given)}" if given else ""
            raise InputError(f"needs one of dataset, edges and memberships{but}")
        if self.dataset:
            self._take_defaults(self.dataset)
        elif not (self.people or (self.edges and self.edges.has_nodes)):
            raise InputError("required: a table with the columns id and group", "people")
        if self.edges and self.edges.is_series and self.every is not None:
            raise InputError(
                "does not apply to a list of graphs, each of which is a period", "every"
            )
        if self.link_when and self.edges:
            raise InputError("applies to memberships, not to edges", "link_when")
        known = [*_COLUMNS, *(self.feature_columns or {}), *self.columns_to_read()]
        refuse_unknown_columns(self, self.sources(), known)

    def checksums(self) -> dict[str, str]:
        named = dataset_named(self.dataset).checksums() if self.dataset else {}
        return named | {key: source.digest for key, source in self.sources().items()}

    @cached_property
    def history(self) -> History:
        """Read once for all settings that would give the same."""
        from simulation.data.history.building import build_history  # pandas is slow to import
        from simulation.data.tables.names import names_version

        key = self._content_key(RealData, self.checksums(), self.gender_from and names_version())
        public = None if self.people else self.dataset
        return parsed_once(key, public, partial(build_history, self))

    def _take_defaults(self, name: str) -> None:
        with within("dataset"):
            defaults = dict(dataset_named(name).defaults)
        if self.people:
            defaults.pop("gender_from", None)
        has_other_groups = self.groups or (not self.people and "group" in (self.columns or {}))
        if self.majority is not None or has_other_groups:
            del defaults["minority"]
        for key, value in defaults.items():
            if getattr(self, key, value) is None:
                setattr(self, key, value)
