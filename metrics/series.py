"""A results table as series over time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from metrics.scale import negligible

_FLAT_ABOVE = 0.01


def mean_of_all(groups: Any) -> Any:
    """Of each of pandas' groups; undefined if any value is, so that no mean is of only some."""
    return groups.mean().where(groups.count().eq(groups.size(), axis="index"))


def mean_series(
    table: pd.DataFrame, by: Sequence[str], measures: Sequence[str]
) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
    """The distinct values of `by`, and for each its replicate means, shaped (step, measure).

    A mean is undefined if any replicate's value is. A single step is no series, and is left out.
    """
    table = table[table.groupby(list(by), dropna=False)["step"].transform("nunique") > 1]
    which = table.groupby(list(by), sort=False, dropna=False).ngroup()
    means = mean_of_all(table[list(measures)].astype(float).groupby([which, table["step"]]))
    starts = np.flatnonzero(np.diff(means.index.get_level_values(0), prepend=-1))
    keys = table[list(by)][~which.duplicated()].reset_index(drop=True)
    return keys, iter(np.split(means.to_numpy(), starts)[1:])


def resolution(values: np.ndarray) -> np.ndarray:
    """For each column, the difference that rounding alone could not make."""
    return 1e-11 * np.fmax.reduce(np.abs(values), axis=0, initial=1e-3)


def flat_series(table: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """For each distinct value of `by`, which are its first columns, whether each measure is flat.

    A series is flat if its replicate means hardly move, or move no more than the replicates
    disagree: an F-test of steps, with replicates as blocks, at 1%.
    """
    which = table.groupby(list(by), sort=False, dropna=False).ngroup()
    values = table[list(measures)].astype(float)
    at_step, of_replicate, of_all = (
        values.groupby([which, *more]).transform("mean").where(values.notna())
        for more in ([table["step"]], [table["replicate"]], [])
    )
    replicates = table["replicate"].nunique()
    freedom = values.groupby(which).count() / max(replicates, 1) - 1
    between = ((at_step - of_all) ** 2).groupby(which).sum()
    within = ((values - at_step - of_replicate + of_all) ** 2).groupby(which).sum()
    p = fdtrc(freedom, freedom * (replicates - 1), between / within * (replicates - 1))
    moved, level = (
        at_step.groupby(which).max() - at_step.groupby(which).min(),
        of_all.groupby(which).max(),
    )
    is_large = pd.DataFrame(
        {name: moved[name] > negligible(name, level[name]) for name in measures}
    )
    keys = table[list(by)][~which.duplicated()].reset_index(drop=True)
    return keys.join((p > _FLAT_ABOVE) | ~is_large)
