"""Names for the array types that cross function boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

type Bools = NDArray[np.bool_]
type Ints = NDArray[np.signedinteger[Any]]
type Floats = NDArray[np.floating[Any]]
type Scores = Floats | csr_array

NOBODY = -1
"""Pads a list whose candidates ran out."""


def unmasked(values: Any, source: str) -> np.ndarray:
    """An array from a user's code. NumPy would drop a mask, and use what it hides."""
    if np.ma.is_masked(values):
        raise ValueError(f"{source} gave a masked array; fill it, so that every cell has a value")
    return np.asarray(values)
