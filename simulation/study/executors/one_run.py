"""One run from start to end, as a worker does it."""

import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow as pa

from models.allocator import collect_after_a_run
from simulation.loop.shared_trainings import SharedTrainings
from simulation.model import Simulation
from simulation.scenario.scenario import RunKey, Scenario
from simulation.scenario.user_code import importing_from
from simulation.study.executors.checkpoints import Checkpoint
from simulation.study.executors.run_tables import ParquetBuffer, saved_tables, step_table

Checkpoints = Mapping[RunKey, Checkpoint]
OnStep = Callable[[RunKey, int], None]
"""Told how many of a run's steps are done."""

shared_trainings = SharedTrainings()


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    """Cut down to this run."""
    key: RunKey
    device: str
    shares: bool = False
    """Whether to take and leave trainings in the process's `shared_trainings`."""
    checkpoint: Checkpoint | None = None
    on_step: Callable[[int], None] | None = None
    """Told how many steps are done, after each."""


def jobs_of(
    scenario: Scenario,
    keys: Iterable[RunKey],
    device: str,
    checkpoints: Checkpoints,
    share: bool = False,
) -> Iterator[Job]:
    """A run that does not train stays on the CPU."""
    for key in keys:
        own = device if scenario.trains(key) else "cpu"
        yield Job(
            scenario.only(key), key, own, share and scenario.can_share(key), checkpoints.get(key)
        )


def family_of(key: RunKey) -> tuple[str, int]:
    """Only runs of one family can train alike."""
    return key.recommender, key.replicate


def network_of(scenario: Scenario, key: RunKey) -> str:
    """The same for runs that differ only in labels, re-ranking or feedback."""
    return repr(scenario.parts_of(key)[0].description()["network"] | {"relabel": None})


@dataclass
class Outcome:
    """Tables travel as Parquet bytes, so a worker needs no sight of the results folder.

    With them is `minority`, that group's label.
    """

    tables: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0.0
    error: str | None = None
    traceback: str | None = None
    cause: type[BaseException] | None = None
    """Set only where a job got no answer from its worker."""

    @staticmethod
    def of_failure(error: BaseException, message: str | None = None) -> Outcome:
        details = "".join(traceback.format_exception(error))
        return Outcome(error=message or f"{type(error).__name__}: {error}", traceback=details)


def execute(job: Job) -> Outcome:
    began = time.perf_counter()
    try:
        outcome = _to_the_end(job)
    except (Exception, SystemExit) as error:
        outcome = Outcome.of_failure(error)
    collect_after_a_run(time.perf_counter() - began)
    return outcome


def _to_the_end(job: Job) -> Outcome:
    key, began = job.key, time.perf_counter()
    with importing_from(job.scenario.folders):
        simulation, buffers, earlier = (job.checkpoint and job.checkpoint.load()) or _started(job)
    simulation.study = job.scenario  # whose folders may have moved
    if job.shares:
        shared_trainings.begin(family_of(key), network_of(job.scenario, key))
    while simulation.running:
        simulation.service.shared = shared_trainings if job.shares else None
        simulation.step()
        simulation.service.shared = None  # other runs' trainings are no part of this one's state
        for name, buffer in buffers.items():
            buffer.write(step_table(simulation, key, name))
        if job.on_step:
            job.on_step(simulation.steps_done)
        if job.checkpoint and simulation.running:
            job.checkpoint.save_if_due((simulation, buffers, earlier + time.perf_counter() - began))
    for name, rows in {"metrics": simulation.rows, "groups": simulation.group_rows}.items():
        buffers[name] = ParquetBuffer()
        buffers[name].write(pa.Table.from_pylist([r | {"time": str(r["time"])} for r in rows]))
    tables = {name: buffer.close() for name, buffer in buffers.items()}
    tables["minority"] = " or ".join(simulation.graph.groups.protected).encode()
    return Outcome(tables, earlier + time.perf_counter() - began)


def _started(job: Job) -> tuple[Simulation, dict[str, ParquetBuffer], float]:
    """A run, its saved tables and its seconds so far."""
    key = job.key
    simulation = Simulation(job.scenario, key.recommender, key.replicate, key.arm, job.device)
    return simulation, {name: ParquetBuffer() for name in saved_tables(job.scenario)}, 0.0
