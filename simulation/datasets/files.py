"""Finding a data set's files on this computer, or downloading them."""

import hashlib
import logging
import os
from pathlib import Path

import platformdirs

from simulation.errors import InputError

log = logging.getLogger("fairloop")


def cache_folder(name: str) -> Path:
    return platformdirs.user_cache_path("fairloop") / name


def locate(name: str, url: str, checksums: dict[str, str]) -> dict[str, Path]:
    """Each file from `$FAIRLOOP_DATA/<name>`, else from the cache. All are checked."""
    found = {}
    if root := os.environ.get("FAIRLOOP_DATA"):
        folder = Path(root).expanduser() / name
        found = {file: folder / file for file in checksums if (folder / file).is_file()}
    for file, path in found.items():
        if not _is_intact(path.read_bytes(), checksums[file]):
            raise InputError(f"{path} differs from the published file. Replace it with {url}{file}")

    cache, wanted = cache_folder(name), [file for file in checksums if file not in found]
    if not wanted:
        return found
    import pooch

    if absent := [file for file in wanted if not (cache / file).exists()]:
        log.info("Downloading %d files of the data set %r to %s", len(absent), name, cache)
    pooch.get_logger().setLevel(logging.WARNING)
    for file in wanted:
        try:
            pooch.retrieve(url + file, f"sha256:{checksums[file]}", file, cache)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "SHA256" in str(error) else _brief(error)
            missing = [each for each in wanted if not (cache / each).exists()] or [file]
            files = (
                ", ".join(missing)
                if len(missing) < 4
                else f"{missing[0]}, {missing[1]} ... {missing[-1]} ({len(missing)} files)"
            )
            raise InputError(
                f"could not download {url}{file}: {cause}. To work offline, put {files} from that "
                f"address in {cache}, or in $FAIRLOOP_DATA/{name}"
            ) from None
        found[file] = cache / file
    return found


def _is_intact(content: bytes, checksum: str) -> bool:
    """Git may have changed the line ends, either way."""
    unix = content.replace(b"\r\n", b"\n")
    forms = content, unix, unix.replace(b"\n", b"\r\n")
    return any(hashlib.sha256(form).hexdigest() == checksum for form in forms)


def _brief(error: Exception) -> str:
    """The HTTP client's own messages run to several lines of internals."""
    response = getattr(error, "response", None)
    if response is not None:
        return f"the server answered {response.status_code}"
    return getattr(error, "strerror", None) or f"the connection failed ({type(error).__name__})"
