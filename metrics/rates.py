"""A chance as a product of rates, fitted to outcomes of yes and no."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtrit, xlogy

NO_RATE = -1
_FOR_NONE = 0.5
"""The successes that a rate without any is given, so that it is small and not 0."""


def fitted_rates(levels: np.ndarray, outcomes: np.ndarray, people: np.ndarray) -> pd.DataFrame:
    """A row for each rate: its `estimate`, and its 95% interval from `low` to `high`.

    A row of `levels` numbers the rates that multiply for one outcome, with NO_RATE for a factor
    of 1. The fit is a Poisson regression, and its errors allow for one person's outcomes being
    alike (Zou and Donner 2013). A rate that earlier ones cannot be told from is left empty.
    """
    from sklearn.linear_model import PoissonRegressor

    count = int(levels.max()) + 1
    cell = pd.DataFrame(levels).groupby(list(range(levels.shape[1]))).ngroup().to_numpy()
    design = _one_hot(levels[np.unique(cell, return_index=True)[1]], count)
    told_apart = _independent(design)
    design, trials = design[:, told_apart], np.bincount(cell)
    successes = np.bincount(cell, outcomes)
    is_never = design.T @ successes == 0
    successes = successes + trials * (design @ (is_never * _FOR_NONE / (design.T @ trials)))
    successes += _FOR_NONE * trials / trials.sum() / 100  # so that a fit always exists
    model = PoissonRegressor(alpha=0, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    chances = model.fit(design, successes / trials, trials).predict(design)

    def weighted(weights: np.ndarray) -> np.ndarray:
        return (design.T @ design.multiply(weights[:, None])).toarray()

    inverse = np.linalg.inv(weighted(trials * chances))
    scores = csr_array((outcomes - chances[cell], (people, cell))) @ design
    # The second holds if outcomes are independent. It is a floor, for rates with few successes.
    spreads = (scores.T @ scores).toarray(), weighted(trials * chances * (1 - chances).clip(0))
    variance = np.max([np.diag(inverse @ each @ inverse) for each in spreads], axis=0)
    margin = stdtrit(len(np.unique(people)) - 1, 0.975) * np.sqrt(variance.clip(0, 100))
    logs = {"estimate": model.coef_, "low": model.coef_ - margin, "high": model.coef_ + margin}
    rates = pd.DataFrame({name: np.exp(each) for name, each in logs.items()}, told_apart)
    return rates.assign(low=rates["low"].mask(is_never, 0)).reindex(range(count))


def chances_of(levels: np.ndarray, rates: pd.DataFrame) -> np.ndarray:
    """As `fitted_rates` predicts them. A rate that it lacks counts as 1."""
    factors = rates["estimate"].reindex([*range(levels.max() + 1), NO_RATE]).fillna(1).to_numpy()
    return factors[levels].prod(axis=1).clip(max=1)


def log_loss(outcomes: np.ndarray, chances: np.ndarray | float) -> float:
    """The mean surprise, in nats. No chance counts as surer than a million to one."""
    bounded = np.clip(chances, 1e-6, 1 - 1e-6)
    return float(-np.mean(xlogy(outcomes, bounded) + xlogy(~outcomes, 1 - bounded)))


def _one_hot(levels: np.ndarray, count: int) -> csr_array:
    rows, places = np.nonzero(levels != NO_RATE)
    cells = rows.astype(np.int32), levels[rows, places].astype(np.int32)
    return csr_array((np.ones(len(rows)), cells), (len(levels), count))


def _independent(design: csr_array) -> list[int]:
    """The columns that no combination of earlier ones gives, by elimination."""
    left, kept = (design.T @ design).toarray(), []
    for column in range(len(left)):
        if left[column, column] > 1e-8:
            kept.append(column)
            left -= np.outer(left[column], left[column] / left[column, column])
    return kept
