"""Writing into a results folder without ever leaving half a file, or half a run."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from simulation.errors import log
from simulation.study.storage.csv_tables import write_csv
from simulation.study.storage.manifest import (
    FORMAT,
    MANIFEST,
    Manifest,
    checksum_of,
    fault_of,
    sealed,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


WORK = ".fairloop-work"
_RUNS, _STEPS, _PARTIAL, _CHECKSUM = "runs", "steps", "partial", "checksum"


def figure_files(names: Iterable[str]) -> list[str]:
    return [f"figures/{name}.{extension}" for name in names for extension in ("png", "svg")]


def is_of_runs(name: str) -> bool:
    """Whether only the runs themselves can make a file again."""
    return name in ("metrics.csv", "groups.csv") or name.endswith(".parquet")


def remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


class Folder:
    """A results folder that this process alone may write into. See `claims.claim`."""

    def __init__(self, path: Path, manifest: Manifest | None) -> None:
        self.path, self._work, self.manifest = path, path / WORK, manifest or {}

    def faults(self, files: Iterable[str]) -> list[str]:
        """What is wrong with any of some files."""
        return [fault for name in files if (fault := fault_of(self.path, self.manifest, name))]

    def update_manifest(self, **entries: Any) -> None:
        manifest = {"program": "fairloop", "format": FORMAT, **self.manifest, **entries}
        checksums = manifest.get("checksums", {})
        manifest["checksums"] = {n: checksums[n] for n in manifest["files"] if n in checksums}
        self.manifest = sealed(manifest)
        with self._whole(self.path / MANIFEST) as path:
            path.write_text(json.dumps(self.manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to write to, which takes its name only once it is whole.

        The next `update_manifest` records its checksum.
        """
        with self._whole(self.path / name) as path:
            yield path
            checksum = checksum_of(path)
        self.manifest.setdefault("checksums", {})[name] = checksum

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        with self.writing(name) as path:
            write_csv(table, path)

    def write_figure(self, name: str, figure: Figure) -> None:
        from matplotlib import rc_context

        for file in figure_files([name]):
            # Text stays text in an SVG file, so that a browser finds a font for any alphabet.
            with self.writing(file) as path, rc_context({"svg.fonttype": "none"}):
                figure.savefig(path)

    def keep(self, run: object, files: dict[str, bytes]) -> None:
        """Store a finished run's files, all or none, until the final tables are written."""
        with self._whole(self.kept(run)) as partial:
            partial.mkdir()
            for name, content in (files | {_CHECKSUM: _run_checksum(run, files)}).items():
                (partial / name).write_bytes(content)
        (self._work / _STEPS / self.kept(run).name).unlink(missing_ok=True)

    def checkpoints(self) -> Path:
        """The folder in which unfinished runs save their steps, each under its `kept` name."""
        (place := self._work / _STEPS).mkdir(parents=True, exist_ok=True)
        return place

    def kept(self, run: object) -> Path:
        return self._work / _RUNS / hashlib.sha256(repr(run).encode()).hexdigest()[:24]

    def holds(self, run: object) -> bool:
        """Whether a run is stored. One that has been damaged since is named and discarded."""
        if not (place := self.kept(run)).exists():
            return False
        with suppress(OSError, KeyError):
            files = {each.name: each.read_bytes() for each in place.glob("[!.]*")}
            if files.pop(_CHECKSUM) == _run_checksum(run, files):
                return True
        log.warning("The stored run of %s is damaged, in %s, and is made again", run, place)
        remove_folder(place)
        return False

    def discard_work(self) -> None:
        remove_folder(self._work)

    def remove(self, files: Iterable[str]) -> None:
        """A manifest may come from anyone, so only what lies within the folder."""
        for name in files:
            if self.path.resolve() in (self.path / name).resolve().parents:
                (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def _whole(self, target: Path) -> Iterator[Path]:
        partial = self._work / _PARTIAL / target.name
        try:
            remove_folder(partial.parent)
            partial.parent.mkdir(parents=True)
            yield partial
            for file in partial.iterdir() if partial.is_dir() else [partial]:
                with file.open("r+b") as written:
                    os.fsync(written)  # or a power cut could leave the name without the content
            target.parent.mkdir(exist_ok=True)
            partial.replace(target)
        except OSError as error:
            shutil.rmtree(partial.parent, ignore_errors=True)
            raise OSError(
                f"cannot write to {self.path}: {error.strerror or error}. "
                "Finished runs are kept, and the command resumes without --overwrite"
            ) from error


def _run_checksum(run: object, files: dict[str, bytes]) -> bytes:
    parts = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    return hashlib.sha256(repr([run, parts]).encode()).hexdigest().encode()
