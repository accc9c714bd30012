"""The one way that runs are made: as futures of some workers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from models.spare_core import at_once
from simulation.scenario.scenario import RunKey
from simulation.study.executors.one_run import Job, OnStep, Outcome, execute


class Workers(ABC):
    """A `concurrent.futures` executor, and what it takes to hand it a job."""

    capacity = 1
    """How many jobs may be out at once. Keeping to it keeps memory flat."""

    @abstractmethod
    def submit(self, job: Job) -> Future[Outcome]: ...

    def explain(self, error: BaseException) -> str | None:
        """In a user's words, why a future has no outcome."""
        return None

    def are_lost(self) -> bool:
        """Whether the jobs that are out will never end."""
        return False

    def report_steps(self) -> None:
        """Pass on how far the jobs that are out have come, where workers can tell."""
        return

    def is_full(self, jobs_out: int) -> bool:
        return jobs_out >= self.capacity

    def outcomes(self, jobs: Iterable[Job]) -> Iterator[tuple[RunKey, Outcome]]:
        """Each job's outcome, as it ends."""
        ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
        out: dict[Future[Outcome], RunKey] = {}

        def next_ended() -> tuple[RunKey, Outcome]:
            future = self._next_of(ended, out)
            try:
                return out[future], future.result()
            except Exception as error:
                failure = Outcome.of_failure(error, self.explain(error))
                return out[future], replace(failure, cause=type(error))
            finally:
                del out[future]

        for job in jobs:
            try:
                out[future := self.submit(job)] = job.key
            except Exception as error:
                yield job.key, Outcome.of_failure(error, self.explain(error))
                continue
            future.add_done_callback(ended.put)
            del future
            while out and (self.is_full(len(out)) or not ended.empty()):
                yield next_ended()
        while out:
            yield next_ended()

    def _next_of(
        self, ended: SimpleQueue[Future[Outcome]], out: Iterable[Future[Outcome]]
    ) -> Future[Outcome]:
        """On Windows, a wait without a timeout is deaf to Ctrl-C."""
        while True:
            self.report_steps()
            with suppress(Empty):
                return ended.get(timeout=0.2)
            for future in out if self.are_lost() else ():
                future.cancel()


class ThisProcess(Workers):
    def __init__(self, on_step: OnStep) -> None:
        self._on_step = on_step

    def submit(self, job: Job) -> Future[Outcome]:
        return at_once(execute, replace(job, on_step=partial(self._on_step, job.key)))
