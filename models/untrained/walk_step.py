"""One round of many walks at once."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats
from models.compiled import compiled


def blend(
    result: Floats, own: float, moved: float, transition: csr_array, walkers: Floats
) -> Floats:
    """Make `result` own * result + moved * transition @ walkers, in one pass."""
    _blend(transition.indptr, transition.indices, moved * transition.data, walkers, own, result)
    return result


@compiled(fastmath={"contract"})
def _blend(
    starts: np.ndarray,
    columns: np.ndarray,
    values: Floats,
    walkers: Floats,
    own: float,
    out: Floats,
) -> None:
    for row in range(len(out)):
        for i in range(out.shape[1]):
            out[row, i] *= own
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value, column = values[entry], np.uint64(columns[entry])
            for i in range(out.shape[1]):
                out[row, i] += value * walkers[column, i]
