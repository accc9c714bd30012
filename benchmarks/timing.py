"""Timing pieces of work, each in a process of its own."""

import os
import resource
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, chdir
from multiprocessing import get_context
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

import loky
from cpuinfo import get_cpu_info

Work = tuple[Callable[[], Any], Callable[[Any], Mapping[str, float]]]
"""What to time, and how to measure its result."""
Prepare = Callable[[int | None], Work]
"""Given the repeat's number, or None for the warm-up. It is not timed."""

ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")}


class Timing(NamedTuple):
    seconds: float
    gigabytes: float
    result: Mapping[str, float]

    def __str__(self) -> str:
        seconds = f"{self.seconds:.0f}" if self.seconds >= 100 else f"{self.seconds:#.3g}"
        values = (f"{n} {v:,.{0 if v > 10**5 else 3}f}" for n, v in self.result.items())
        return f"{seconds} | {self.gigabytes:.1f} | {', '.join(values)}"


def machine() -> str:
    cpu = get_cpu_info()
    vectors = "with" if "avx512f" in cpu.get("flags", ()) else "without"
    return f"{loky.cpu_count()} cores of {cpu['brand_raw']}, {vectors} AVX-512"


def print_header(*columns: str) -> None:
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def side_by_side(sides: Sequence[Prepare], repeats: int = 3, at_once: int = 1) -> list[Timing]:
    """Each side's median time, peak memory and mean result. They take turns, as speeds drift.

    With `at_once` above 1, so many single-threaded copies run together, and share their time.
    """
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, ONE_THREAD if at_once > 1 else {}))
        processes = [
            [
                stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
                for _ in range(at_once)
            ]
            for _ in sides
        ]
        timings: list[list[Timing]] = [[] for _ in sides]
        for repeat in (None, *range(repeats)):
            for prepare, copies, own in zip(sides, processes, timings, strict=True):
                futures = [copy.submit(_timed, prepare, repeat) for copy in copies]
                own.append(max((each.result() for each in futures), key=lambda t: t.seconds))
    return [
        Timing(
            statistics.median(each.seconds for each in own) / at_once,
            own[-1].gigabytes,
            {name: statistics.mean(each.result[name] for each in own) for name in own[0].result},
        )
        for _, *own in timings
    ]


def _timed(prepare: Prepare, repeat: int | None) -> Timing:
    sys.argv[1:] = []  # RecBole takes settings from the command line
    with TemporaryDirectory() as folder, chdir(folder), warnings.catch_warnings(action="ignore"):
        work, describe = prepare(repeat)
        began = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - began
        users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        peak = max(resource.getrusage(who).ru_maxrss for who in users)
        return Timing(seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), describe(result))
