"""One run from start to end, as a worker does it."""

import gc
import time
import traceback
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simulation.loop.shared_trainings import SharedTrainings
from simulation.loop.worlds.base import IdsAt
from simulation.model import Simulation
from simulation.scenario.scenario import RunKey, Scenario

_TABLES = {
    "people": {"lists": ["lists"], "networks": ["edges", "people"]},
    "ratings": {"lists": ["lists"], "networks": ["ratings"]},
}
_WORTH_COLLECTING = 2.0
"""Seconds. A model and its agents refer to each other, so a large one lingers until collected."""

shared_trainings = SharedTrainings()


def saved_tables(scenario: Scenario) -> list[str]:
    """What the scenario's `save` writes, and what the figures of ratings need."""
    chosen = [table for choice in scenario.save for table in _TABLES[scenario.domain][choice]]
    return chosen + ["popularity"] * (scenario.domain == "ratings")


@dataclass(frozen=True)
class Job:
    scenario: Scenario
    """Cut down to this run."""
    key: RunKey
    device: str
    shares: bool = False
    """Whether to take and leave trainings in the process's `shared_trainings`."""


def jobs_of(
    scenario: Scenario, keys: Iterable[RunKey], device: str, share: bool = False
) -> Iterator[Job]:
    """A run that does not train stays on the CPU."""
    for key in keys:
        own = device if scenario.trains(key) else "cpu"
        yield Job(scenario.only(key), key, own, share and scenario.can_share(key))


def family_of(key: RunKey) -> tuple[str, int]:
    """Only runs of one family can train alike."""
    return key.recommender, key.replicate


def network_of(scenario: Scenario, key: RunKey) -> str:
    """The same for runs that differ only in labels, re-ranking or feedback."""
    return repr(scenario.parts_of(key)[0].description()["network"] | {"relabel": None})


@dataclass
class Outcome:
    """Tables travel as Parquet bytes, so a worker never touches the results folder.

    With them is `minority`, that group's label.
    """

    tables: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0.0
    error: str | None = None
    traceback: str | None = None
    cause: type[BaseException] | None = None
    """Set only where a job got no answer from its worker."""

    @staticmethod
    def of_failure(error: BaseException, message: str | None = None) -> "Outcome":
        details = "".join(traceback.format_exception(error))
        return Outcome(error=message or f"{type(error).__name__}: {error}", traceback=details)


def execute(job: Job) -> Outcome:
    began = time.perf_counter()
    try:
        outcome = Outcome(_tables(job), time.perf_counter() - began)
    except (Exception, SystemExit) as error:
        outcome = Outcome.of_failure(error)
    if time.perf_counter() - began > _WORTH_COLLECTING:
        gc.collect()
    return outcome


def _tables(job: Job) -> dict[str, bytes]:
    key = job.key
    simulation = Simulation(job.scenario, key.recommender, key.replicate, key.arm, job.device)
    if job.shares:
        shared_trainings.begin(family_of(key), network_of(job.scenario, key))
        simulation.service.shared = shared_trainings
    buffers = {name: _ParquetBuffer() for name in saved_tables(job.scenario)}
    while simulation.running:
        simulation.step()
        for name, buffer in buffers.items():
            buffer.write(_step_table(simulation, key, name))
    for name, rows in {"metrics": simulation.rows, "groups": simulation.group_rows}.items():
        buffers[name] = _ParquetBuffer()
        buffers[name].write(pa.Table.from_pylist([r | {"time": str(r["time"])} for r in rows]))
    minority = " or ".join(simulation.graph.groups.protected).encode()
    return {name: buffer.close() for name, buffer in buffers.items()} | {"minority": minority}


class _ParquetBuffer:
    def __init__(self) -> None:
        self._sink = pa.BufferOutputStream()
        self._writer: pq.ParquetWriter = None

    def write(self, table: pa.Table) -> None:
        self._writer = self._writer or pq.ParquetWriter(self._sink, table.schema)
        self._writer.write_table(table)

    def close(self) -> bytes:
        self._writer.close()
        return self._sink.getvalue().to_pybytes()


def _step_table(simulation: Simulation, key: RunKey, name: str) -> pa.Table:
    world, lists = simulation.world, simulation.lists
    columns: dict[str, Any]
    if name == "lists":
        users, places = np.nonzero(lists.items >= 0)
        items = IdsAt(world.item_ids, lists.items[users, places])
        columns = {"user": IdsAt(world.graph.ids, users), "rank": places + 1, "item": items}
    else:
        columns = world.table(name, replace(lists, items=lists.items[:, : simulation.study.k[-1]]))
    for title, column in columns.items():
        if isinstance(column, IdsAt):
            ids = pa.array(column.ids)
            # One type for all arms, though BBA's ids are numbers.
            ids = ids.cast(pa.string()) if simulation.study.has_text_ids else ids
            columns[title] = ids.take(column.places)
    rows, values = len(next(iter(columns.values()))), key.description()
    keys = {name: pa.scalar(values[name]) for name in ("arm", "recommender", "replicate")}
    for swept, labels in simulation.study.sweep.labels.items():
        keys[swept] = pa.scalar(values.get(swept), pa.scalar(labels[0]).type)
    keys["step"] = pa.scalar(simulation.steps_done - 1)
    return pa.table({name: pa.repeat(value, rows) for name, value in keys.items()} | columns)
