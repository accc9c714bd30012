"""Compiled loops behind the CPU's primitives. Each writes into its last arguments.

Rows are named by unsigned numbers, which spares a check for negative ones.
"""

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Floats, Ints
from models.compiled import compiled
from models.ratings import rows_of, with_values

Mask = tuple[np.uint32, np.uint32, np.uint32, np.float32]
"""Dropout's two keys, threshold and scale. The keys give the same mask again on the way back."""

_loop = compiled(fastmath={"contract", "reassoc"}, error_model="numpy", nogil=True)


@compiled(inline="always")
def _kept(mask: Mask, place: int) -> np.float32:
    """With the multipliers of Chris Wellons's lowbias32. Vectors of 64-bit products are slow."""
    first_key, second_key, threshold, scale = mask
    bits = np.uint32(first_key + np.uint32(place))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x7FEB352D))
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15)) ^ second_key) * np.uint32(0x846CA68B))
    return scale if bits >= threshold else np.float32(0)


@_loop
def drop(mask: Mask, values: Floats) -> None:
    width = values.shape[1]
    for row in range(len(values)):
        for i in range(width):
            values[row, i] *= _kept(mask, row * width + i)


@_loop
def relu_dropout_backward(
    outputs: Floats, scale: np.float32, grad_outputs: Floats, gradient: Floats, sums: Floats
) -> None:
    """An output above 0 has passed both ReLU and dropout."""
    for row in range(len(outputs)):
        for i in range(len(sums)):
            passed = grad_outputs[row, i] * (scale if outputs[row, i] > 0 else np.float32(0))
            gradient[row, i] = passed
            sums[i] += passed


@_loop
def wipe(rows: Ints, values: Floats) -> None:
    for row in rows:
        for i in range(values.shape[1]):
            values[np.uint64(row), i] = 0


@_loop
def dots(user_rows: Floats, item_rows: Floats, users: Ints, items: Ints, scores: Floats) -> None:
    for pair in range(len(users)):
        user, item, total = np.uint64(users[pair]), np.uint64(items[pair]), np.float32(0)
        for i in range(user_rows.shape[1]):
            total += user_rows[user, i] * item_rows[item, i]
        scores[pair] = total


def dots_among(user_rows: Floats, item_rows: Floats, users: Ints, cells: csr_array) -> csr_array:
    """In just the stored cells of a matrix that has a row for each of `users`."""
    scores = np.empty(cells.nnz, np.float32)
    dots(user_rows, item_rows, users[rows_of(cells)], cells.indices, scores)
    return with_values(cells, scores)


@_loop
def dots_backward(
    vectors: Floats, users: Ints, items: Ints, weights: Floats, gradient: Floats
) -> None:
    for pair in range(len(users)):
        user, item, weight = np.uint64(users[pair]), np.uint64(items[pair]), weights[pair]
        for i in range(vectors.shape[1]):
            gradient[user, i] += weight * vectors[item, i]
        for i in range(vectors.shape[1]):
            gradient[item, i] += weight * vectors[user, i]


@_loop
def terms(
    table: Floats, users: Ints, items: Ints, weight: Floats, mask: Mask, sums: Floats, both: Floats
) -> None:
    width = len(weight)
    for pair in range(len(users)):
        user, item, total = np.uint64(users[pair]), np.uint64(items[pair]), np.float32(0)
        for i in range(width):
            total += weight[i] * table[user, 0, i] * table[item, 0, i]
        sums[pair] = total
        for side, row in enumerate((user, item)):
            for i in range(width):
                both[pair, side, i] = table[row, 1, i] * _kept(mask, (2 * pair + side) * width + i)


@_loop
def terms_backward(
    table: Floats,
    users: Ints,
    items: Ints,
    weight: Floats,
    mask: Mask,
    grad_sums: Floats,
    grad_both: Floats,
    grad_table: Floats,
    grad_weight: Floats,
) -> None:
    width = len(weight)
    for pair in range(len(users)):
        user, item, factor = np.uint64(users[pair]), np.uint64(items[pair]), grad_sums[pair]
        for i in range(width):
            grad_weight[i] += factor * table[user, 0, i] * table[item, 0, i]
        for side, (row, other) in enumerate(((user, item), (item, user))):
            for i in range(width):
                grad_table[row, 0, i] += factor * weight[i] * table[other, 0, i]
            for i in range(width):
                kept = _kept(mask, (2 * pair + side) * width + i)
                grad_table[row, 1, i] += grad_both[pair, side, i] * kept


@_loop
def combine(first: Floats, second: Floats, both: Floats) -> None:
    for row in range(len(first)):
        for i in range(first.shape[1]):
            both[row, 0, i] = first[row, i] + second[row, i]
        for i in range(first.shape[1]):
            both[row, 1, i] = first[row, i] * second[row, i]


@_loop
def combine_backward(
    first: Floats, second: Floats, grad_both: Floats, grad_first: Floats, grad_second: Floats
) -> None:
    for row in range(len(first)):
        for i in range(first.shape[1]):
            grad_first[row, i] = grad_both[row, 0, i] + grad_both[row, 1, i] * second[row, i]
        for i in range(first.shape[1]):
            grad_second[row, i] = grad_both[row, 0, i] + grad_both[row, 1, i] * first[row, i]


@_loop
def leaky_unit(values: Floats, slope: np.float32, mask: Mask, unit: Floats, scales: Floats) -> None:
    width = values.shape[1]
    for row in range(len(values)):
        square = np.float32(0)
        for i in range(width):
            value = values[row, i]
            value *= _kept(mask, row * width + i) * (np.float32(1) if value > 0 else slope)
            unit[row, i] = value
            square += value * value
        scales[row] = scale = np.float32(1) / max(np.sqrt(square), np.float32(1e-12))
        for i in range(width):
            unit[row, i] *= scale


@_loop
def leaky_unit_backward(
    unit: Floats, scales: Floats, slope: np.float32, mask: Mask, grad_unit: Floats, gradient: Floats
) -> None:
    """The part of each row that is at right angles to its unit vector, back through the rest."""
    width = unit.shape[1]
    for row in range(len(unit)):
        along, scale = np.float32(0), scales[row]
        for i in range(width):
            along += unit[row, i] * grad_unit[row, i]
        for i in range(width):
            value = unit[row, i]
            factor = _kept(mask, row * width + i) * (scale if value > 0 else scale * slope)
            gradient[row, i] = factor * (grad_unit[row, i] - along * value)
