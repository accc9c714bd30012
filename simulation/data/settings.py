"""What the settings of replays, ratings, audits and calibrations share."""

import hashlib
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

from simulation.data.datasets.dataset import Dataset
from simulation.data.tables.layout import Layout
from simulation.data.tables.source import TABLE_KEYS, Source, full_path
from simulation.errors import InputError


class TableSettings(Layout):
    """Some of these name a user's tables, and the layout applies to them all."""

    def sources(self) -> dict[str, Source]:
        """The user's own tables, by their settings."""
        return {key: source for key in TABLE_KEYS if (source := getattr(self, key, None))}

    def files(self) -> dict[Path, str]:
        """The user's own files, with their checksums as they were read."""
        return dict(item for source in self.sources().values() for item in source.files().items())

    def description(self) -> dict[str, Any]:
        return vars(self) | {key: each.description() for key, each in self.sources().items()}

    def _content_key(self, of: type[TableSettings], *content: Any) -> str:
        """The same whenever the settings of a class read the same content in the same way."""
        settings = {field.name: getattr(self, field.name) for field in fields(of)}
        sources = {key: (each.name(key), each.own_layout) for key, each in self.sources().items()}
        parts = [settings | sources | {"folder": None}, *content]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def checked_folder(folder: str | Path | None, dataset: Dataset | None) -> str | None:
    """The full path of the setting `folder`."""
    if folder is not None and (dataset is None or dataset.url):
        raise InputError("is only for a data set that cannot be downloaded", "folder")
    return None if folder is None else str(full_path(folder))
