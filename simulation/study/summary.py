"""The few numbers that stand for a study."""

from typing import TYPE_CHECKING

import pandas as pd

from metrics.series import mean_of_all
from simulation.loop.schema import COSTS

if TYPE_CHECKING:
    from simulation.study.results import Results

OF_A_COST = {"value": "", "effect": "_effect", "low": "_low", "high": "_high"}
"""Columns of `overall`, and what each adds to the measure's name in the summary."""


def at_the_end(results: Results) -> pd.DataFrame:
    """The main measures at the last step and the largest k, as means over replicates."""
    schema, main = results.schema, results.schema.main
    keys, table = [*results.keys, *schema.parts], results.whole
    table = table[table["k"] == table["k"].max()]
    table = table.filter([*keys, "step", *schema.summary, *schema.extra])
    runs = table.groupby(keys, sort=False, dropna=False)
    if (table["step"] > 0).any():
        first = table[main].where(table["step"] == 0).groupby(runs.ngroup()).transform("mean")
        table.insert(table.columns.get_loc(main), f"{main}_at_start", first)
    last = table[table["step"] == runs["step"].transform("max")].drop(columns="step")
    means = mean_of_all(last.groupby(keys, sort=False, dropna=False))
    return means.dropna(axis="columns", how="all")


def summary_of(results: Results) -> pd.DataFrame:
    """`at_the_end`, and then offers and costs over the whole run, with effects and intervals."""
    if results.schema.kind == "audit":
        shown = [*results.schema.summary, *results.schema.extra]
        return results.metrics.set_index([*results.settings()["by"], "k"]).filter(shown)
    summary, overall = at_the_end(results), results.overall
    keys, overall = summary.index.to_frame(index=False), overall[overall["k"] == overall["k"].max()]
    runs = results.whole.groupby(list(keys), sort=False, dropna=False)["step"]
    if runs.max().nunique() > 1:  # so that a longer run's total does not pass for a gain
        summary["run_steps"] = runs.max().to_numpy() + 1
    for measure in ("offered_minority", *COSTS):
        rows = overall[overall["measure"] == measure]
        if len(rows):
            found = keys.merge(_one_each(rows, keys), "left", list(keys))
            for column, ending in OF_A_COST.items():
                summary[measure + ending] = found[column].to_numpy()
    return summary.dropna(axis="columns", how="all")


def _one_each(rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """An arm that is paired with several points of the baseline has a value, but no one effect."""
    applies = keys.notna().groupby(keys["arm"]).any().reindex(rows["arm"]).set_axis(rows.index)
    rows = rows.assign(**rows[list(keys)].where(applies))
    is_repeated = rows.duplicated(list(keys), keep=False)
    rows = rows.assign(**rows[["effect", "low", "high"]].mask(is_repeated, axis="index"))
    return rows.drop_duplicates(list(keys))
