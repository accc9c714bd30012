"""Whether a network's properties foretell its lists' disparity (Cao et al., appendix F.3)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from metrics.catalog import NETWORK_PROPERTIES
from metrics.series import mean_series, resolution

FEWEST_STEPS = 5
LAST_VALUE = "last_value"
INPUTS = {
    "mr": ("mr",),
    "hr": ("hr",),
    "mr_hr": ("mr", "hr"),
    "others": NETWORK_PROPERTIES[2:],
    "all": NETWORK_PROPERTIES,
}
_COLUMNS = ["series", "inputs", "mape", "rmse", "train_steps", "test_steps"]


def forecast(
    table: pd.DataFrame, by: Sequence[str], measure: str = "vd", seed: int = 0
) -> pd.DataFrame:
    """The errors of a random forest that learns from the first 60% of steps and predicts the rest.

    There is a row per value of `by` and set of `inputs`, and one for `last_value`, which holds the
    last value learned from. Errors are empty below five steps, and if the measure or all the inputs
    are constant or any is undefined at a step. `mape` is a fraction, and empty if a value is 0.
    """
    keys, all_series = mean_series(table, by, [*NETWORK_PROPERTIES, measure])
    rows = []
    for place, values in enumerate(all_series):
        train = len(values) * 3 // 5
        for inputs in (*INPUTS, LAST_VALUE):
            errors = _errors(_predictions(values, train, inputs, seed), values[train:, -1])
            rows.append((place, inputs, *errors, train, len(values) - train))
    found = pd.DataFrame(rows, columns=_COLUMNS).astype({"mape": float, "rmse": float})
    return keys.take(found.pop("series").to_numpy(int)).reset_index(drop=True).join(found)


def _predictions(values: np.ndarray, train: int, inputs: str, seed: int) -> np.ndarray | float:
    target, smallest = values[:, -1], resolution(values)
    if len(values) < FEWEST_STEPS or not np.ptp(target) > smallest[-1]:
        return np.nan
    if inputs == LAST_VALUE:
        return target[train - 1]
    columns = [NETWORK_PROPERTIES.index(name) for name in INPUTS[inputs]]
    varies = np.ptp(values[:train, columns], axis=0) > smallest[columns]
    if np.isnan(values[:, columns]).any() or not varies.any():
        return np.nan
    features = np.round(values / smallest)[:, columns][:, varies]
    from sklearn.ensemble import RandomForestRegressor  # slow to import

    forest = RandomForestRegressor(random_state=seed % 2**32).fit(features[:train], target[:train])
    return forest.predict(features[train:])


def _errors(predicted: np.ndarray | float, actual: np.ndarray) -> tuple[float, float]:
    misses = np.abs(predicted - actual)
    relative = misses / np.where(np.abs(actual) > resolution(actual), np.abs(actual), np.nan)
    return relative.mean(), np.sqrt(np.mean(misses**2))
