"""A results folder, read back."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import pyarrow.parquet as pq

from metrics.correlations import correlations
from metrics.effects import paired_effects
from metrics.forecast import FEWEST_STEPS, forecast
from metrics.series import mean_of_all
from simulation.errors import InputError, log, refuse_unknown_keys
from simulation.loop.schema import KEY_COLUMNS, Schema, schema_of
from simulation.scenario.yaml_text import read_yaml
from simulation.study.storage.csv_tables import read_csv
from simulation.study.storage.manifest import (
    FORMAT,
    MANIFEST,
    NEXT,
    fault_of,
    read_manifest,
    shareable,
)
from simulation.study.storage.unsealed import agree, is_cut, lack_in

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure


MOST_FORECASTS = 30
"""Series, each of which takes five forests."""


@dataclass(frozen=True, repr=False)
class Results:
    """A study's tables, from a folder or in memory, and what can be made of them."""

    path: Path | None
    manifest: dict[str, Any]
    metrics: pd.DataFrame
    """`metrics.csv`."""
    effects: pd.DataFrame | None
    """`effects.csv`, which a scenario with one arm does not have."""
    has_remade_effects: bool = False
    """Whether `effects` comes from `metrics`, because its file is damaged."""
    in_memory: dict[str, bytes] = field(default_factory=dict)
    """The Parquet files, if there is no folder."""
    _checked: set[str] = field(default_factory=set, init=False)
    _forecasts: dict[Any, pd.DataFrame] = field(default_factory=dict, init=False)

    @property
    def name(self) -> str:
        return self.manifest["name"]

    @property
    def failed(self) -> list[dict[str, Any]]:
        """The runs that are missing from the tables, each with its error."""
        return self.manifest["failed_runs"]

    @property
    def swept(self) -> list[str]:
        """The swept keys, each of which is a column."""
        return list(self.manifest.get("sweep", ()))

    @property
    def keys(self) -> list[str]:
        """The columns that replicates of one run share."""
        return ["arm", *self.swept, "recommender"]

    @property
    def folder(self) -> Path:
        if self.path is None:
            raise InputError("these results have no folder, as they were made with out=False")
        return self.path

    @cached_property
    def schema(self) -> Schema:
        """The kind of results, and each measure's description."""
        return schema_of(self.manifest)

    @cached_property
    def whole(self) -> pd.DataFrame:
        """`metrics` without runs that lack a fellow replicate, so that no mean is of only some."""
        return self.whole_of(self.metrics)

    def whole_of(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.schema.kind == "audit":
            raise InputError(f"{self.path} holds an audit, which has no runs or steps")
        replicates = table.groupby(self.keys, dropna=False)["replicate"].transform("nunique")
        return table[replicates == self.manifest["seeds"]["replicates"]]

    def against(self, baseline: str) -> Self:
        """The same, with `effects` measured against any arm."""
        parts = self.schema.parts
        measures = [m for m in self.metrics if m not in (*KEY_COLUMNS, *self.swept, *parts)]
        by = ["recommender", "step", "k", *parts]
        return replace(self, effects=paired_effects(self.whole, baseline, by, measures, self.swept))

    def settings(self) -> dict[str, Any]:
        """Those of `scenario.yaml`, or of an audit, as plain data."""
        return self.manifest.get("audit") or read_yaml(self.checked("scenario.yaml"))

    def checked(self, name: str) -> Path:
        """The path of one of the folder's files, if it is as fairloop wrote it."""
        if name not in self._checked:
            if fault := fault_of(self.folder, self.manifest, name):
                raise _damage(fault)
            self._checked.add(name)
        return self.folder / name

    def correlations(self) -> pd.DataFrame:
        """`correlations.csv`: each network measure against each list measure, over time."""
        return self._correlations.copy()

    def forecast(self, measure: str = "vd", k: int | None = None) -> pd.DataFrame:
        """How well network properties foretell a measure, at one k or at all of them."""
        if self.schema.kind == "ratings":
            raise InputError("a forecast is from the properties of a social network, not ratings")
        self._refuse_unknown(measure, k=k)
        if (measure, k) not in self._forecasts:
            table = self.whole if k is None else self.schema.headline(self.whole, k)
            seed = self.manifest["seeds"]["seed"]
            self._forecasts[measure, k] = forecast(table, self._series_keys, measure, seed)
        return self._forecasts[measure, k].copy()

    def stored_forecast(self) -> pd.DataFrame | None:
        """`forecast.csv`: of `vd` at the largest k, unless the forests would take too long."""
        series = self.whole.groupby(self.keys, dropna=False)["step"].nunique()
        if self.schema.kind != "people" or (series >= FEWEST_STEPS).sum() > MOST_FORECASTS:
            return None
        return self.forecast(k=self.whole["k"].max())

    def plot(self, *measures: str, k: int | None = None) -> "Figure":
        """Any measures over time, at a k that defaults to the largest."""
        from simulation.views.figures import chosen_over_time

        measures = measures or (self.schema.main,)
        self._refuse_unknown(*measures, k=k)
        return chosen_over_time(self, measures, k)

    def figures(self) -> dict[str, "Figure"]:
        """Those of the folder, drawn afresh, to be changed or saved in other formats."""
        from simulation.views.figures import figures_of

        return dict(figures_of(self))

    def saved(self, table: str, **which: Any) -> pd.DataFrame:
        """One of the Parquet files, such as `lists`: all rows, or those of such as `step=3`."""
        if f"{table}.parquet" not in self.manifest["files"]:
            raise InputError(f"no table {table!r} was saved; see the scenario's `save`")
        name = f"{table}.parquet"
        path = self.checked(name) if self.path else BytesIO(self.in_memory[name])
        try:
            columns = pq.read_schema(path).names
        except (OSError, ValueError):  # in a folder without checksums
            raise _damage(f"{path} is cut or damaged") from None
        refuse_unknown_keys(which, columns)
        return pd.read_parquet(path, filters=[(k, "==", v) for k, v in which.items()] or None)

    def to_networkx(self, **which: Any) -> "nx.Graph":
        """A saved network, picked by values such as `recommender="gcn", replicate=0, step=3`."""
        from simulation.networks.export import as_networkx

        if self.schema.kind == "ratings":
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
        main, shown = self.schema.main, [*self.schema.summary, *self.schema.extra]
        if self.schema.kind == "audit":
            return self.metrics.set_index([*self.settings()["by"], "k"]).filter(shown)
        keys, table = [*self.keys, *self.schema.parts], self.whole
        table = table[table["k"] == table["k"].max()].filter([*keys, "step", *shown])
        runs = table.groupby(keys, sort=False, dropna=False)
        if (table["step"] > 0).any():
            first = table[main].where(table["step"] == 0).groupby(runs.ngroup()).transform("mean")
            table.insert(table.columns.get_loc(main), f"{main}_at_start", first)
        last = table[table["step"] == runs["step"].transform("max")].drop(columns="step")
        means = mean_of_all(last.groupby(keys, sort=False, dropna=False))
        return means.dropna(axis="columns", how="all")

    def __repr__(self) -> str:
        failed = f", {len(self.failed)} runs failed" if self.failed else ""
        return f"<Results in {self.path or 'memory'}: {len(self.metrics)} rows{failed}>"

    def _repr_html_(self) -> str:
        from simulation.views.notebook.cells import results_html

        return results_html(self)

    @property
    def _series_keys(self) -> list[str]:
        return ["arm", "recommender", "k", *self.swept, *self.schema.parts]

    @cached_property
    def _correlations(self) -> pd.DataFrame:
        measures = (self.schema.side(of, self.metrics) for of in ("network", "lists"))
        return correlations(self.whole, self._series_keys, *measures)

    def _refuse_unknown(self, *measures: str, k: int | None) -> None:
        if self.whole.empty:
            raise InputError(f"nothing in {self.path or self.name} has all its replicates")
        self.schema.refuse_unknown(self.metrics, measures)
        if k is not None and k not in (known := self.metrics["k"].unique().tolist()):
            raise InputError(f"was measured only at {known}, not at {k!r}", "k")


def failure_line(run: dict[str, Any]) -> str:
    """Of one of `Results.failed`."""
    settings = (f"{key} {value}" for key, value in run.items() if key not in ("error", "traceback"))
    return f"{', '.join(settings)}: {run['error']}"


def load_results(folder: str | PathLike[str]) -> Results:
    """Read what `run` wrote. It runs no code from the folder."""
    path = Path(folder)
    manifest = read_manifest(path)
    if manifest is None:
        raise InputError(f"{path} is not a results folder: it has no {MANIFEST} of fairloop's")
    if manifest["format"] > FORMAT:
        raise InputError(f"{path} is in format {manifest['format']}, which needs a newer fairloop")
    if manifest["status"] == "running":
        raise InputError(
            f"the runs in {path} are not finished; the command resumes them, without --overwrite"
        )
    if (path / NEXT / MANIFEST).exists():
        log.warning(
            f"{path} holds the results from before an --overwrite that has not finished. "
            "The command without --overwrite finishes it"
        )
    if failed := len(manifest["failed_runs"]):
        log.warning(
            f"Failed runs: {failed}. They are missing from {path}, and named in its manifest. "
            "The command tries them again, without --overwrite"
        )
    results = Results(path, shareable(manifest), pd.DataFrame(), None)
    results = replace(results, metrics=_table(results, "metrics.csv"))
    is_sealed, settings = "metrics.csv" in manifest.get("checksums", {}), {}
    if not is_sealed:
        with suppress(InputError):  # the tables open without scenario.yaml
            settings = results.settings()
    if not is_sealed and (lack := lack_in(results.metrics, manifest, settings)):
        raise _damage(f"{path / 'metrics.csv'} {lack}")
    has_effects = "effects.csv" in manifest["files"] and len(results.metrics)
    return _with_effects(results, "baseline" in settings) if has_effects else results


def _table(results: Results, name: str) -> pd.DataFrame:
    path = results.checked(name)
    with suppress(ValueError):
        if not is_cut(path):
            return read_csv(path, results.manifest.get("text_columns", ["arm", "recommender"]))
    raise _damage(f"{path} is cut or damaged")


def _with_effects(results: Results, must_compare: bool) -> Results:
    """The stored ones if they can be trusted, and else the same from the metrics."""
    path, stored = results.folder / "effects.csv", None
    with suppress(InputError):
        stored = _table(results, path.name)
    if stored is not None and not must_compare:
        return replace(results, effects=stored)
    made = results.against(results.settings()["baseline"]).effects
    assert made is not None
    if stored is not None and not agree(stored, made):
        raise _damage(f"{path} does not follow from metrics.csv, so one of the two was changed")
    if stored is not None and len(stored) >= len(made):
        return replace(results, effects=stored)
    log.warning(f"{path} is missing, cut or changed. The effects are taken from metrics.csv")
    return replace(results, effects=made, has_remade_effects=True)


def _damage(fault: str) -> InputError:
    return InputError(f"{fault}. Restore it, or run the command that made the folder again")
