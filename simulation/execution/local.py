"""Choosing between this process and others."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from time import perf_counter

from simulation.execution.one_run import Job, Outcome
from simulation.execution.processes import Processes
from simulation.execution.resources import affordable_workers, seconds_for, visible_gpus
from simulation.execution.workers import ThisProcess
from simulation.experiment.code_digest import users_modules
from simulation.scenario import RunKey, Scenario

_SMALL_JOB = 5.0
"""Seconds. Sharing out less work than this would not repay starting the processes."""


def jobs_of(scenario: Scenario, keys: Iterable[RunKey], device: str) -> Iterator[Job]:
    return (Job(scenario.only(key), key, device) for key in keys)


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
        gpus = visible_gpus() if device == "cuda" else []
        count = min(workers or affordable_workers(scenario, list(waiting), gpus), len(waiting))
        with Processes(count, gpus, modules) as processes:
            yield from processes.outcomes(jobs_of(scenario, waiting, device))
