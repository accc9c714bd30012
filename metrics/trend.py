"""Whether a short series of measurements rises or falls."""

import numpy as np
from scipy.special import ndtr, stdtr

_TINY = 1e-12


def trend(values: np.ndarray, errors: np.ndarray) -> tuple[float, float]:
    """The rise of a fitted line from the first value's place to the last's, and its two-sided p.

    Its error follows from the values' standard `errors`; or, with four values or more, from their
    scatter about the line, if that is larger. A line that goes against the two ends has a p of 1.
    """
    places = np.linspace(-0.5, 0.5, len(values))
    weights = places / (places**2).sum()
    rise = weights @ values
    p = 2 * ndtr(-abs(rise) / max(np.linalg.norm(weights * errors), _TINY))
    if (freedom := len(values) - 2) > 1:
        misses = values - values.mean() - rise * places
        error = np.sqrt((misses**2).sum() / freedom * (weights**2).sum())
        p = max(p, 2 * stdtr(freedom, -abs(rise) / max(error, _TINY)))
    return rise, p if rise * (values[-1] - values[0]) > 0 else 1.0
