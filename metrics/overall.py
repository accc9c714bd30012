"""Each measure over a whole run, and what an arm changes of that."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from metrics.effects import Baseline, intervals, paired_rows
from metrics.measure import Measure

COLUMNS = [
    *("value", "effect", "low", "high", "pairs"),
    *("value_low", "value_high", "baseline_value", "paired_value", "fair", "steps_used"),
]

ByColumn = Mapping[str, Measure]


def overall(
    table: pd.DataFrame,
    baseline: Baseline,
    by: list[str],
    measures: ByColumn,
    swept: Sequence[str] = (),
) -> pd.DataFrame:
    """A row per arm, value of the `swept` and `by` columns, and measure that is defined there.

    `value` is the mean over replicates of the run's own total, and is empty unless each has one.
    `effect` is the same of its difference from the baseline's, over the steps that both have,
    where it goes from `baseline_value` to `paired_value`. Rows pair as in `paired_effects`.
    """
    table = table.sort_values("step", kind="stable", ignore_index=True)
    keys, values = ["arm", *swept, *by], table[list(measures)].astype(float)
    runs, totals = whole_runs(table, keys, measures)
    own = value_intervals(runs, totals)
    run, is_defined = _runs(table, keys), values.notna()
    fair = pd.DataFrame({name: fair_values(table, each) for name, each in measures.items()})
    fair = _totals(fair.where(is_defined), table, run, measures)
    own["fair"] = intervals(runs[keys], fair)["mean"]
    own["steps_used"] = intervals(runs[keys], _steps_used(is_defined, run, measures))["mean"]
    compared = whole_run_effects(table, baseline, by, measures, swept)
    rows = _joined(own, compared, [*by, "measure"], swept)
    rows = rows[rows["value"].notna() | (rows["pairs"] > 0)].reset_index(drop=True)
    return rows[[*keys, "measure", *COLUMNS]].astype({"pairs": int})


def whole_runs(
    table: pd.DataFrame, keys: list[str], measures: ByColumn
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each run's `keys` and replicate, and its totals, from rows in the order of their steps."""
    run = _runs(table, keys)
    runs = table[[*keys, "replicate"]][~run.duplicated()].reset_index(drop=True)
    return runs, _totals(table[list(measures)].astype(float), table, run, measures)


def value_intervals(runs: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    """Of `whole_runs`: each `value` with its interval, empty unless every replicate has one."""
    rows = intervals(runs.drop(columns="replicate"), totals)
    rows.loc[rows.pop("count") < runs["replicate"].nunique(), ["mean", "low", "high"]] = np.nan
    return rows.rename(columns={"mean": "value", "low": "value_low", "high": "value_high"})


def fair_values(table: pd.DataFrame, measure: Measure) -> pd.Series:
    """A measure's fair value in each row, if it has one."""
    fair = table.get(measure.fair) if isinstance(measure.fair, str) else measure.fair
    return pd.Series(fair, table.index, float)


def _runs(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    return table.groupby([*keys, "replicate"], sort=False, dropna=False).ngroup()


def _totals(
    values: pd.DataFrame, weights: pd.DataFrame, run: pd.Series, measures: ByColumn
) -> pd.DataFrame:
    """Steps at which a measure is undefined do not count. Without weights, pooling is a mean."""
    groups, totals = values.groupby(run, sort=False), {}
    for name, measure in measures.items():
        if measure.over_steps == "sum":
            totals[name] = groups[name].sum(min_count=1)
        elif measure.over_steps == "last":
            totals[name] = groups[name].last()
        elif measure.over_steps == "pooled" and measure.pooled_by in weights:
            weight = weights[measure.pooled_by].astype(float).where(values[name].notna())
            weighted = (values[name] * weight).groupby(run, sort=False).sum(min_count=1)
            totals[name] = weighted / weight.groupby(run, sort=False).sum()
        else:
            totals[name] = groups[name].mean()
    return pd.DataFrame(totals).reset_index(drop=True)


def _steps_used(is_defined: pd.DataFrame, run: pd.Series, measures: ByColumn) -> pd.DataFrame:
    most = [1 if each.over_steps == "last" else np.inf for each in measures.values()]
    counts = is_defined.groupby(run, sort=False).sum().reset_index(drop=True)
    return np.minimum(counts, most)


def whole_run_effects(
    table: pd.DataFrame,
    baseline: Baseline,
    by: list[str],
    measures: ByColumn,
    swept: Sequence[str],
) -> pd.DataFrame:
    """The columns of `overall` that compare, from rows in the order of their steps."""
    pairs, keys = paired_rows(table, baseline, [*by, "step"], swept), ["arm", *swept, *by]
    weights = (each.pooled_by for each in measures.values() if each.pooled_by in table)
    columns = table[list(dict.fromkeys([*measures, *weights]))].astype(float)
    sides = [columns.take(pairs[side]).reset_index(drop=True) for side in ("own", "theirs")]
    # A step without offers adds nothing to a sum, but a mean must be of the same steps.
    aligned = [name for name, each in measures.items() if each.over_steps in ("mean", "last")]
    in_both = sides[0][aligned].notna() & sides[1][aligned].notna()
    sides = [side.assign(**side[aligned].where(in_both)) for side in sides]
    run = _runs(pairs, keys)
    runs = pairs[keys][~run.duplicated()].reset_index(drop=True)
    own, theirs = (_totals(side, side, run, measures) for side in sides)
    rows = intervals(runs, own - theirs).rename(columns={"mean": "effect", "count": "pairs"})
    rows["baseline_value"] = intervals(runs, theirs.where(own.notna()))["mean"]
    rows["paired_value"] = intervals(runs, own.where(theirs.notna()))["mean"]
    used = _steps_used(sides[0][list(measures)].notna(), run, measures)
    rows["steps_paired"] = intervals(runs, used)["mean"].where(rows["pairs"] > 0)
    return rows


def _joined(
    own: pd.DataFrame, compared: pd.DataFrame, by: list[str], swept: Sequence[str]
) -> pd.DataFrame:
    """An arm that discards a swept key of the baseline's gets a row for each of its values."""
    arms = [own[:0]]
    for arm, rows in own.groupby("arm", sort=False):
        effects = compared[compared["arm"] == arm].drop(columns="arm")
        discarded = [key for key in swept if rows[key].isna().all()]
        if len(effects):
            on = [*by, *(key for key in swept if key not in discarded)]
            rows = rows.drop(columns=discarded).merge(effects, "left", on)
        arms.append(rows)
    rows = pd.concat(arms[1:] or arms, ignore_index=True)
    rows = rows.reindex(columns=list(dict.fromkeys([*own, *compared])))
    rows["steps_used"] = rows["steps_paired"].fillna(rows["steps_used"])
    return rows.assign(pairs=rows["pairs"].fillna(0))
