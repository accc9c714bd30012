"""A run's tables as Parquet, a row group for each step."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simulation.loop.worlds.base import IdsAt
from simulation.model import Simulation
from simulation.scenario.scenario import RunKey, Scenario

type Part = Path | pa.Buffer
"""A Parquet table."""

_TABLES = {
    "people": {"lists": ["lists"], "networks": ["edges", "people"]},
    "ratings": {"lists": ["lists"], "networks": ["ratings"]},
}


def saved_tables(scenario: Scenario) -> list[str]:
    """What the scenario's `save` writes, and what the figures of ratings need."""
    chosen = [table for choice in scenario.save for table in _TABLES[scenario.domain][choice]]
    return chosen + ["popularity"] * (scenario.domain == "ratings")


def concatenate(parts: list[Part], target: Path | io.BytesIO) -> None:
    """A row group at a time, since all lists together may not fit in memory."""
    with pq.ParquetWriter(target, pq.read_schema(parts[0])) as writer:
        for part in parts:
            with pq.ParquetFile(part) as file:
                for group in range(file.num_row_groups):
                    writer.write_table(file.read_row_group(group))


class ParquetBuffer:
    """A table that grows in memory. Pickling it ends a part, and the next write begins another."""

    def __init__(self) -> None:
        self._parts: list[pa.Buffer] = []
        self._open: tuple[pq.ParquetWriter, pa.BufferOutputStream] | None = None

    def write(self, table: pa.Table) -> None:
        if self._open is None:
            self._open = pq.ParquetWriter(sink := pa.BufferOutputStream(), table.schema), sink
        self._open[0].write_table(table)

    def close(self) -> bytes:
        self._end_part()
        if len(self._parts) == 1:
            return self._parts[0].to_pybytes()
        concatenate(self._parts, whole := io.BytesIO())
        return whole.getvalue()

    def __getstate__(self) -> dict[str, Any]:
        self._end_part()
        return vars(self)

    def _end_part(self) -> None:
        if self._open:
            (writer, sink), self._open = self._open, None
            writer.close()
            self._parts.append(sink.getvalue())


def step_table(simulation: Simulation, key: RunKey, name: str) -> pa.Table:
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
