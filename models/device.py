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


def gpu_fault(card: int | None = None) -> str | None:
    """Why a card cannot be used, by default the current one. torch lists some that it cannot."""
    import torch

    try:
        ones = torch.ones(2, 2, device="cuda" if card is None else f"cuda:{card}")
        (ones @ ones).sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().splitlines()[0]
        return f"torch {torch.__version__} cannot compute on it: {cause}"
    return None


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
