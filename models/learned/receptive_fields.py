"""The rows that each graph layer must compute for a batch.

The last needs only the batch's own, and each one before it also their neighbours.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array, vstack
from torch import Tensor

from models.arrays import Ints
from models.learned.ops import Ops

_WORTH_NARROWING = 0.75
"""The share of all rows up to which finding a layer's own repays the trouble."""
_ROUNDED_TO = 512
"""Rows, because oneDNN compiles its product for each new shape."""


class Field(NamedTuple):
    own_and_neighbours: Callable[[Tensor], Sequence[Tensor]]
    """From the layer before: its own vector for each row of this one, and its neighbours' sum."""
    place: Callable[[Tensor], Tensor]
    """Where rows of the whole graph are in this layer."""


class ReceptiveFields:
    def __init__(self, propagation: csr_array, ops: Ops) -> None:
        self._size, self._ops, propagate = propagation.shape[0], ops, ops.product(propagation)
        self.whole = Field(lambda vectors: (vectors, propagate(vectors)), lambda rows: rows)
        self._both = vstack([eye_array(self._size), propagation], "csr", np.float32)
        self._both.sort_indices()

    def of(self, rows: Tensor, layers: int) -> list[Field]:
        """The first layer's first. A GPU computes every row, since it would wait for the host."""
        if not rows.is_cpu or rows.numel() > _WORTH_NARROWING * self._size:
            return [self.whole] * layers
        fields: list[Field] = []
        needed, places = self._distinct(rows.numpy())
        while len(fields) < layers and len(needed) < self._size:
            reads, own_places = self._both[np.r_[needed, needed + self._size]], places
            is_first = len(fields) == layers - 1  # which reads the whole table
            needed, places = self._distinct(np.arange(self._size) if is_first else reads.indices)
            matrix = reads.data, places[reads.indices], reads.indptr
            fields.append(self._field(csr_array(matrix, (reads.shape[0], len(needed))), own_places))
        return [self.whole] * (layers - len(fields)) + fields[::-1]

    def _distinct(self, rows: Ints) -> tuple[Ints, Ints]:
        """Those rows, or all if they are most; and the place of each among them."""
        is_in = np.zeros(self._size, bool)
        is_in[rows] = True
        is_in |= is_in.mean() > _WORTH_NARROWING
        is_in[np.flatnonzero(~is_in)[: -is_in.sum() % _ROUNDED_TO]] = True
        return np.flatnonzero(is_in), is_in.cumsum(dtype=np.int32) - 1

    def _field(self, reads: csr_array, places: Ints) -> Field:
        product, place = self._ops.product(reads), torch.from_numpy(places).long()
        return Field(lambda vectors: product(vectors).chunk(2), lambda rows: place[rows])
