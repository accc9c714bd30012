"""The results folder: whose it is, and writing into it without ever leaving half a file."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from filelock import FileLock, Timeout

from simulation.errors import InputError
from simulation.experiment.csv_tables import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
MANIFEST = "manifest.json"
_LOCK, _WORK = ".fairloop.lock", ".fairloop-work"
_RUNS, _PARTIAL = "runs", "partial"


def figure_files(names: Iterable[str]) -> list[str]:
    return [f"figures/{name}.{extension}" for name in names for extension in ("png", "svg")]


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless fairloop wrote it."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return (
        manifest if isinstance(manifest, dict) and manifest.get("program") == "fairloop" else None
    )


class Folder:
    """A results folder that this process alone may write into."""

    def __init__(self, path: Path) -> None:
        self.path, self._work = path, path / _WORK
        self.manifest = read_manifest(path) or {}

    @staticmethod
    @contextmanager
    def claim(
        path: Path, fingerprint: str, files: list[str], overwrite: bool
    ) -> Iterator["Folder"]:
        """Take a folder to write `files` in: empty, or with results to resume or overwrite."""
        lock = FileLock(path / _LOCK)
        try:
            _refuse_if_taken(path, fingerprint, files, overwrite)  # before even the lock is made
            path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"another fairloop command is writing to {path}") from None
        except OSError as error:
            raise InputError(f"cannot write to {path}: {error.strerror}") from None
        try:
            _refuse_if_taken(path, fingerprint, files, overwrite)
            folder = Folder(path)
            before = folder.manifest
            goes_on = before.get("overwriting") and before["fingerprint"] == fingerprint
            if (overwrite and not goes_on) or not before:  # with no manifest, runs are anyone's
                folder._remove_results()
            yield folder
        finally:
            lock.release()

    def is_complete(self, files: list[str]) -> bool:
        has_all = all((self.path / name).exists() for name in files)
        return has_all and self.manifest.get("status") == "complete"

    def update_manifest(self, **entries: Any) -> None:
        self.manifest = {"program": "fairloop", "format": FORMAT, **self.manifest, **entries}
        with self.writing(MANIFEST) as path:
            path.write_text(json.dumps(self.manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """A path to write to, which takes its name only once it is whole."""
        partial, target = self._work / _PARTIAL / Path(name).name, self.path / name
        try:
            _remove(partial.parent)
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
                "Finished runs are kept, and the same command resumes"
            ) from error

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        with self.writing(name) as path:
            write_csv(table, path)

    def write_figure(self, name: str, figure: "Figure") -> None:
        from matplotlib import rc_context

        for file in figure_files([name]):
            # Text stays text in an SVG file, so that a browser finds a font for any alphabet.
            with self.writing(file) as path, rc_context({"svg.fonttype": "none"}):
                figure.savefig(path)

    def keep(self, run: object, files: dict[str, bytes]) -> None:
        """Store a finished run's files, all or none, until the final tables are written."""
        with self.writing(str(self.kept(run).relative_to(self.path))) as partial:
            partial.mkdir()
            for name, content in files.items():
                (partial / name).write_bytes(content)

    def kept(self, run: object) -> Path:
        return self._work / _RUNS / hashlib.sha256(repr(run).encode()).hexdigest()[:24]

    def discard_work(self) -> None:
        if (self._work / _RUNS).exists():  # in one move, or half a run could be left to look whole
            _remove(self._work / _PARTIAL)
            (self._work / _RUNS).rename(self._work / _PARTIAL)
        _remove(self._work)

    def _remove_results(self) -> None:
        self.discard_work()
        if not self.manifest:
            return
        self.update_manifest(status="running", overwriting=False)
        for name in self.manifest.get("files", []):
            if self.path.resolve() in (self.path / name).resolve().parents:
                (self.path / name).unlink(missing_ok=True)
        self.manifest = {}


def _remove(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)


def _refuse_if_taken(path: Path, fingerprint: str, files: list[str], overwrite: bool) -> None:
    manifest = read_manifest(path)
    if manifest is None:
        if path.exists() and any(each.name not in (_LOCK, _WORK) for each in path.iterdir()):
            raise InputError(
                f"{path} holds files that are not fairloop's results; choose another --out"
            )
    elif manifest.get("fingerprint") != fingerprint and not overwrite:
        raise InputError(
            f"{path} holds the results of another scenario, or of other code or data; "
            "choose another --out, or replace them with --overwrite"
        )
    else:
        for name in files:
            if (path / name).exists() and name not in manifest["files"]:
                raise InputError(
                    f"{path / name} is not fairloop's; move it, or choose another --out"
                )
