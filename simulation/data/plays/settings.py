"""The settings that say which ratings to read, and how."""

from dataclasses import fields
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from simulation.data.cache import parsed_once
from simulation.data.datasets import dataset_named
from simulation.data.datasets.files import local_files
from simulation.data.plays.plays import Plays
from simulation.data.settings import TableSettings, checked_folder
from simulation.data.tables.groups import GroupSettings
from simulation.data.tables.source import (
    TableSource,
    digest_once,
    refuse_unknown_columns,
)
from simulation.errors import InputError, within

COLUMNS = ("user", "item", "rating")


class PlayData(GroupSettings, TableSettings):
    """A named data set, or a user's own table."""

    dataset: str | None = None
    folder: str | Path | None = None
    """Of a data set that cannot be downloaded; by default `$FAIRLOOP_DATA/<name>`."""
    ratings: TableSource | None = None
    people: TableSource | None = None
    """Gives the users' groups, in place of their mainstreaminess."""
    repeats: Literal["sum", "mean"] | None = None
    """What several rows for one user and item make."""

    def __post_init__(self) -> None:
        if (self.dataset is None) == (self.ratings is None):
            raise InputError("needs one of dataset and ratings")
        with within("dataset"):
            dataset = dataset_named(self.dataset, "ratings") if self.dataset else None
        self.folder = checked_folder(self.folder, dataset)
        for field in fields(GroupSettings):
            if not self.people and getattr(self, field.name) != field.default:
                raise InputError("needs a `people` table", field.name)
        if (self.minority is None) != (self.majority is None):
            raise InputError(
                "on ratings, minority and majority only merge values: give both or none"
            )
        if self.dataset and self.columns and not self.people:
            raise InputError("is for your own table of ratings", "columns")
        of_people = ["id", "group", *self.columns_to_read()] if self.people else []
        refuse_unknown_columns(self, self.sources(), [*COLUMNS, *of_people])

    @cached_property
    def own_files(self) -> dict[Path, str]:
        """Those that have no published checksum, with their digests."""
        if self.ratings:
            return self.ratings.files()
        dataset = dataset_named(self.dataset or "", "ratings")
        paths = local_files(dataset.name, dataset.local_files, self.folder)
        return {path: digest_once(path) for path in paths.values()}

    def checksums(self) -> dict[str, str]:
        given = {key: source.digest for key, source in self.sources().items()}
        if self.ratings:
            return given
        own = {path.name: digest for path, digest in self.own_files.items()}
        return (own or dataset_named(self.dataset or "", "ratings").checksums()) | given

    @cached_property
    def plays(self) -> Plays:
        """Read once for all settings that would give the same."""
        from simulation.data.plays.building import build_plays  # pandas is slow to import

        key = self._content_key(PlayData, self.checksums())
        return parsed_once(key, None if self.people else self.dataset, partial(build_plays, self))
