"""Which of a computer's GPUs a worker takes."""

import itertools
import os
import tempfile
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from models.device import gpu_fault


def usable_gpus() -> dict[str, float]:
    """Each card's free memory in bytes, by the name that CUDA_VISIBLE_DEVICES would give it."""
    import torch

    count, named = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    names = named.split(",")[:count] if named else list(map(str, range(count)))
    return {
        name: torch.cuda.mem_get_info(card)[0]
        for card, name in enumerate(names)
        if not gpu_fault(card)
    }


def take_a_gpu() -> None:
    """For a cluster's worker, which sees all its computer's cards. They are taken in turn."""
    import torch

    if (count := torch.cuda.device_count()) > 1:
        turn = _turn()[0] % count
        in_turn = [*range(turn, count), *range(turn)]
        torch.cuda.set_device(next((card for card in in_turn if not gpu_fault(card)), turn))


@cache
def _turn() -> tuple[int, BaseFileLock]:
    """The lowest number that no other living process here holds, and the lock that holds it."""
    for number in itertools.count():
        lock = FileLock(Path(tempfile.gettempdir(), f"fairloop-gpu-{number}"), thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout, PermissionError:  # the second is another user's
            if not Path(lock.lock_file).exists():
                raise
            continue
        break
    return number, lock
