"""How the process manages memory: keeping freed blocks, and collecting garbage."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h
_MOST_BY_ITSELF = 2**25
_WORTH_COLLECTING = 2.0
"""Seconds of a run, in someone else's process."""

is_ours = False
"""Whether the process is fairloop's command or worker. Setting a threshold cannot be undone."""
_modules_frozen = 0


def take_over() -> None:
    """For a process of fairloop's own. Python's default spends a tenth of an import collecting."""
    global is_ours
    is_ours = True
    gc.set_threshold(50_000)
    # Huge pages for torch's large tensors, which train a million people a quarter sooner.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def collect_after_a_run(seconds: float) -> None:
    """A model and its agents refer to each other, so a large one lingers until collected."""
    global _modules_frozen
    if is_ours or seconds > _WORTH_COLLECTING:
        gc.collect()
    if is_ours and _modules_frozen != len(sys.modules):
        _modules_frozen = len(sys.modules)
        gc.freeze()  # searching the libraries' objects again would take 0.2 s each time


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """glibc gives large blocks back at once. Faulting them in again took a third of the time."""
    # Off Linux, even asking for the C library can raise.
    if not (is_ours and sys.platform == "linux" and platform.libc_ver()[0] == "glibc"):
        # glibc keeps blocks as large as one that it has seen freed.
        np.empty(_MOST_BY_ITSELF - 2**16, np.uint8)
        yield
        return
    option = ctypes.CDLL(None).mallopt
    option(_MMAP_THRESHOLD, _MOST_BY_ITSELF)
    option(_TRIM_THRESHOLD, 2**30)
    try:
        yield
    finally:
        option(_TRIM_THRESHOLD, 2 * _MOST_BY_ITSELF)  # where glibc's own tuning ends up


@contextmanager
def without_collecting() -> Iterator[None]:
    """For making many objects, during which Python would keep searching all for cycles."""
    with ExitStack() as restore:
        if gc.isenabled():
            restore.callback(gc.enable)
        gc.disable()
        yield
