"""From finished runs to the results folder's tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from simulation.scenario.scenario import Scenario
from simulation.study.executors.one_run import saved_tables
from simulation.study.results import KEY_COLUMNS
from simulation.study.storage.folder import Folder

_COUNTS = [
    "future_links",
    "offered",
    "accepted",
    "new_links",
    "exhausted",
    "listed_held_out",
]  # that can be empty
_RUNS_PER_BATCH = 200


def run_tables(scenario: Scenario) -> list[str]:
    """The files that only the runs themselves can give."""
    return ["metrics.csv", *(f"{table}.parquet" for table in saved_tables(scenario))]


def write_tables(folder: Folder, scenario: Scenario, runs: list[Path]) -> None:
    """`runs` are the folders of the runs that finished, in the scenario's order."""
    if not runs:
        folder.write_table(
            "metrics.csv", pd.DataFrame(columns=[*KEY_COLUMNS, *scenario.sweep.labels])
        )
        return
    batches = (
        runs[start : start + _RUNS_PER_BATCH] for start in range(0, len(runs), _RUNS_PER_BATCH)
    )
    metrics = _joined([_joined([_metrics_of(run) for run in batch]) for batch in batches])
    folder.write_table(
        "metrics.csv", with_whole_numbers(metrics.to_pandas(), scenario.sweep.labels)
    )
    for table in saved_tables(scenario):
        with folder.writing(f"{table}.parquet") as path:
            _concatenate([run / table for run in runs], path)


def _metrics_of(run: Path) -> pa.Table:
    with pq.ParquetFile(run / "metrics") as file:
        return file.read(use_threads=False)


def _joined(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive").combine_chunks()


def with_whole_numbers(table: pd.DataFrame, sweep: Mapping[str, Sequence[Any]]) -> pd.DataFrame:
    """pandas turns a column with gaps into floats."""
    swept = [key for key, labels in sweep.items() if type(labels[0]) is int]
    return table.astype({column: "Int64" for column in (*_COUNTS, *swept) if column in table})


def _concatenate(parts: list[Path], target: Path) -> None:
    """A row group at a time, since all lists together may not fit in memory."""
    with pq.ParquetWriter(target, pq.read_schema(parts[0])) as writer:
        for part in parts:
            with pq.ParquetFile(part) as file:
                for group in range(file.num_row_groups):
                    writer.write_table(file.read_row_group(group))
