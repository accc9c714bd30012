"""`manifest.json`: what a results folder holds, and the checksums that vouch for it."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from simulation.data.load_report import without_ids
from simulation.errors import InputError

FORMAT = 1
MANIFEST = "manifest.json"
NEXT = ".fairloop-next"
"""The folder within, where `--overwrite` makes new results while the old ones stay."""

Manifest = dict[str, Any]

_BINARY = (".parquet", ".png")
_WITHHELD = "(its message may name people, so only the log has it)"


class DamagedManifest(InputError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"{folder / MANIFEST} was changed or cut after fairloop wrote it, so nothing in its "
            "folder can be trusted. Restore it, or make the results again with --overwrite"
        )


def damage(fault: str) -> InputError:
    return InputError(f"{fault}. Restore it, or run the command that made the folder again")


def read_manifest(folder: Path) -> Manifest | None:
    """None unless fairloop wrote it."""
    try:
        content = (folder / MANIFEST).read_bytes()
    except OSError:
        return None
    try:
        manifest = json.loads(content)
    except ValueError, RecursionError:
        if b'"program": "fairloop"' in content or any(folder.glob(".fairloop*")):
            raise DamagedManifest(folder) from None
        return None
    if not (isinstance(manifest, dict) and manifest.get("program") == "fairloop"):
        return None
    recorded = manifest.get("checksums", {}).get(MANIFEST)
    is_changed = recorded is not None and recorded != _own_checksum(manifest)
    if (is_changed and manifest.get("format") == FORMAT) or not isinstance(
        manifest.get("format"), int
    ):
        raise DamagedManifest(folder)
    return manifest


def sealed(manifest: Manifest) -> Manifest:
    """As it is written: without ids, and with a checksum of its own."""
    manifest = json.loads(json.dumps(shareable(manifest)))
    checksums = manifest.get("checksums", {}) | {MANIFEST: _own_checksum(manifest)}
    return manifest | {"checksums": checksums}


def shareable(manifest: Manifest) -> Manifest:
    """Without anything that could name a person of the data."""
    if not manifest.get("inputs"):
        return manifest
    failed = [run | _without_message(run) for run in manifest.get("failed_runs", [])]
    return manifest | {"inputs": without_ids(manifest["inputs"]), "failed_runs": failed}


def checksum_of(path: Path) -> str:
    """SHA-256; of a text file, with Unix line ends, since Git may change them."""
    with path.open("rb") as file:
        if path.suffix in _BINARY:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()


def fault_of(folder: Path, manifest: Manifest, name: str) -> str | None:
    """What is wrong with one of the folder's files, in words that name it."""
    path, recorded = folder / name, manifest.get("checksums", {}).get(name)
    if not path.is_file():
        return f"{path} is missing"
    if not path.stat().st_size:
        return f"{path} is empty"
    if recorded and recorded != checksum_of(path):
        return f"{path} was changed or cut after fairloop wrote it"
    return None


def _own_checksum(manifest: Manifest) -> str:
    others = {name: sha for name, sha in manifest.get("checksums", {}).items() if name != MANIFEST}
    text = json.dumps(manifest | {"checksums": others}, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _without_message(run: dict[str, Any]) -> dict[str, Any]:
    """An exception's text can quote anything, such as the id in a KeyError."""
    kind = re.match(r"\w+(?=: )", run["error"])
    frames = re.findall(r'(?m)^  File ".*", line \d+, in .*\n', run.get("traceback") or "")
    return {
        "error": f"{kind[0]} {_WITHHELD}" if kind else run["error"],
        "traceback": "".join(frames) or None,
    }
