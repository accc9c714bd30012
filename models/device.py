"""Where, and on how many threads, models compute."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import metadata

from threadpoolctl import ThreadpoolController


def has_cuda() -> bool:
    if "torch" not in sys.modules and metadata.version("torch").endswith("+cpu"):
        return False  # which spares a second's import
    import torch

    return torch.cuda.is_available()


@cache
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def single_threaded() -> Iterator[None]:
    """Float sums depend on how threads split them; one thread gives one answer."""
    with ExitStack() as restore:
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        restore.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        yield
