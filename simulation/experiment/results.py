"""A results folder, read back."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow.parquet as pq

from simulation.errors import InputError, refuse_unknown_keys
from simulation.experiment.csv_tables import read_csv
from simulation.experiment.folder import FORMAT, MANIFEST, read_manifest

if TYPE_CHECKING:
    import networkx as nx

KEY_COLUMNS = ["arm", "recommender", "replicate", "step", "time", "k"]
_OF_A_RUN = ["mr", "hr", "degree_gini", "vd", "vd_excess", "mv", "delta_gap", "recall", "accepted"]
_OF_RATINGS = ["delta_gap", "mae", "mae_listed", "coverage", "exposure_gini", "recall", "accepted"]
_OF_AN_AUDIT = [
    "lists",
    "mr",
    "mv",
    "exposure",
    "vd",
    "vd_excess",
    "rvd",
    "mrrd",
    "exposure_gini",
    "delta_gap",
]


@dataclass(frozen=True, repr=False)
class Results:
    path: Path
    manifest: dict[str, Any]
    metrics: pd.DataFrame
    """`metrics.csv`."""
    effects: pd.DataFrame | None
    """`effects.csv`, which a scenario with one arm does not have."""

    @property
    def failed(self) -> list[dict[str, Any]]:
        """The runs that are missing from the tables, each with its error."""
        return self.manifest["failed_runs"]

    @property
    def swept(self) -> list[str]:
        """The swept keys, each of which is a column."""
        return list(self.manifest.get("sweep", ()))

    def saved(self, table: str, **which: Any) -> pd.DataFrame:
        """One of the Parquet files, such as `lists`: all rows, or those of such as `step=3`."""
        if f"{table}.parquet" not in self.manifest["files"]:
            raise InputError(f"no table {table!r} was saved; see the scenario's `save`")
        path = self.path / f"{table}.parquet"
        refuse_unknown_keys(which, pq.read_schema(path).names)
        return pd.read_parquet(path, filters=[(k, "==", v) for k, v in which.items()] or None)

    def to_networkx(self, **which: Any) -> "nx.Graph":
        """A saved network, picked by values such as `recommender="gcn", replicate=0, step=3`."""
        from simulation.networks.export import as_networkx

        if "user_group" in self.metrics:
            raise InputError('this is for social networks; ratings are in saved("ratings")')
        people = self.saved("people", **which)
        keys = people.drop(columns=["id", "minority"])
        if open_ended := [column for column in keys if keys[column].nunique(dropna=False) > 1]:
            raise InputError(f"several saved networks fit; choose by {', '.join(open_ended)}")
        if people.empty:
            raise InputError(f"no saved network has {which}")
        links = self.saved("edges", **which)[["source", "target"]].to_numpy()
        return as_networkx(people["id"].to_numpy(), people["minority"].to_numpy(), links)

    def summary(self) -> pd.DataFrame:
        """The main measures at the last step and the largest k, as means over replicates.

        Of an audit: the main measures at each k.
        """
        if "audit" in self.manifest:
            return self.metrics.set_index([*self.manifest["audit"]["by"], "k"]).filter(_OF_AN_AUDIT)
        keys = ["arm", *self.swept, "recommender", *self.metrics.filter(["user_group"])]
        main, shown = ("delta_gap", _OF_RATINGS) if "user_group" in keys else ("vd", _OF_A_RUN)
        table = whole_runs(self.metrics, self.manifest["seeds"]["replicates"], self.swept)
        table = table[table["k"] == table["k"].max()].filter([*keys, "step", *shown])
        runs = table.groupby(keys, sort=False, dropna=False)
        if (table["step"] > 0).any():
            at_start = (
                table[main].where(table["step"] == 0).groupby(runs.ngroup()).transform("mean")
            )
            table.insert(table.columns.get_loc(main), f"{main}_at_start", at_start)
        last = table[table["step"] == runs["step"].transform("max")].drop(columns="step")
        return (
            last.groupby(keys, sort=False, dropna=False)
            .mean(skipna=False)
            .dropna(axis="columns", how="all")
        )

    def __repr__(self) -> str:
        failed = f", {len(self.failed)} runs failed" if self.failed else ""
        return f"<Results in {self.path}: {len(self.metrics)} rows{failed}>"


def whole_runs(metrics: pd.DataFrame, replicates: int, swept: list[str]) -> pd.DataFrame:
    """Without the runs that lack a fellow replicate, so that no mean is over only some."""
    runs = metrics.groupby(["arm", "recommender", *swept], dropna=False)
    return metrics[runs["replicate"].transform("nunique") == replicates]


def load_results(folder: str | PathLike[str]) -> Results:
    """Read what `run` wrote. It runs no code from the folder."""
    path = Path(folder)
    manifest = read_manifest(path)
    if manifest is None:
        raise InputError(f"{path} is not a results folder: it has no {MANIFEST} of fairloop's")
    if manifest["format"] > FORMAT:
        raise InputError(f"{path} is in format {manifest['format']}, which needs a newer fairloop")
    if manifest["status"] == "running":
        raise InputError(f"the runs in {path} are not finished; the same command resumes them")
    if failed := len(manifest["failed_runs"]):
        logging.getLogger("fairloop").warning(
            f"Failed runs: {failed}. They are missing from {path}, and named in its manifest. "
            "The same command tries them again"
        )
    text = manifest.get("text_columns", ["arm", "recommender"])
    effects = (
        _read_table(path / "effects.csv", text) if "effects.csv" in manifest["files"] else None
    )
    return Results(path, manifest, _read_table(path / "metrics.csv", text), effects)


def _read_table(path: Path, text: list[str]) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"{path} is missing; the command that made the folder writes it again")
    return read_csv(path, text)
