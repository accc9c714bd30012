"""What a named data set is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simulation.data.datasets.files import locate

if TYPE_CHECKING:
    import pandas as pd

GITHUB = "https://raw.githubusercontent.com"

Tables = dict[str, "pd.DataFrame"]
"""The tables that a user would bring: `people`, `edges`, `memberships` or `ratings`."""


@dataclass(frozen=True)
class Dataset:
    name: str
    description: str
    url: str
    """Of the folder or the zip that holds the files; empty if the user must bring them."""
    parse: Callable[[dict[str, Path]], Tables]
    kind: str = "replay"
    """Of the network that it serves."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """The settings that suit it."""
    local_files: tuple[str, ...] = ()
    """Those that the user must bring."""
    local_pattern: str = ""
    """Or, where they are many, what their names match."""

    def checksums(self) -> dict[str, str]:
        """Each published file's SHA-256, from the list that ships under the data set's name."""
        if not self.url:
            return {}
        text = (resources.files(__package__) / f"{self.name}.sha256").read_text("ascii")
        return {file: digest for digest, file in map(str.split, text.splitlines())}

    def files(self) -> dict[str, Path]:
        return locate(self.name, self.url, self.checksums())

    def read(self, local: dict[str, Path] | None = None) -> Tables:
        """From the files that the user has brought, or else from the published ones."""
        return self.parse(local or self.files())


def read_text_cells(path: Path, **options: Any) -> pd.DataFrame:
    import pandas as pd

    return pd.read_csv(path, dtype=str, na_filter=False, **options)
