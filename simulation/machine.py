"""The memory that this process may still take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def free_memory(swap: bool = False) -> float:
    """In bytes, within any limit that a container, a batch job or `ulimit -v` sets."""
    available, process = psutil.virtual_memory().available, psutil.Process()
    if swap:
        with suppress(OSError, RuntimeError):  # as on Windows without its performance counters
            available += psutil.swap_memory().free
    used = process.memory_info()
    free = [available, *(limit - used.rss for limit in _cgroup_limits())]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - used.vms)
    return min(free)


def _cgroup_limits() -> Iterator[int]:
    """Of this process's control group and those above it, in versions 1 and 2."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, own = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            root, file = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
            group = PurePosixPath(own.lstrip("/"))
            for each in (group, *group.parents):
                with suppress(OSError, ValueError):  # most say "max"
                    yield int((_GROUPS / root / each / file).read_text())
