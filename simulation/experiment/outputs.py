"""From finished runs to the results folder's tables and figures."""

import logging
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from metrics.effects import paired_effects
from simulation.experiment.folder import Folder, figure_files
from simulation.experiment.one_run import saved_tables
from simulation.experiment.results import KEY_COLUMNS, whole_runs
from simulation.scenario import Scenario
from simulation.views.over_time import FIGURES, figures_over_time

log = logging.getLogger("fairloop")

_COUNTS = ["future_links", "offered", "accepted", "new_links", "exhausted"]  # that can be empty


def possible_files(scenario: Scenario) -> list[str]:
    return [
        "scenario.yaml",
        "metrics.csv",
        *(["effects.csv"] if len(scenario.arms) > 1 else []),
        *(f"{table}.parquet" for table in saved_tables(scenario)),
        *figure_files(FIGURES),
    ]


def write_outputs(folder: Folder, scenario: Scenario, runs: list[Path]) -> None:
    """`runs` are the folders of the runs that finished, in the scenario's order."""
    if not runs:
        folder.write_table("metrics.csv", pd.DataFrame(columns=KEY_COLUMNS))
        return
    metrics = pd.concat([pd.read_parquet(run / "metrics") for run in runs], ignore_index=True)
    folder.write_table("metrics.csv", metrics.astype({c: "Int64" for c in _COUNTS if c in metrics}))
    for table in saved_tables(scenario):
        with folder.writing(f"{table}.parquet") as path:
            _concatenate([run / table for run in runs], path)

    whole = whole_runs(metrics, scenario.replicates)
    if len(scenario.arms) > 1:
        measures = [column for column in metrics if column not in KEY_COLUMNS]
        effects = paired_effects(whole, scenario.baseline, ["recommender", "step", "k"], measures)
        for arm in scenario.arms:
            if arm != scenario.baseline and arm not in effects["arm"].array:
                log.warning(
                    "No effects for arm %r: it shares no recommender's runs with the baseline", arm
                )
        folder.write_table("effects.csv", effects)
    for name, figure in figures_over_time(whole, scenario.name):
        folder.write_figure(name, figure)


def _concatenate(parts: list[Path], target: Path) -> None:
    """A row group at a time, since all lists together may not fit in memory."""
    with pq.ParquetWriter(target, pq.read_schema(parts[0])) as writer:
        for part in parts:
            with pq.ParquetFile(part) as file:
                for group in range(file.num_row_groups):
                    writer.write_table(file.read_row_group(group))
