"""From finished runs to the results folder's tables and figures."""

import logging
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from metrics.effects import paired_effects
from simulation.execution.one_run import saved_tables
from simulation.experiment.csv_tables import read_csv
from simulation.experiment.folder import Folder, figure_files
from simulation.experiment.results import KEY_COLUMNS, whole_runs
from simulation.scenario import Scenario
from simulation.views.figures import FIGURES, figures_of

log = logging.getLogger("fairloop")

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


def possible_files(scenario: Scenario) -> list[str]:
    effects = ["effects.csv"] if len(scenario.arms) > 1 else []
    return ["scenario.yaml", *run_tables(scenario), *effects, *figure_files(FIGURES)]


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
    folder.write_table("metrics.csv", _with_whole_numbers(metrics.to_pandas(), scenario))
    for table in saved_tables(scenario):
        with folder.writing(f"{table}.parquet") as path:
            _concatenate([run / table for run in runs], path)


def write_findings(folder: Folder, scenario: Scenario) -> None:
    """All that follows from `metrics.csv`."""
    metrics, swept = (
        read_csv(folder.path / "metrics.csv", folder.manifest["text_columns"]),
        list(scenario.sweep.labels),
    )
    if metrics.empty:
        return
    whole = whole_runs(metrics, scenario.replicates, swept)
    if len(scenario.arms) > 1:
        measures = [
            column for column in metrics if column not in (*KEY_COLUMNS, *swept, "user_group")
        ]
        by = ["recommender", "step", "k", *metrics.filter(["user_group"])]
        effects = paired_effects(whole, scenario.baseline, by, measures, swept)
        for arm in scenario.arms:
            if arm != scenario.baseline and arm not in effects["arm"].array:
                log.warning(
                    "No effects for arm %r: it shares no recommender's runs with the baseline", arm
                )
        folder.write_table("effects.csv", _with_whole_numbers(effects, scenario))
    absent = len(scenario.runs()) - len(
        metrics[["arm", "recommender", "replicate", *swept]].drop_duplicates()
    )
    popularity = None
    if scenario.domain == "ratings":
        popularity = pd.read_parquet(folder.path / "popularity.parquet")
        popularity = whole_runs(popularity, scenario.replicates, swept)
    undrawn = set(FIGURES)
    for name, figure in figures_of(whole, scenario.name, scenario.sweep.labels, absent, popularity):
        folder.write_figure(name, figure)
        undrawn.remove(name)
    for file in set(figure_files(undrawn)) & set(folder.manifest["files"]):
        (folder.path / file).unlink(missing_ok=True)  # from an attempt in which runs failed


def _metrics_of(run: Path) -> pa.Table:
    with pq.ParquetFile(run / "metrics") as file:
        return file.read(use_threads=False)


def _joined(tables: list[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive").combine_chunks()


def _with_whole_numbers(table: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    """pandas turns a column with gaps into floats."""
    swept = [key for key, labels in scenario.sweep.labels.items() if type(labels[0]) is int]
    return table.astype({column: "Int64" for column in (*_COUNTS, *swept) if column in table})


def _concatenate(parts: list[Path], target: Path) -> None:
    """A row group at a time, since all lists together may not fit in memory."""
    with pq.ParquetWriter(target, pq.read_schema(parts[0])) as writer:
        for part in parts:
            with pq.ParquetFile(part) as file:
                for group in range(file.num_row_groups):
                    writer.write_table(file.read_row_group(group))
