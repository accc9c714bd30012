"""Finding a data set's files on this computer, or downloading them."""

import hashlib
import logging
import os
import zipfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import platformdirs

from simulation.errors import InputError

log = logging.getLogger("fairloop")


def cache_folder(name: str) -> Path:
    return platformdirs.user_cache_path("fairloop") / name


def local_files(name: str, files: Iterable[str], folder: str | Path | None) -> dict[str, Path]:
    """Those of a data set that is never downloaded."""
    root = os.environ.get("FAIRLOOP_DATA")
    folder = Path(folder or (Path(root).expanduser() / name if root else cache_folder(name)))
    if absent := [file for file in files if not (folder / file).is_file()]:
        raise InputError(
            f"{folder} lacks {', '.join(absent)}. fairloop cannot download {name!r}: put its files "
            "there, or name their folder. `list` says where to get them",
            "folder",
        )
    return {file: (folder / file).absolute() for file in files}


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

    cache, wanted = cache_folder(name), [file for file in checksums if file not in found]
    if not wanted:
        return found
    import pooch

    if absent := [file for file in wanted if not (cache / file).exists()]:
        log.info("Downloading %d files of the data set %r to %s", len(absent), name, cache)
    pooch.get_logger().setLevel(logging.WARNING)
    for file in wanted:
        try:
            download = partial(_from_zip, file) if url.endswith(".zip") else None
            pooch.retrieve(
                addresses[file], f"sha256:{checksums[file]}", file, cache, downloader=download
            )
        except (OSError, ValueError, KeyError, zipfile.BadZipFile) as error:
            cause = "its checksum is wrong" if "SHA256" in str(error) else _brief(error)
            missing = [each for each in wanted if not (cache / each).exists()] or [file]
            files = (
                ", ".join(missing)
                if len(missing) < 4
                else f"{missing[0]}, {missing[1]} ... {missing[-1]} ({len(missing)} files)"
            )
            raise InputError(
                f"could not download {addresses[file]}: {cause}. To work offline, put {files} "
                f"from that address in {cache}, or in $FAIRLOOP_DATA/{name}"
            ) from None
        found[file] = cache / file
    return found


def _from_zip(member: str, url: str, target: str, fetcher: Any) -> None:
    """A downloader for pooch. Only the member has a known checksum, with Unix line ends."""
    import pooch

    pooch.HTTPDownloader()(url, target, fetcher)
    with zipfile.ZipFile(target) as archive:
        paths = {Path(path).name: path for path in archive.namelist()}
        content = archive.read(paths[member])
    Path(target).write_bytes(content.replace(b"\r\n", b"\n"))


def _is_intact(content: bytes, checksum: str) -> bool:
    """Git may have changed the line ends, either way."""
    unix = content.replace(b"\r\n", b"\n")
    forms = content, unix, unix.replace(b"\n", b"\r\n")
    return any(hashlib.sha256(form).hexdigest() == checksum for form in forms)


def _brief(error: Exception) -> str:
    """The HTTP client's own messages run to several lines of internals."""
    if isinstance(error, KeyError | zipfile.BadZipFile):
        return "it is not the published archive"
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
