"""How the measures of a network and of its lists move together over time."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import betainc, factorial

from metrics.series import mean_series, resolution

FEWEST_STEPS = 3
SIGNIFICANCE = 0.05
FEWEST_TO_TELL = 5
"""With fewer values, even a perfect order is not significant."""
SERIES = ("levels", "changes")


def correlations(
    table: pd.DataFrame, by: Sequence[str], of_network: Sequence[str], of_lists: Sequence[str]
) -> pd.DataFrame:
    """Spearman's and Pearson's coefficient of each pair of measures, on replicate means.

    There is a row per value of `by`, `series` (the levels, or their step-to-step changes) and pair,
    over the `n` steps at which both are defined; with none there is no row. Coefficients are empty
    for a constant series, and below three steps. Each `p` is two-sided.
    """
    keys, all_series = mean_series(table, by, [*of_network, *of_lists])
    found = np.empty((3, len(keys), len(SERIES), len(of_network), len(of_lists)))
    for place, levels in enumerate(all_series):
        for kind, values in enumerate((levels, np.diff(levels, axis=0))):
            found[:, place, kind] = _all_pairs(values, len(of_network), resolution(levels))
    where = np.nonzero(found[0])
    n, spearman, pearson = (each[where] for each in found)
    return (
        keys.take(where[0])
        .reset_index(drop=True)
        .assign(
            series=pd.Index(SERIES).take(where[1]),
            network_measure=pd.Index(of_network, dtype=str).take(where[2]),
            list_measure=pd.Index(of_lists, dtype=str).take(where[3]),
            n=n.astype(int),
            spearman=spearman,
            # The approximation gives 0 for a perfect order, which 2 of the n! orders have.
            spearman_p=np.maximum(_p_value(spearman, n), 2 / factorial(n)),
            pearson=pearson,
            pearson_p=_p_value(pearson, n),
        )
    )


def _all_pairs(values: np.ndarray, split: int, smallest: np.ndarray) -> np.ndarray:
    """n, Spearman and Pearson, of the columns before `split` against the others."""
    found = np.full((3, split, values.shape[1] - split), np.nan)
    for rows, these in _defined_alike(values[:, :split]):
        for columns, those in _defined_alike(values[:, split:]):
            shared = values[these & those]
            found[0, rows[:, None], columns] = len(shared)
            if len(shared) >= FEWEST_STEPS:
                units = _unit_columns(shared, smallest)
                products = units[..., rows].swapaxes(1, 2) @ units[..., split + columns]
                found[1:, rows[:, None], columns] = products.clip(-1, 1)
    return found


def _defined_alike(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets of columns, each with the steps at which they are defined."""
    alike: dict[bytes, list[int]] = {}
    for column, is_defined in enumerate(np.isfinite(values).T):
        alike.setdefault(is_defined.tobytes(), []).append(column)
    return ((np.array(columns), np.frombuffer(steps, bool)) for steps, columns in alike.items())


def _unit_columns(values: np.ndarray, smallest: np.ndarray) -> np.ndarray:
    """Their ranks and the values themselves, centred and of length 1; NaN where constant."""
    ranks = pd.DataFrame(np.round(values / smallest)).rank().to_numpy()
    centred = np.stack([ranks, values])
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(np.ptp(values, axis=0) > smallest, lengths, np.nan)


def _p_value(coefficient: np.ndarray, n: np.ndarray) -> np.ndarray:
    """By Student's t with n - 2 degrees of freedom."""
    return betainc(n / 2 - 1, 0.5, (1 - coefficient) * (1 + coefficient))
