"""What a run is likely to take. The figures are rough."""

import os
from functools import partial

import loky

from simulation.config.arm import Arm
from simulation.machine import free_memory
from simulation.memory import bytes_to_step, refuse_beyond_memory
from simulation.scenario import RunKey, Scenario


def seconds_for(scenario: Scenario, key: RunKey) -> float:
    arm = scenario.variants[key.arm, key.point]
    recommender = arm.recommenders[key.recommender].prototype
    per_step, per_person = (0.1, 2e-4) if recommender.trains else (0.003, 2e-5)
    return arm.steps * (per_step + arm.most_links * 2e-6) + float(arm.sizes.sum()) * per_person


def bytes_for(scenario: Scenario, key: RunKey) -> float:
    """Of a worker process at its peak."""
    arm = scenario.variants[key.arm, key.point]
    recommender = arm.recommenders[key.recommender].prototype
    libraries = 5.5e8 if recommender.trains else 3e8
    return libraries + bytes_to_step(arm, recommender) + _bytes_to_save(scenario, arm)


def refuse_runs_too_large(scenario: Scenario, device: str) -> None:
    """Only the largest needs looking at."""
    key = max((k for k in scenario.runs() if not k.replicate), key=partial(bytes_for, scenario))
    arm = scenario.variants[key.arm, key.point]
    recommender = arm.recommenders[key.recommender].prototype
    refuse_beyond_memory(arm, key.recommender, recommender, device, _bytes_to_save(scenario, arm))


def _bytes_to_save(scenario: Scenario, arm: Arm) -> float:
    """A run's tables are held, compressed, until it ends."""
    rows = {
        "lists": float(arm.sizes.sum()) * arm.list_length,
        "networks": arm.steps * arm.most_links,
    }
    return 8 * sum(rows[table] for table in scenario.save)


def affordable_workers(scenario: Scenario, keys: list[RunKey], gpus: list[str]) -> int:
    """One per core, or per GPU, as far as memory holds the largest runs together."""
    most, free = min(loky.cpu_count(), len(gpus) or len(keys)), free_memory()
    needs = sorted((bytes_for(scenario, key) for key in keys), reverse=True)[:most]
    return max(1, sum(sum(needs[:count]) <= free for count in range(1, len(needs) + 1)))


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES would name each."""
    import torch

    count, named = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return named.split(",")[:count] if named else list(map(str, range(count)))
