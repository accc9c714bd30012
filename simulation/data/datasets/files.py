"""Finding a data set's files on this computer, or downloading them."""

import hashlib
import logging
import os
import re
import zipfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from simulation.errors import InputError, log


def cache_folder(name: str) -> Path:
    return platformdirs.user_cache_path("fairloop") / name


def local_files(name: str, files: Iterable[str], folder: str | Path | None) -> dict[str, Path]:
    """Those of a data set that is never downloaded."""
    folder = _local_folder(name, folder)
    if absent := [file for file in files if not (folder / file).is_file()]:
        raise _lacking(name, folder, ", ".join(absent))
    return {file: folder / file for file in files}


def files_matching(name: str, pattern: str, folder: str | Path | None) -> dict[str, Path]:
    """The same, where they go by a pattern. Hidden files and folders are left out."""
    folder, found = _local_folder(name, folder), {}
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(each for each in folders if each[0] != ".")
        within = Path(parent).relative_to(folder).as_posix()
        for file in sorted(each for each in files if each[0] != "." and re.search(pattern, each)):
            found[f"{within}/{file}"] = Path(parent, file)
    if not found:
        raise _lacking(name, folder, "its files, unpacked")
    return found


def listing_digest(files: dict[str, Path]) -> str:
    """Of names, sizes and times of change, since reading half a million files takes minutes."""
    listing = [
        (name, (stat := path.stat()).st_size, stat.st_mtime_ns) for name, path in files.items()
    ]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


def _local_folder(name: str, folder: str | Path | None) -> Path:
    root = os.environ.get("FAIRLOOP_DATA")
    usual = Path(root).expanduser() / name if root else cache_folder(name)
    return Path(folder or usual).absolute()


def _lacking(name: str, folder: Path, what: str) -> InputError:
    return InputError(
        f"{folder} lacks {what}. fairloop cannot download {name!r}: put its files there, or name "
        "their folder. `list` says where to get them",
        "folder",
    )


def locate(name: str, url: str, checksums: dict[str, str]) -> dict[str, Path]:
    """Each file from `$FAIRLOOP_DATA/<name>`, else from the cache. All are checked."""
    addresses = {file: url if url.endswith(".zip") else url + file for file in checksums}
    found = {}
    if root := os.environ.get("FAIRLOOP_DATA"):
        folder = Path(root).expanduser() / name
        found = {file: folder / file for file in checksums if (folder / file).is_file()}
    for file, path in found.items():
        if not _is_intact(path.read_bytes(), checksums[file]):
            raise InputError(
                f"{path} differs from the published file. Get it from {addresses[file]}"
            )

    cache = cache_folder(name)
    for file in checksums.keys() - found.keys():
        if (cache / file).is_file() and _is_intact((cache / file).read_bytes(), checksums[file]):
            found[file] = cache / file
    if wanted := [file for file in checksums if file not in found]:
        log.info("Downloading %d files of the data set %r to %s", len(wanted), name, cache)
    for done, file in enumerate(wanted):
        try:
            _download(addresses[file], checksums[file], cache / file)
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            missing = wanted[done:]
            files = ", ".join(missing)
            if len(missing) > 3:
                files = f"{missing[0]}, {missing[1]} ... {missing[-1]} ({len(missing)} files)"
            differs = f"{cache / file} differs from the published file, and fairloop "
            raise InputError(
                f"{differs * (cache / file).exists()}could not download {addresses[file]}: "
                f"{_brief(error)}. To work offline, put {files} from that address in {cache}, or "
                f"in $FAIRLOOP_DATA/{name}"
            ) from None
        found[file] = cache / file
    return {file: found[file] for file in checksums}


def _download(address: str, checksum: str, target: Path) -> None:
    """The target is replaced only by a whole file that has its checksum."""
    import pooch

    unzip = partial(_from_zip, target.name) if address.endswith(".zip") else None
    pooch.get_logger().addFilter(quiet := lambda record: record.levelno >= logging.WARNING)
    try:
        pooch.retrieve(address, f"sha256:{checksum}", target.name, target.parent, downloader=unzip)
    finally:
        pooch.get_logger().removeFilter(quiet)


def _from_zip(member: str, url: str, target: str, fetcher: Any) -> None:
    """A downloader for pooch, which then checks the member and not the archive."""
    import pooch

    pooch.HTTPDownloader()(url, target, fetcher)
    with zipfile.ZipFile(target) as archive:
        paths = {Path(path).name: path for path in archive.namelist()}
        content = archive.read(paths[member])
    Path(target).write_bytes(content)


def _is_intact(content: bytes, checksum: str) -> bool:
    """Line ends aside: Git may have changed them, and an editor added or dropped the last."""
    if hashlib.sha256(content).hexdigest() == checksum:
        return True
    bare = content.replace(b"\r\n", b"\n").removesuffix(b"\n")
    forms = (each.replace(b"\n", end) for each in (bare, bare + b"\n") for end in (b"\n", b"\r\n"))
    return any(hashlib.sha256(form).hexdigest() == checksum for form in forms)


def _brief(error: Exception) -> str:
    """The HTTP client's own messages run to several lines of internals."""
    if isinstance(error, KeyError | zipfile.BadZipFile):
        return "it is not the published archive"
    if not isinstance(error, OSError):  # pooch's ValueError
        return "its checksum is wrong"
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
