"""Work that a second core can do meanwhile. No result depends on whether there is one."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

type Meanwhile = Callable[..., Future[Any]]
"""Takes a function and its arguments."""


def at_once(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(function(*arguments))
    return future


def has_spare_core() -> bool:
    """A worker, which has OMP_NUM_THREADS=1, has none."""
    return os.environ.get("OMP_NUM_THREADS") != "1"


@contextmanager
def spare_core() -> Iterator[Meanwhile]:
    """Use it within `single_threaded`."""
    if not has_spare_core():
        yield at_once
        return
    with ThreadPoolExecutor(1, initializer=_adopt_thread_count) as helper:
        yield helper.submit


def _adopt_thread_count() -> None:
    """Asking makes torch apply its setting to this thread, which oneDNN would not do itself."""
    if torch := sys.modules.get("torch"):
        torch.get_num_threads()
