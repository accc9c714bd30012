"""A study's tables, and what can be made of them."""

from __future__ import annotations  # or help() would look for types that only mypy imports

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd
import pyarrow.parquet as pq

from metrics.effects import paired_effects
from metrics.overall import overall
from simulation.errors import InputError, refuse_unknown_keys
from simulation.loop.schema import KEY_COLUMNS, PROJECTED, Schema, schema_of
from simulation.scenario.goal import Goal
from simulation.scenario.yaml_text import parse_yaml, read_yaml
from simulation.study.choice import choice_table
from simulation.study.over_time import OverTime
from simulation.study.storage.csv_tables import read_csv
from simulation.study.storage.manifest import (
    damage,
    fault_of,
)
from simulation.study.summary import summary_of

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.figure import Figure

    from simulation.views.paper_table import PaperTable
    from simulation.views.verdict.verdict import Verdict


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
    """The Parquet files, `groups.csv` and `scenario.yaml`, if there is no folder."""
    other_baseline: str | None = None
    """As `against` sets it."""
    uses_placebos: bool = True
    shared: dict[str, Any] = field(default_factory=dict, init=False)
    """What one view has worked out, for the others."""
    _checked: set[str] = field(default_factory=set, init=False)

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
    def baseline(self) -> str:
        """The arm that effects are measured against."""
        if self.other_baseline or self.effects is None:
            return self.other_baseline or next(iter(self.metrics["arm"]), "default")
        return self._settings["baseline"]

    @property
    def placebos(self) -> dict[str, str]:
        """The rewired arms whose effects are measured against a placebo, each with that arm."""
        return self.manifest.get("placebos", {}) if self.uses_placebos else {}

    @cached_property
    def baselines(self) -> dict[str, str]:
        """For each arm but the baseline, the one that it is measured against."""
        arms = (arm for arm in self.metrics["arm"].unique() if arm != self.baseline)
        return {arm: self.placebos.get(arm, self.baseline) for arm in arms}

    @property
    def goal(self) -> Goal | None:
        return Goal(**self._settings["goal"]) if "goal" in self._settings else None

    @property
    def folder(self) -> Path:
        if self.path is None:
            raise InputError("these results have no folder, as they were made with out=False")
        return self.path

    @cached_property
    def schema(self) -> Schema:
        """The kind of results, and each measure's description."""
        return schema_of(self.manifest).suiting(self.metrics)

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        """`groups.csv`: a row per run, step, k and group. Folders from before 0.5.0 have none."""
        if (name := "groups.csv") not in self.manifest["files"]:
            return None
        source = self.checked(name) if self.path else self.in_memory[name].decode()
        return read_csv(source, [*self.manifest["text_columns"], "group"])

    @cached_property
    def whole(self) -> pd.DataFrame:
        """`metrics` without runs that lack a fellow replicate, so that no mean is of only some."""
        return self.whole_of(self.metrics)

    @cached_property
    def observed(self) -> pd.DataFrame:
        """`whole` without projected steps, in which a pattern would be the projection's own."""
        return self.whole[~self.whole[PROJECTED]] if PROJECTED in self.whole else self.whole

    def whole_of(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.schema.kind == "audit":
            raise InputError(f"{self.path} holds an audit, which has no runs or steps")
        replicates = table.groupby(self.keys, dropna=False)["replicate"].transform("nunique")
        return table[replicates == self.manifest["seeds"]["replicates"]]

    @cached_property
    def overall(self) -> pd.DataFrame:
        """`overall.csv`: each measure over the whole run, and its effect with a 95% interval."""
        table = self.whole
        measures = {name: self.schema[name] for name in self._measures or [self.schema.main]}
        table = table.reindex(columns=[*self._keys_of_rows, *measures])
        by = ["recommender", "k", *self.schema.parts]
        return self._with_against(overall(table, self.baselines, by, measures, self.swept))

    @cached_property
    def choice(self) -> pd.DataFrame | None:
        """`choice.csv`: for each recommender, the cheapest way to meet any `goal`."""
        return self.goal and choice_table(self, self.goal)

    @cached_property
    def verdict(self) -> Verdict:
        """The scenario's question and its answer, as the terminal and the report give them."""
        from simulation.views.verdict.composing import verdict_of

        return verdict_of(self)

    def against(self, baseline: str, placebos: bool = False) -> Self:
        """The same, with effects measured against any arm; with `placebos`, rewired ones aside."""
        other = replace(self, other_baseline=baseline, uses_placebos=placebos)
        by = ["recommender", "step", "k", *self.schema.parts]
        effects = paired_effects(self.whole, other.baselines, by, self._measures, self.swept)
        if PROJECTED in self.metrics:
            steps = self.metrics.groupby(["arm", "step"], as_index=False)[PROJECTED].any()
            effects = effects.merge(steps, "left")
        return replace(other, effects=other._with_against(effects))

    def settings(self) -> dict[str, Any]:
        """Those of `scenario.yaml`, or of an audit, as plain data."""
        return deepcopy(self._settings)

    def checked(self, name: str) -> Path:
        """The path of one of the folder's files, if it is as fairloop wrote it."""
        if name not in self._checked:
            if fault := fault_of(self.folder, self.manifest, name):
                raise damage(fault)
            self._checked.add(name)
        return self.folder / name

    def correlations(self) -> pd.DataFrame:
        """`correlations.csv`: each network measure against each list measure, over time."""
        return self._over_time.correlations.copy()

    def forecast(self, measure: str = "vd", k: int | None = None) -> pd.DataFrame:
        """How well network properties foretell a measure, at one k or at all of them."""
        return self._over_time.forecast(measure, k).copy()

    def stored_forecast(self) -> pd.DataFrame | None:
        """`forecast.csv`: of `vd` at the largest k, unless the forests would take too long."""
        return (
            self.forecast(k=self.whole["k"].max()) if self._over_time.is_worth_storing() else None
        )

    def table(
        self,
        measures: str | Sequence[str] | None = None,
        k: int | None = None,
        step: int | None = None,
        effects: bool = False,
    ) -> PaperTable:
        """Means with 95% intervals, as a frame whose `to_latex()` gives a table for a paper.

        Args:
            measures: By default those that the verdict leads with.
            k: By default the largest.
            step: By default the whole run. -1 is each run's last.
            effects: Whether to give differences from the baseline in place of values.
        """
        from simulation.views.paper_table import paper_table

        return paper_table(self, measures, k, step, effects)

    def plot(
        self, *measures: str, k: int | None = None, width: Literal["column", "page"] | None = None
    ) -> Figure:
        """Any measures over time, at a k that defaults to the largest.

        With a `width` it is for a paper: 3.3 or 7 inches wide, and without a title.
        """
        from simulation.views.figures import chosen_over_time

        measures = measures or (self.schema.main,)
        self.refuse_unknown(*measures, k=k)
        return chosen_over_time(self, measures, k, width)

    def figures(self) -> dict[str, Figure]:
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
        except OSError, ValueError:  # in a folder without checksums
            raise damage(f"{path} is cut or damaged") from None
        refuse_unknown_keys(which, columns)
        return pd.read_parquet(path, filters=[(k, "==", v) for k, v in which.items()] or None)

    def to_networkx(self, **which: Any) -> nx.Graph:
        """A saved network, picked by values such as `recommender="gcn", replicate=0, step=3`."""
        from simulation.networks.export import as_networkx

        if self.schema.kind == "ratings":
            raise InputError('this is for social networks; ratings are in saved("ratings")')
        people = self.saved("people", **which)
        traits = [name for name in ("group", "minority") if name in people]
        keys = people.drop(columns=["id", *traits])
        if open_ended := [column for column in keys if keys[column].nunique(dropna=False) > 1]:
            raise InputError(f"several saved networks fit; choose by {', '.join(open_ended)}")
        if people.empty:
            raise InputError(f"no saved network has {which}")
        if self.schema.main != "vd" and not people["minority"].any():
            traits.remove("minority")
        edges = self.saved("edges", **which)
        return as_networkx(
            people["id"].to_numpy(),
            {name: people[name].to_numpy() for name in traits},
            edges[["source", "target"]].to_numpy(),
            directed="directed" in set(edges.get("type", ())),
        )

    def summary(self) -> pd.DataFrame:
        """The main measures at the largest k, as means over replicates; of an audit, at each k.

        Offers and costs are of the whole run, each with its `_effect`, `_low` and `_high`. The
        others are of the last step.
        """
        return summary_of(self)

    def __repr__(self) -> str:
        failed = f", {len(self.failed)} runs failed" if self.failed else ""
        return f"<Results in {self.path or 'memory'}: {len(self.metrics)} rows{failed}>"

    def _repr_html_(self) -> str:
        from simulation.views.notebook.cells import results_html

        return results_html(self)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        if self.path is None:
            return parse_yaml(self.in_memory["scenario.yaml"], "scenario.yaml")
        return self.manifest.get("audit") or read_yaml(self.checked("scenario.yaml"))

    def _with_against(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(against=table["arm"].map(self.baselines)) if self.placebos else table

    @property
    def _keys_of_rows(self) -> list[str]:
        projected = [PROJECTED] * (PROJECTED in self.metrics)
        return [*KEY_COLUMNS, *projected, *self.swept, *self.schema.parts]

    @property
    def _measures(self) -> list[str]:
        return [name for name in self.metrics if name not in self._keys_of_rows]

    @cached_property
    def _over_time(self) -> OverTime:
        return OverTime(self, self._measures)

    def refuse_unknown(self, *measures: str, k: int | None) -> None:
        if self.whole.empty:
            raise InputError(f"nothing in {self.path or self.name} has all its replicates")
        self.schema.refuse_unknown(self.metrics, measures)
        if k is not None and k not in (known := self.metrics["k"].unique().tolist()):
            raise InputError(f"was measured only at {known}, not at {k!r}", "k")


def failure_line(run: dict[str, Any]) -> str:
    """Of one of `Results.failed`."""
    settings = (f"{key} {value}" for key, value in run.items() if key not in ("error", "traceback"))
    return f"{', '.join(settings)}: {run['error']}"
