"""What a run is likely to need, and what this computer has."""

from contextlib import suppress
from pathlib import Path

import psutil

from models.recommender import Recommender, Size
from simulation.config.arm import Arm
from simulation.errors import InputError

_CERTAIN = 0.8
"""The share of an estimate that a run is sure to need."""


def bytes_to_step(arm: Arm, recommender: Recommender, device: str = "cpu") -> float:
    """At its peak, and beside the libraries. It is fitted to docs/performance.md."""
    people, links = int(arm.sizes.max()), arm.most_links
    lists = people * arm.list_length * (8 if arm.rerank is None else 16)
    fitting = recommender.bytes_to_fit(_size(arm), device) if device == "cpu" else 0
    return people * 1_000 + links * 150 + lists + fitting


def refuse_beyond_memory(
    arm: Arm, name: str, recommender: Recommender, device: str, more: float = 0
) -> None:
    needs = {"memory": (bytes_to_step(arm, recommender, device) + more, free_memory(swap=True))}
    if device == "cuda" and recommender.trains:
        import torch

        fitting = recommender.bytes_to_fit(_size(arm), device)
        needs["GPU memory"] = fitting, torch.cuda.get_device_properties(0).total_memory
    for what, (needed, free) in needs.items():
        if _CERTAIN * needed > free:
            raise InputError(
                f"{name} on {arm.sizes.max():,} people and {arm.most_links:,} links would need "
                f"about {needed / 1e9:,.1f} GB of {what}, and {free / 1e9:,.1f} GB are free. "
                "Use a smaller network, list_length or model, save less, or use a larger computer"
            )


def _size(arm: Arm) -> Size:
    people, network = int(arm.sizes.max()), arm.network
    return Size(people, network.item_count() or people, arm.most_links, network.feature_count())


def free_memory(swap: bool = False) -> float:
    """Within any limit that a container or a batch job sets."""
    free = [psutil.virtual_memory().available + swap * psutil.swap_memory().free]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().strip().rpartition(":/")[2])
        for group in (own, *own.parents):
            with suppress(OSError, ValueError):  # most say "max"
                limit = int(Path("/sys/fs/cgroup", group, "memory.max").read_text())
                free.append(limit - psutil.Process().memory_info().rss)
    return min(free)
