"""A results table as series over time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd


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
