"""Workers on this computer."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection, Pipe
from typing import Self

import loky
import psutil

from models import allocator
from simulation.scenario.scenario import RunKey, Scenario
from simulation.study.executors.one_run import Job, OnStep, Outcome, family_of
from simulation.study.executors.parcel import Packer, Parcel, unpack_and_execute
from simulation.study.executors.workers import Workers

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
_LOOKING_AHEAD = 200

_networks: dict[int, bytes] = {}
"""In a worker: the parsed networks of its latest job."""
_to_parent: Connection
"""In a worker: where to report each step."""


class Processes(Workers):
    """Each has an executor of its own, because an executor fails as a whole when one dies.

    Unlike the standard executor, loky's needs no `__main__` guard.
    """

    def __init__(self, gpus: list[str | None], scenario: Scenario, on_step: OnStep) -> None:
        """`gpus` has each worker's card, or None."""
        self.capacity, self._packer = len(gpus), Packer(scenario)
        self._slots = [_Slot(gpu) for gpu in gpus]
        self._needs_a_gpu, self._on_step = False, on_step

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for slot in self._slots:
            slot.stop()

    def as_workers_come_free(
        self, keys: Iterable[RunKey], training: set[RunKey]
    ) -> Iterator[RunKey]:
        """In their order, but the runs in `training` only for a worker that has a GPU."""
        keys = list(keys)
        for_gpus = deque(key for key in keys if key in training)
        others = deque(key for key in keys if key not in training)
        while for_gpus or others:
            on_gpu = for_gpus and self._has_a_free_gpu()
            key = self._next_of_its_family(for_gpus if on_gpu else others)
            self._needs_a_gpu = bool(for_gpus) and not others
            yield key

    def _next_of_its_family(self, keys: deque[RunKey]) -> RunKey:
        """One that a free worker has trained for; or else one that no busy worker has."""
        free, busy = (
            {s.family for s in self._slots if s.is_free() == side} for side in (True, False)
        )
        near = list(islice(keys, _LOOKING_AHEAD))
        fitting = (key for key in near if family_of(key) in free)
        key = next(chain(fitting, (key for key in near if family_of(key) not in busy), near))
        keys.remove(key)
        return key

    def is_full(self, jobs_out: int) -> bool:
        return super().is_full(jobs_out) or (self._needs_a_gpu and not self._has_a_free_gpu())

    def _has_a_free_gpu(self) -> bool:
        return any(slot.gpu and slot.is_free() for slot in self._slots)

    def submit(self, job: Job) -> Future[Outcome]:
        free = [slot for slot in self._slots if slot.is_free()]
        family = family_of(job.key) if job.shares else None
        slot = min(
            free, key=lambda s: ((s.gpu is None) == (job.device == "cuda"), s.family != family)
        )
        self.report_steps()  # the last of the slot's previous run
        slot.family, slot.key = family, job.key
        return slot.submit(self._packer.pack(job), self._packer.networks)

    def report_steps(self) -> None:
        for slot in self._slots:
            while slot.key and slot.steps_done.poll():
                self._on_step(slot.key, slot.steps_done.recv())

    def explain(self, error: BaseException) -> str | None:
        if isinstance(error, BrokenExecutor):
            return "its worker process died; if memory ran out, use fewer --workers"
        return None


class _Slot:
    def __init__(self, gpu: str | None) -> None:
        self.gpu = gpu
        self.family: tuple[str, int] | None = None
        """Whose trainings it holds."""
        self.key: RunKey | None = None
        self.steps_done, self._to_report_on = Pipe(duplex=False)
        self._environment = _ONE_THREAD | ({} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu})
        self._executor: loky.ProcessPoolExecutor | None = None
        self._latest: Future[Outcome] | None = None
        self._holds: list[int] = []

    def is_free(self) -> bool:
        return self._latest is None or self._latest.done()

    def submit(self, parcel: Parcel, networks: dict[int, bytes]) -> Future[Outcome]:
        if self._latest and self._latest.exception():
            self.stop()
        if self._executor is None:
            self._executor = loky.ProcessPoolExecutor(
                1,
                initializer=_begin_as_worker,
                initargs=(os.getpid(), self._to_report_on),
                env=self._environment,
            )
            with _deaf_to_ctrl_c():
                self._executor.submit(int)  # starts the process
        new = {key: networks[key] for key in parcel.networks if key not in self._holds}
        try:
            self._latest = self._executor.submit(_work, parcel, new)
        except BrokenExecutor:  # it died between two jobs
            self.stop()
            return self.submit(parcel, networks)
        self._holds = parcel.networks
        return self._latest

    def stop(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        self._executor, self._latest, self._holds = None, None, []


def _work(parcel: Parcel, new: dict[int, bytes]) -> Outcome:
    needed = {key: (_networks | new)[key] for key in parcel.networks}
    _networks.clear()
    _networks.update(needed)
    return unpack_and_execute(parcel, needed, _to_parent.send)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts now inherits this, and so stays quiet while it imports."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN) if is_main else None
    try:
        yield
    finally:
        if is_main:
            signal.signal(signal.SIGINT, usual)


def _begin_as_worker(parent: int, to_parent: Connection) -> None:
    """Leave Ctrl-C to the parent process, and end with it even if it is killed."""

    def watch() -> None:
        # On Windows, getppid() goes on naming a parent that has died.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    global _to_parent
    _to_parent = to_parent
    allocator.take_over()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    # loky would take a large run for a leak, and swap in a process that lacks `_networks`.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")
