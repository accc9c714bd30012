"""Counting the mutual friends of given pairs of people."""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import NOBODY, Floats, Ints
from models.compiled import compiled

Rows = tuple[Ints, Ints, Floats]
"""A sparse matrix with sorted indices, as a compiled function takes it."""


def rows_of(matrix: csr_array) -> Rows:
    indptr, indices = (
        each.astype(np.int32, copy=False) for each in (matrix.indptr, matrix.indices)
    )
    return indptr, indices, matrix.data.astype(float, copy=False)


def mutual_friends(
    outgoing: csr_array,
    incoming: csr_array,
    users: Ints,
    candidates: Ints,
    before: Floats | float = np.inf,
) -> Ints:
    """How many people each user follows who follow the candidate, or 0 if either is NOBODY.

    The arrays broadcast. Only links whose value in the matrices is below `before` count.
    """
    columns = np.broadcast_arrays(users.astype(np.int64), candidates.astype(np.int64), before)
    counts = _count_all(rows_of(outgoing), rows_of(incoming), *(c.flatten() for c in columns))
    return counts.reshape(columns[0].shape)


@compiled()
def _count_all(
    outgoing: Rows, incoming: Rows, users: Ints, candidates: Ints, before: Floats
) -> Ints:
    counts = np.zeros(len(users), np.int64)
    for at, user in enumerate(users):
        if user != NOBODY and candidates[at] != NOBODY:
            counts[at] = count_in_common(outgoing, incoming, user, candidates[at], before[at])
    return counts


@compiled()
def count_in_common(shorter: Rows, longer: Rows, one: int, other: int, before: float) -> int:
    """Of one row of each matrix."""
    if shorter[0][one + 1] - shorter[0][one] > longer[0][other + 1] - longer[0][other]:
        shorter, longer, one, other = longer, shorter, other, one
    count = 0
    for at in range(shorter[0][one], shorter[0][one + 1]):
        place = place_of(longer, other, shorter[1][at])
        count += place != NOBODY and max(shorter[2][at], longer[2][place]) < before
    return count


@compiled()
def place_of(matrix: Rows, row: int, column: int) -> int:
    """Where a cell is stored, or NOBODY."""
    low, high = int(matrix[0][row]), int(matrix[0][row + 1])
    while low < high:
        middle = (low + high) // 2
        if matrix[1][middle] == column:
            return middle
        low, high = (middle + 1, high) if matrix[1][middle] < column else (low, middle)
    return NOBODY
