"""What a run is likely to take. The figures are rough."""

from functools import partial

import loky
import numpy as np

from simulation.loop.shared_trainings import MOST_BYTES
from simulation.machine import free_memory
from simulation.scenario.arm import Arm
from simulation.scenario.memory import (
    bytes_on_gpu,
    bytes_to_fit,
    bytes_to_step,
    refuse_beyond_memory,
)
from simulation.scenario.scenario import RunKey, Scenario

_CUDA_ON_THE_HOST, _CUDA_ON_THE_CARD = 1.5e9, 1.5e9
"""Bytes, for each process: CUDA's own, and the blocks of scores."""
_MOST_PER_GPU = 16


def seconds_for(scenario: Scenario, key: RunKey) -> float:
    arm, recommender = scenario.parts_of(key)
    per_step, per_person = (0.1, 2e-4) if recommender.trains else (0.003, 2e-5)
    return arm.steps * (per_step + arm.most_links * 2e-6) + float(arm.sizes.sum()) * per_person


def bytes_for(scenario: Scenario, key: RunKey) -> float:
    """Of a worker process at its peak."""
    arm, recommender = scenario.parts_of(key)
    libraries = 8.5e8 if recommender.trains else 3.5e8
    fitting = arm.steps * bytes_to_fit(arm, recommender)
    shared = min(fitting, MOST_BYTES) if scenario.can_share(key) else 0
    return libraries + bytes_to_step(arm, recommender) + _bytes_to_save(scenario, arm) + shared


def refuse_runs_too_large(scenario: Scenario, device: str) -> None:
    """Only the largest needs looking at."""
    key = max((k for k in scenario.runs() if not k.replicate), key=partial(bytes_for, scenario))
    arm, recommender = scenario.parts_of(key)
    refuse_beyond_memory(arm, key.recommender, recommender, device, _bytes_to_save(scenario, arm))


def _bytes_to_save(scenario: Scenario, arm: Arm) -> float:
    """A run's tables are held, compressed, until it ends."""
    rows = {
        "lists": float(arm.sizes.sum()) * arm.list_length,
        "networks": arm.steps * arm.most_links,
    }
    return 8 * sum(rows[table] for table in scenario.save)


def plan_workers(
    scenario: Scenario, keys: list[RunKey], gpus: dict[str, float], asked: int | None = None
) -> list[str | None]:
    """Each worker's GPU, or None. `gpus` gives each card's free memory.

    Unless a number is asked for, there is one per core, as far as memory holds the largest runs
    together. As many as fit share each card, and the rest make the runs that do not train.
    """
    training = [key for key in keys if gpus and scenario.trains(key)]
    if not (count := asked):
        extra = dict.fromkeys(training, _CUDA_ON_THE_HOST)
        needs = sorted((bytes_for(scenario, key) + extra.get(key, 0) for key in keys), reverse=True)
        count = max(1, int((np.cumsum(needs[: loky.cpu_count()]) <= free_memory()).sum()))
    seats: list[str | None] = []
    if training:
        largest = _CUDA_ON_THE_CARD + max(bytes_on_gpu(*scenario.parts_of(key)) for key in training)
        room = {gpu: max(1, min(free // largest, _MOST_PER_GPU)) for gpu, free in gpus.items()}
        turns = range(asked or _MOST_PER_GPU)
        seats = [gpu for turn in turns for gpu in gpus if asked or turn < room[gpu]]
    return (seats[: len(training)] + [None] * (len(keys) - len(training)))[:count]
