"""Whether a short series of measurements rises or falls."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr

_TINY = 1e-12


class Trend(NamedTuple):
    rise: float
    """From the first value to the last."""
    p: float
    """Two-sided, for the ends or the line, whichever is surer, and doubled for that."""
    is_steady: bool
    """Whether a straight line fits, or no value goes against the rise."""


def trend(values: np.ndarray, errors: np.ndarray) -> Trend:
    """Of evenly spaced values with their standard errors.

    The line's error follows from those; or, with four values or more, from their scatter about it,
    if that is larger. A line that goes against the two ends does not count.
    """
    rise, places = values[-1] - values[0], np.linspace(-0.5, 0.5, len(values))
    of_ends = 2 * ndtr(-abs(rise) / max(np.hypot(errors[0], errors[-1]), _TINY))
    weights = places / (places**2).sum()
    slope = weights @ values
    of_line = 2 * ndtr(-abs(slope) / max(np.linalg.norm(weights * errors), _TINY))
    if (freedom := len(values) - 2) > 1:
        misses = values - values.mean() - slope * places
        error = np.sqrt((misses**2).sum() / freedom * (weights**2).sum())
        of_line = max(of_line, 2 * stdtr(freedom, -abs(slope) / max(error, _TINY)))
    of_line = of_line if slope * rise > 0 else 1.0
    setbacks = -np.sign(rise) * np.diff(values) > 2 * np.hypot(errors[1:], errors[:-1])
    return Trend(rise, min(1.0, 2 * min(of_ends, of_line)), of_line < 0.05 or not setbacks.any())
