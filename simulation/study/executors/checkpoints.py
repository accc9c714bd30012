"""Keeping a long run's state now and then, so that a kill loses only its latest steps.

That state is a pickle, which holds people's ids and runs code when it is read. A results folder
may be passed on, or come from anyone, so it is encrypted and signed with a key of the user's own.
"""

import hmac
import os
import pickle
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from filelock import FileLock

from simulation.data.datasets.files import cache_folder
from simulation.errors import log
from simulation.study.executors.pickling import StatePickler, load_whole

SECONDS_BETWEEN = 60.0
_WORK_PER_SAVE = 20
"""A run computes at least so many times as long as its last save took, before the next."""
_NONCE, _TAG = 12, 16


def users_secret() -> bytes:
    """Made on first use, and readable by nobody else."""
    (folder := cache_folder("checkpoints")).mkdir(0o700, parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (file := folder / "key").exists() or not file.stat().st_size:
            file.touch(0o600)
            file.write_bytes(secrets.token_bytes(32))
        return file.read_bytes()


@dataclass
class Checkpoint:
    """Where one run keeps its state. A worker that cannot see that folder keeps none."""

    path: Path
    key: bytes
    seconds_between: float
    run: str

    @staticmethod
    def at(path: Path, secret: bytes, fingerprint: str, run: object) -> Checkpoint:
        """With a key that opens no other run's state, nor this one's under other settings."""
        key = hmac.digest(secret, repr((fingerprint, run)).encode(), "sha256")
        return Checkpoint(path.absolute(), key, SECONDS_BETWEEN, str(run))

    def load(self) -> Any:
        """The state as last saved, or None. The time to the next save counts from here."""
        state = None
        try:
            state = self._read() if self.path.exists() else None
        except InvalidTag, ValueError:
            log.warning(f"The saved steps of {self.run} are damaged or someone else's: made again")
        except Exception as error:
            log.warning(f"The saved steps of {self.run} do not load, and are made again: {error}")
        self._due = time.monotonic() + self.seconds_between
        return state

    def save_if_due(self, state: object) -> None:
        """Failing to save does not stop a run, and leaves the previous save as it was."""
        if (began := time.monotonic()) < self._due or not self.path.parent.is_dir():
            return
        partial = self.path.with_suffix(".partial")
        try:
            self._write(state, partial)
            partial.replace(self.path)
        except Exception as error:
            with suppress(OSError):
                partial.unlink()
            log.warning(f"Cannot save the steps of {self.run}, so a kill would lose them: {error}")
            self.seconds_between *= _WORK_PER_SAVE
        ended = time.monotonic()
        wait = self.seconds_between and max(self.seconds_between, _WORK_PER_SAVE * (ended - began))
        self._due = ended + wait

    def _write(self, state: object, path: Path) -> None:
        with path.open("wb") as file:
            file.write(nonce := secrets.token_bytes(_NONCE))
            encryptor = Cipher(algorithms.AES(self.key), modes.GCM(nonce)).encryptor()
            StatePickler(_Encrypting(file, encryptor)).dump_whole(state)
            file.write(encryptor.finalize() + encryptor.tag)
            file.flush()
            os.fsync(file)

    def _read(self) -> Any:
        content = memoryview(self.path.read_bytes())
        mode = modes.GCM(bytes(content[:_NONCE]), bytes(content[-_TAG:]))
        decryptor = Cipher(algorithms.AES(self.key), mode).decryptor()
        pickled = decryptor.update(content[_NONCE:-_TAG])
        del content
        decryptor.finalize()  # raises unless we wrote just this
        return load_whole(pickled)


@dataclass
class _Encrypting:
    file: BinaryIO
    encryptor: Any

    def write(self, content: bytes | pickle.PickleBuffer) -> int:
        return self.file.write(self.encryptor.update(pickle.PickleBuffer(content).raw()))
