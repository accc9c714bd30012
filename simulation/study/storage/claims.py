"""Whose a results folder is, and replacing its results only once the new ones are whole."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from simulation.errors import InputError, log
from simulation.study.storage.fingerprint import Fingerprint
from simulation.study.storage.folder import WORK, Folder, is_of_runs, remove_folder
from simulation.study.storage.manifest import (
    MANIFEST,
    NEXT,
    DamagedManifest,
    Manifest,
    read_manifest,
)

_LOCK = ".fairloop.lock"


@contextmanager
def claim(path: Path, wanted: Fingerprint, files: list[str], overwrite: bool) -> Iterator[Folder]:
    """The folder to write `files` in: empty, or with work of the same fingerprint to resume.

    While `path` holds results that are being replaced, it is a folder within that one. If it is
    complete at the end, it takes their place.
    """
    _refuse_if_taken(path, wanted, files, overwrite)  # before even the lock is made
    with _locked(path):
        _refuse_if_taken(path, wanted, files, overwrite)
        main = Folder(path, _manifest(path, wanted, files, overwrite))
        if "replacing" in main.manifest:
            _replace(main)
        elif not overwrite and main.manifest == _begun(path):  # only the clearing up was left
            remove_folder(path / NEXT)
        folder = _to_write_in(main, wanted, overwrite)
        yield folder
        if folder is not main and folder.manifest["status"] == "complete":
            _replace(main)
            folder.path, folder.manifest = main.path, main.manifest


def is_done(path: Path, wanted: Fingerprint) -> bool:
    with suppress(DamagedManifest):
        manifest = read_manifest(path) or {}
        return wanted.fits(manifest) and manifest["status"] == "complete"
    return False


@contextmanager
def reopened(path: Path, files: list[str]) -> Iterator[Folder]:
    """A folder of finished results, to write `files` in again."""
    with _locked(path):
        folder = Folder(path, read_manifest(path))
        _refuse_strangers(path, folder.manifest, files)
        yield folder


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    lock = FileLock(path / _LOCK)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(f"another fairloop command is writing to {path}") from None
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def _to_write_in(main: Folder, wanted: Fingerprint, overwrite: bool) -> Folder:
    if not overwrite and main.manifest:
        if wanted.fits(begun := _begun(main.path)):
            return Folder(main.path / NEXT, begun)
        is_complete = main.manifest["status"] == "complete"
        if not (faults := is_complete and main.faults(filter(is_of_runs, main.manifest["files"]))):
            return main
        log.warning(f"{'; '.join(faults)}. Only the runs can make that again")
    remove_folder(main.path / NEXT)
    if main.manifest.get("status", "running") != "running" or (main.path / "metrics.csv").exists():
        return Folder(main.path / NEXT, None)
    main.discard_work()  # with no manifest, stored runs are anyone's
    main.remove(main.manifest.get("files", []))
    main.manifest = {}
    return main


def _replace(main: Folder) -> None:
    """Move the new results in. If it is cut short, doing it again finishes it."""
    new = _begun(main.path)
    if new is None or new["status"] != "complete":
        main.manifest.pop("replacing")  # what was moved in is made again
        return
    if main.manifest["status"] == "damaged":  # so it cannot say which files were fairloop's
        for table in sorted({each.name for each in main.path.glob("*.parquet")} - {*new["files"]}):
            log.warning(f"{main.path / table} is not of the new results. Delete it if it is stale")
    old = [name for name in main.manifest["files"] if name not in new["files"]]
    main.discard_work()
    main.manifest = {}
    main.update_manifest(
        **new | {"status": "running", "replacing": True, "files": old + new["files"]}
    )
    main.remove(old)
    for name in new["files"]:
        with suppress(FileNotFoundError):
            (main.path / name).parent.mkdir(exist_ok=True)
            (main.path / NEXT / name).replace(main.path / name)
    main.manifest = {}
    main.update_manifest(**new)
    main.discard_work()
    remove_folder(main.path / NEXT)


def _begun(path: Path) -> Manifest | None:
    """Of the results that are to replace the folder's own."""
    return read_manifest(path / NEXT) if (path / NEXT).exists() else None


def _manifest(
    path: Path, wanted: Fingerprint, files: list[str], overwrite: bool
) -> Manifest | None:
    try:
        return read_manifest(path)
    except DamagedManifest:
        if not (overwrite or wanted.fits(_begun(path))):
            raise
        return {"files": files, "status": "damaged"}


def _refuse_if_taken(path: Path, wanted: Fingerprint, files: list[str], overwrite: bool) -> None:
    if (manifest := _manifest(path, wanted, files, overwrite)) is None:
        if any(each.name not in (_LOCK, WORK, NEXT) for each in path.glob("*")):
            damaged = f", or its {MANIFEST} is missing" * (path / _LOCK).exists()
            raise InputError(
                f"{path} holds files that are not fairloop's results{damaged}; choose another --out"
            )
        return
    if not (overwrite or wanted.fits(manifest) or wanted.fits(_begun(path))):
        raise InputError(
            f"{path} holds other results: {wanted.changes_from(manifest)}. Choose another --out, "
            "or replace them with --overwrite"
        )
    _refuse_strangers(path, manifest, files)


def _refuse_strangers(path: Path, manifest: Manifest, files: list[str]) -> None:
    for name in files:
        if (path / name).exists() and name not in manifest["files"]:
            raise InputError(f"{path / name} is not fairloop's; move it, or choose another --out")
