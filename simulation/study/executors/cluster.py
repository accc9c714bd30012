"""Workers of a Dask cluster. They need fairloop, but none of the user's files."""

import warnings
from collections.abc import Generator
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack
from typing import Any, Self

import cloudpickle

from models.device import gpu_fault, has_cuda
from simulation.errors import InputError, log
from simulation.loop.serving import choose_device
from simulation.scenario.scenario import RunKey, Scenario
from simulation.study.executors.gpus import take_a_gpu
from simulation.study.executors.one_run import Checkpoints, Job, OnStep, Outcome, jobs_of
from simulation.study.executors.parcel import Packer, Parcel, unpack_and_execute
from simulation.study.executors.workers import Workers

_SECONDS_TO_CONNECT = 10


class Cluster(Workers):
    capacity = 2_000  # a backlog, by which an adaptive cluster knows to grow
    after_trouble = False

    def __init__(self, scenario: Scenario, device: str, scheduler: Any) -> None:
        """`scheduler` is an address, or Dask's Client or cluster object, which is left open."""
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            problem = "needs fairloop's `cluster` extra: in a clone, pip install '.[cluster]'"
            raise InputError(problem, "scheduler") from None
        self._scenario, self.device, self._killed = scenario, device, KilledWorker
        self._packer, self._exit = Packer(scenario), ExitStack()
        self._networks: dict[int, Any] = {}
        try:
            self._client = scheduler
            if not isinstance(scheduler, Client):
                self._client = Client(scheduler, set_as_default=False, timeout=_SECONDS_TO_CONNECT)
                self._exit.callback(self._client.close)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot connect to {scheduler}: {error}", "scheduler") from None
        self._executor = self._client.get_executor(pure=False)
        self._exit.callback(self._cancel)
        for module in self._packer.modules:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                self._exit.callback(cloudpickle.unregister_pickle_by_value, module)

    def __enter__(self) -> Self:
        threads = self._client.nthreads().values()
        if not threads:
            log.warning("The scheduler has no workers yet; waiting for them")
        elif max(threads) > 1:
            log.warning("A worker process makes one run at a time; use more, with one thread each")
        with self._exit:
            self.device = self._workers_device()
            self._exit = self._exit.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._exit.close()

    def refuse_runs_too_large(self) -> None:
        """Each worker does, for its own memory."""

    def ended(
        self, keys: list[RunKey], checkpoints: Checkpoints, on_step: OnStep
    ) -> Generator[tuple[RunKey, Outcome]]:
        """Dask also blames a death on the jobs queued at that worker, so each is retried alone."""
        suspects = {}
        for key, outcome in self.outcomes(jobs_of(self._scenario, keys, self.device, checkpoints)):
            if outcome.cause is self._killed:
                suspects[key] = outcome
            else:
                yield key, outcome
        for key, outcome in suspects.items():
            alone = self.outcomes(jobs_of(self._scenario, [key], self.device, checkpoints))
            yield from alone if len(suspects) > 1 else [(key, outcome)]

    def _workers_device(self) -> str:
        """As a worker sees it, since a login node rarely has the GPU."""
        try:
            future = self._executor.submit(_device, self.device, self._scenario.trains())
            while not wait([future], timeout=0.2).done:  # or Windows would be deaf to Ctrl-C
                pass
            device, fault = future.result()
        except InputError:
            raise
        except Exception as error:
            problem = f"a worker cannot run fairloop ({type(error).__name__}: {error})"
            raise InputError(
                f"{problem}; is it installed there, and on the scheduler?", "scheduler"
            ) from None
        if fault:
            log.warning(f"Using the CPU. A worker has a GPU, but {fault}")
        return device

    def submit(self, job: Job) -> Future[Outcome]:
        parcel = self._packer.pack(job)
        if self.are_lost():
            raise CancelledError
        for key in set(parcel.networks) - self._networks.keys():
            # As a task and not scattered, so that it outlives the workers that hold it.
            with warnings.catch_warnings(action="ignore"):  # of its size
                content = self._packer.networks[key]
                self._networks[key] = self._client.submit(bytes, content, pure=False)
        return self._executor.submit(
            _work, parcel, job.device, *(self._networks[key] for key in parcel.networks)
        )

    def are_lost(self) -> bool:
        """Dask forgets to cancel a job that is submitted just as the scheduler goes."""
        return self._client.status != "running"

    def explain(self, error: BaseException) -> str | None:
        if isinstance(error, CancelledError):
            return "the scheduler cancelled it, or was lost"
        if isinstance(error, self._killed):
            return "every worker that tried it died; they may need more memory"
        return None

    def _cancel(self) -> None:
        self._networks.clear()
        if self._client.status == "running":
            self._executor.shutdown(wait=False)


def _device(asked: str, trains: bool) -> tuple[str, str | None]:
    """And why not the GPU, if there is one: a worker's own log is far from the user."""
    if not (trains and asked != "cpu" and has_cuda()):
        return choose_device(asked, trains), None
    take_a_gpu()
    return choose_device(asked, trains), gpu_fault()


def _work(parcel: Parcel, device: str, *networks: bytes) -> Outcome:
    if device == "cuda":
        take_a_gpu()
    return unpack_and_execute(parcel, dict(zip(parcel.networks, networks, strict=True)))
