"""Making runs on this computer: in this process, or in others."""

from collections import deque
from collections.abc import Generator, Iterator
from functools import partial
from time import perf_counter

from simulation.loop.serving import choose_device
from simulation.scenario.scenario import RunKey, Scenario
from simulation.study.executors import resources
from simulation.study.executors.gpus import usable_gpus
from simulation.study.executors.one_run import (
    Checkpoints,
    OnStep,
    Outcome,
    family_of,
    jobs_of,
    network_of,
    shared_trainings,
)
from simulation.study.executors.processes import Processes
from simulation.study.executors.workers import ThisProcess

_SMALL_JOB = 5.0
"""Seconds. Sharing out less work than this would not repay starting the processes."""


class Local:
    after_trouble = False
    """Keeps even a small job out of this process, which it may have killed before."""

    def __init__(self, scenario: Scenario, device: str, workers: int | None = None) -> None:
        self._scenario, self._workers = scenario, workers
        self.device = choose_device(device, scenario.trains())

    def refuse_runs_too_large(self) -> None:
        resources.refuse_runs_too_large(self._scenario, self.device)

    def ended(
        self, keys: list[RunKey], checkpoints: Checkpoints, on_step: OnStep
    ) -> Generator[tuple[RunKey, Outcome]]:
        """Each run's outcome, as it ends."""
        scenario, began = self._scenario, perf_counter()
        waiting = deque(_sharers_together(scenario, keys))
        is_small = sum(resources.seconds_for(scenario, key) for key in keys) < _SMALL_JOB
        tries_here = is_small and self._workers is None and not self.after_trouble
        jobs = partial(jobs_of, scenario, device=self.device, checkpoints=checkpoints, share=True)

        def for_this_process() -> Iterator[RunKey]:
            while waiting and (
                self._workers == 1 or (tries_here and perf_counter() - began < _SMALL_JOB)
            ):
                yield waiting.popleft()

        try:
            yield from ThisProcess(on_step).outcomes(jobs(for_this_process()))
        finally:
            shared_trainings.clear()
        if waiting:
            gpus = usable_gpus() if self.device == "cuda" else {}
            plan = resources.plan_workers(scenario, list(waiting), gpus, self._workers)
            with Processes(plan, scenario, on_step) as processes:
                training = {key for key in waiting if gpus and scenario.trains(key)}
                in_turn = processes.as_workers_come_free(waiting, training)
                yield from processes.outcomes(jobs(in_turn))


def _sharers_together(scenario: Scenario, keys: list[RunKey]) -> list[RunKey]:
    """In their order, but with runs that may share trainings right after the first of them."""
    families: dict[object, dict[str, list[RunKey]]] = {}
    for key in keys:
        family, network = (
            (family_of(key), network_of(scenario, key)) if scenario.can_share(key) else (key, "")
        )
        families.setdefault(family, {}).setdefault(network, []).append(key)
    return [key for networks in families.values() for own in networks.values() for key in own]
