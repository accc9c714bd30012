"""Choosing between this process and others."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from time import perf_counter

from simulation.scenario.code_digest import users_modules
from simulation.scenario.scenario import RunKey, Scenario
from simulation.study.executors.gpus import usable_gpus
from simulation.study.executors.one_run import Job, Outcome
from simulation.study.executors.processes import Processes
from simulation.study.executors.resources import plan_workers, seconds_for, trains_in
from simulation.study.executors.workers import ThisProcess

_SMALL_JOB = 5.0
"""Seconds. Sharing out less work than this would not repay starting the processes."""


def jobs_of(scenario: Scenario, keys: Iterable[RunKey], device: str) -> Iterator[Job]:
    """A run that does not train stays on the CPU."""
    for key in keys:
        yield Job(scenario.only(key), key, device if trains_in(scenario, key) else "cpu")


def local_outcomes(
    scenario: Scenario, keys: list[RunKey], device: str, workers: int | None, after_trouble: bool
) -> Generator[tuple[RunKey, Outcome], None, None]:
    """`after_trouble` keeps even a small job out of this process, which it may have killed."""
    modules = users_modules(scenario.users_code())
    waiting, began = deque(keys), perf_counter()
    is_small = sum(seconds_for(scenario, key) for key in keys) < _SMALL_JOB and not after_trouble

    def for_this_process() -> Iterator[RunKey]:
        while waiting and (
            workers == 1 or (workers is None and is_small and perf_counter() - began < _SMALL_JOB)
        ):
            yield waiting.popleft()

    yield from ThisProcess().outcomes(jobs_of(scenario, for_this_process(), device))
    if waiting:
        gpus = usable_gpus() if device == "cuda" else {}
        with Processes(plan_workers(scenario, list(waiting), gpus, workers), modules) as processes:
            training = {key for key in waiting if gpus and trains_in(scenario, key)}
            in_turn = processes.as_workers_come_free(waiting, training)
            yield from processes.outcomes(jobs_of(scenario, in_turn, device))
