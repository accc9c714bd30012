"""What a run is likely to take, and what this computer has. The figures are rough."""

import os
from contextlib import suppress
from pathlib import Path

import loky
import psutil

from simulation.scenario import RunKey, Scenario


def seconds_for(scenario: Scenario, key: RunKey) -> float:
    arm = scenario.variants[key.arm, key.point]
    recommender = arm.recommenders[key.recommender].prototype
    per_step, per_person = (0.1, 2e-4) if recommender.trains else (0.003, 2e-5)
    return arm.steps * (per_step + arm.most_links * 2e-6) + float(arm.sizes.sum()) * per_person


def bytes_for(scenario: Scenario, key: RunKey) -> float:
    """Of a worker process at its peak, a little above those in docs/performance.md."""
    arm = scenario.variants[key.arm, key.point]
    trains = arm.recommenders[key.recommender].prototype.trains
    people, links = float(arm.sizes.max()), arm.most_links
    saved = (
        15
        * arm.steps
        * (
            ("lists" in scenario.save) * people * arm.list_length
            + ("networks" in scenario.save) * links
        )
    )
    needed = 3e8 + people * (1_000 + 12 * arm.list_length) + links * 200 + saved
    return needed + trains * (2.5e8 + people * 3_000 + links * 300)


def affordable_workers(scenario: Scenario, keys: list[RunKey], gpus: list[str]) -> int:
    """One per core, or per GPU, as far as memory holds the largest runs together."""
    most, free = min(loky.cpu_count(), len(gpus) or len(keys)), free_memory()
    needs = sorted((bytes_for(scenario, key) for key in keys), reverse=True)[:most]
    return max(1, sum(sum(needs[:count]) <= free for count in range(1, len(needs) + 1)))


def free_memory() -> float:
    """Within any limit that a container or a batch job sets."""
    free = [psutil.virtual_memory().available]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":/")[2])
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # most say "max"
                limit = int(Path("/sys/fs/cgroup", group, "memory.max").read_text())
                free.append(limit - psutil.Process().memory_info().rss)
    return min(free)


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name each."""
    import torch

    count, named = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:count] if named else list(map(str, range(count)))
