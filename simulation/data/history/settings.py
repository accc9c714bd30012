"""The settings that say which real network to read, and how."""

from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from simulation.data.cache import parsed_once
from simulation.data.datasets import dataset_named
from simulation.data.datasets.files import files_matching, listing_digest
from simulation.data.history.every import Every, Moment
from simulation.data.history.history import History
from simulation.data.settings import TableSettings, checked_folder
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
    folder: str | Path | None = None
    """Of a data set that cannot be downloaded; by default `$FAIRLOOP_DATA/<name>`."""
    edges: TableSource | None = None
    memberships: TableSource | None = None
    people: TableSource | None = None
    directed: bool | None = None
    """By default as a graph or a file declares, and else false."""
    every: Every | None = None
    since: Moment | None = None
    """A time. Rows from before it are left out, as are those from after `until`."""
    until: Moment | None = None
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
        self.folder = checked_folder(
            self.folder, dataset_named(self.dataset) if self.dataset else None
        )
        if self.edges and self.edges.is_series and self.every is not None:
            raise InputError(
                "does not apply to a list of graphs, each of which is a period", "every"
            )
        if self.link_when and self.edges:
            raise InputError("applies to memberships, not to edges", "link_when")
        known = [*_COLUMNS, *(self.feature_columns or {}), *self.columns_to_read()]
        refuse_unknown_columns(self, self.sources(), known)

    def checksums(self) -> dict[str, str]:
        return self._of_the_dataset | {key: each.digest for key, each in self.sources().items()}

    def local_files(self) -> dict[str, Path]:
        """Those of a data set that the user brings."""
        if not (self.dataset and (pattern := dataset_named(self.dataset).local_pattern)):
            return {}
        return files_matching(self.dataset, pattern, self.folder)

    @cached_property
    def _of_the_dataset(self) -> dict[str, str]:
        if files := self.local_files():
            return {"files": listing_digest(files)}
        return dataset_named(self.dataset).checksums() if self.dataset else {}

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
