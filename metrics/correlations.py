"""How the measures of a network and of its lists move together over time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import betainc, gammaln

from metrics.series import mean_series, resolution

FEWEST_STEPS = 3
SIGNIFICANCE = 0.05
FEWEST_TO_TELL = 5
"""With fewer values, even a perfect order is not significant."""
MOST_FOR_EXACT = 10
"""Up to so many values, Spearman's p comes from counting every order."""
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
    found = np.empty((4, len(keys), len(SERIES), len(of_network), len(of_lists)))
    for place, levels in enumerate(all_series):
        for kind, values in enumerate((levels, np.diff(levels, axis=0))):
            found[:, place, kind] = _all_pairs(values, len(of_network), resolution(levels))
    where = np.nonzero(found[0])
    n, spearman, pearson, spearman_p = (each[where] for each in found)
    table = keys.take(where[0]).reset_index(drop=True)
    table["series"] = pd.Index(SERIES).take(where[1])
    table["network_measure"] = pd.Index(of_network, dtype=str).take(where[2])
    table["list_measure"] = pd.Index(of_lists, dtype=str).take(where[3])
    table = table.assign(n=n.astype(int), spearman=spearman, spearman_p=spearman_p)
    return table.assign(pearson=pearson, pearson_p=_p_value(pearson, n))


def _all_pairs(values: np.ndarray, split: int, smallest: np.ndarray) -> np.ndarray:
    """n, Spearman, Pearson and Spearman's p, of the columns before `split` against the others."""
    found = np.full((4, split, values.shape[1] - split), np.nan)
    for rows, these in _defined_alike(values[:, :split]):
        for columns, those in _defined_alike(values[:, split:]):
            shared = values[these & those]
            found[0, rows[:, None], columns] = len(shared)
            if len(shared) >= FEWEST_STEPS:
                ranks = pd.DataFrame(np.round(shared / smallest)).rank().to_numpy()
                units = _unit_columns(ranks, shared, smallest)
                products = units[..., rows].swapaxes(1, 2) @ units[..., split + columns]
                spearman, pearson = products.clip(-1, 1)
                p = _spearman_p(spearman, ranks[:, rows], ranks[:, split + columns])
                found[1:, rows[:, None], columns] = spearman, pearson, p
    return found


def _defined_alike(values: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Sets of columns, each with the steps at which they are defined."""
    alike: dict[bytes, list[int]] = {}
    for column, is_defined in enumerate(np.isfinite(values).T):
        alike.setdefault(is_defined.tobytes(), []).append(column)
    return ((np.array(columns), np.frombuffer(steps, bool)) for steps, columns in alike.items())


def _unit_columns(ranks: np.ndarray, values: np.ndarray, smallest: np.ndarray) -> np.ndarray:
    """Their ranks and the values themselves, centred and of length 1; NaN where constant."""
    centred = np.stack([ranks, values])
    centred -= centred.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(np.ptp(values, axis=0) > smallest, lengths, np.nan)


def _spearman_p(coefficients: np.ndarray, ranks: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of all orders that agree or disagree at least as much, for each pair of columns."""
    n, (these, those) = len(ranks), (_by_ties(each) for each in (ranks, others))
    # Doubled and centred, ranks are whole numbers, and so compare exactly.
    observed = np.abs((2 * ranks - n - 1).T @ (2 * others - n - 1))
    p = _p_value(coefficients, np.array(n))
    for one, rows in these.items():
        for other, columns in those.items():
            cells = np.ix_(rows, columns)
            if n <= MOST_FOR_EXACT:
                p[cells] = _tail(*sorted([one, other]))[observed[cells].astype(int)]
            else:  # the approximation gives 0 for a perfect order
                p[cells] = np.maximum(p[cells], max(map(_chance_of_one_order, (one, other))))
    return np.where(np.isnan(coefficients), np.nan, p)


def _by_ties(ranks: np.ndarray) -> dict[tuple[int, ...], list[int]]:
    """Columns, by their sorted ranks: doubled and centred."""
    columns: dict[tuple[int, ...], list[int]] = {}
    for column, own in enumerate(
        np.sort(2 * ranks - len(ranks) - 1, axis=0).astype(int).T.tolist()
    ):
        columns.setdefault(tuple(own), []).append(column)
    return columns


@lru_cache(maxsize=4096)
def _tail(one: tuple[int, ...], other: tuple[int, ...]) -> np.ndarray:
    """By a size: the share of orders in which the ranks' dot product has at least that size."""
    n, most = len(one), int(np.sort(np.abs(one)) @ np.sort(np.abs(other)))
    sets = np.arange(2**n)
    # For each set of `other`, the ways to pair it with the first of `one`, by their dot product.
    ways = np.zeros((2**n, 2 * most + 1), np.int32)
    ways[0, most] = 1
    for paired, rank in enumerate(one):
        ready = sets[np.bitwise_count(sets) == paired]
        for place, partner in enumerate(other):
            free = ready[ready & (1 << place) == 0]
            ways[free | (1 << place)] += np.roll(ways[free], rank * partner, axis=1)
    counts = np.bincount(np.abs(np.arange(-most, most + 1)), ways[-1])
    return np.cumsum(counts[::-1])[::-1] / counts.sum()


def _chance_of_one_order(ranks: tuple[int, ...]) -> float:
    """Or its mirror image, where there is one; tied values can change places freely."""
    ties = np.unique(ranks, return_counts=True)[1]
    mirrors = 1 + (ties == ties[::-1]).all()
    return min(1, mirrors * np.exp(gammaln(ties + 1).sum() - gammaln(len(ranks) + 1)))


def _p_value(coefficient: np.ndarray, n: np.ndarray) -> np.ndarray:
    """By Student's t with n - 2 degrees of freedom."""
    return betainc(n / 2 - 1, 0.5, (1 - coefficient) * (1 + coefficient))
