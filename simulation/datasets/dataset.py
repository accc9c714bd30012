"""What a named data set is."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulation.datasets.files import locate

if TYPE_CHECKING:
    import pandas as pd

GITHUB = "https://raw.githubusercontent.com"

Tables = dict[str, "pd.DataFrame"]
"""`people`, and `edges` or `memberships`: the tables that a user would bring."""


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    url: str
    """Of the folder that holds the files."""
    defaults: dict[str, Any]
    """The replay settings that suit it."""
    parse: Callable[[dict[str, Path]], Tables]

    def checksums(self) -> dict[str, str]:
        """Each file's SHA-256, from the list that ships beside the data set's module."""
        text = (resources.files(__package__) / f"{self.name}.sha256").read_text("ascii")
        return {file: digest for digest, file in map(str.split, text.splitlines())}

    def files(self) -> dict[str, Path]:
        return locate(self.name, self.url, self.checksums())

    def read(self) -> Tables:
        return self.parse(self.files())


def read_text_cells(path: Path, **options: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.read_csv(path, dtype=str, na_filter=False, **options)
