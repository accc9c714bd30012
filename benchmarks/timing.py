"""Timing a piece of work in a process of its own."""

import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

Work = tuple[Callable[[], Any], Callable[[Any], str]]
"""What to time, and how to describe its result."""


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    result: str

    def __str__(self) -> str:
        return f"{self.seconds:.3g} | {self.gigabytes:.1f} | {self.result}"


def timed(prepare: Callable[..., Work], *arguments: Any, repeats: int = 3) -> Timing:
    """The median time and the peak memory, after a warm-up.

    `prepare(*arguments, repeat)` is not timed. For the warm-up, `repeat` is None.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_timed_here, prepare, arguments, repeats).result()


def _timed_here(prepare: Callable[..., Work], arguments: tuple[Any, ...], repeats: int) -> Timing:
    sys.argv[1:], times = [], []  # RecBole takes settings from the command line
    warnings.simplefilter("ignore")  # peers have many
    with TemporaryDirectory() as folder, chdir(folder):
        for repeat in (None, *range(repeats)):
            work, describe = prepare(*arguments, repeat)
            began = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - began)
        users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        peak = max(resource.getrusage(who).ru_maxrss for who in users)
        unit = 1e9 if sys.platform == "darwin" else 1e6
        return Timing(statistics.median(times[1:]), peak / unit, describe(result))
