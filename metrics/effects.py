"""What an arm changes, compared with the baseline arm."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

_QUANTILE = 0.975

Baseline = str | Mapping[str, str]
"""The arm that all others are compared with; or for each arm that is compared, its own."""


def paired_effects(
    table: pd.DataFrame,
    baseline: Baseline,
    by: list[str],
    measures: list[str],
    swept: Sequence[str] = (),
) -> pd.DataFrame:
    """The mean difference from the baseline over replicates, with Student's 95% interval.

    Rows of `table` pair on `replicate` and the `by` and `swept` columns. An arm whose swept column
    is empty pairs with each of its values. The result has a row per other arm, value of those
    columns, and measure that is defined on both sides; `pairs` counts the replicates behind it,
    and with one the interval is empty.
    """
    pairs, values = paired_rows(table, baseline, by, swept), table[measures].to_numpy(float)
    differences = pd.DataFrame(values[pairs["own"]] - values[pairs["theirs"]], columns=measures)
    effects = intervals(pairs[["arm", *by, *swept]], differences)
    effects = effects.rename(columns={"mean": "effect", "count": "pairs"})
    return effects[effects["pairs"] > 0].reset_index(drop=True)


def paired_rows(
    table: pd.DataFrame, baseline: Baseline, by: list[str], swept: Sequence[str]
) -> pd.DataFrame:
    """Each pair's keys, and the positions in `table` of its `own` row and of the baseline's."""
    shared, table = [*by, "replicate"], table[["arm", *by, "replicate", *swept]]
    table = table.assign(row=np.arange(len(table)))

    def side(rows: pd.DataFrame, name: str) -> pd.DataFrame:
        in_force = [key for key in swept if rows[key].notna().any()]
        return rows[[*shared, *in_force]].assign(**{name: rows["row"]})

    arms = {str(name): rows for name, rows in table.groupby("arm", sort=False)}
    if isinstance(baseline, str):
        baseline = {name: baseline for name in arms if name != baseline}
    sides = [(arms[n], arms.get(baseline[n], table[:0])) for n in arms if n in baseline]
    pairs = pd.concat(
        (
            side(own, "own").merge(side(theirs, "theirs"))
            for own, theirs in sides or [(table[:0],) * 2]
        ),
        ignore_index=True,
    )
    pairs["arm"] = table["arm"].array.take(pairs["own"])
    return pairs.reindex(columns=["arm", *shared, *swept, "own", "theirs"])


def intervals(keys: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """The `mean` of each column of `values`, with Student's 95% interval and the `count`.

    The result has a row for each distinct row of `keys`, and each column as its `measure`.
    """
    groups = values.groupby([keys[key] for key in keys], sort=False, dropna=False)
    means, count = groups.mean(), groups.count().to_numpy(int).ravel()
    centre, spread = means.to_numpy().ravel(), groups.std().to_numpy().ravel()
    quantiles = stdtrit(np.arange(-1, count.max(initial=0)), _QUANTILE)
    margin = quantiles[count] * spread / np.sqrt(np.maximum(count, 1))
    rows, columns = np.indices(means.shape).reshape(2, -1)
    table = means.index.to_frame(index=False).take(rows).reset_index(drop=True)
    table["measure"] = pd.Index(values.columns).take(columns)
    return table.assign(mean=centre, low=centre - margin, high=centre + margin, count=count)


def p_values(effects: pd.DataFrame, least_spread: Any = 0.0) -> Any:
    """Two-sided, of the t-tests behind rows of `effect`, `high` and `pairs`.

    `least_spread` is a floor for the standard deviation of each row's differences.
    """
    freedom = effects["pairs"].to_numpy(float) - 1
    error = (effects["high"] - effects["effect"]) / stdtrit(freedom, _QUANTILE)
    error = np.maximum(error, least_spread / np.sqrt(freedom + 1))
    return 2 * stdtr(freedom, -(effects["effect"].abs() / error))


def discoveries(p: np.ndarray, rate: float = 0.05) -> np.ndarray:
    """Which tests stand by Benjamini and Hochberg's rule. An undefined p is no test.

    If nothing has any effect, the chance that any test stands is at most `rate`. SciPy has the
    same rule, in a module that takes half a second to import.
    """
    ordered = np.sort(p[~np.isnan(p)])
    passing = ordered[ordered * len(ordered) <= rate * np.arange(1, len(ordered) + 1)]
    return p <= passing.max(initial=-1)
