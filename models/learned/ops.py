"""The primitives that training spends its time in, in plain torch for any device."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array
from torch import Tensor, nn
from torch.nn.functional import normalize

from models.graph import reciprocal

Product = Callable[[Tensor], Tensor]


class Ops:
    """Tensors, starting values and primitives on one device, with one source of randomness."""

    def __init__(self, device: str, rng: np.random.Generator) -> None:
        self.device, self.rng = torch.device(device), rng
        self._generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def parameter(self, values: ArrayLike) -> nn.Parameter:
        return nn.Parameter(self.tensor(np.asarray(values, np.float32)))

    def xavier_uniform(self, rows: int, columns: int) -> nn.Parameter:
        bound = math.sqrt(6 / (rows + columns))
        return self.parameter(self.rng.uniform(-bound, bound, (rows, columns)))

    def xavier_normal(self, heights: list[int], columns: int) -> nn.Parameter:
        """Matrices of these heights, one below the other."""
        parts = [
            self.rng.normal(0, math.sqrt(2 / (rows + columns)), (rows, columns)) for rows in heights
        ]
        return self.parameter(np.concatenate(parts))

    def product(self, matrix: csr_array, symmetric: bool = False) -> Product:
        """Multiplication by a fixed sparse matrix, with a gradient."""
        forward = self._multiplier(matrix.astype(np.float32))
        backward = forward if symmetric else self._multiplier(csr_array(matrix.T, dtype=np.float32))
        return lambda dense: _Linear.apply(dense, forward, backward)

    def propagation(self, adjacency: csr_array) -> Product:
        """Multiplication by D^-1/2 A D^-1/2."""
        scale = diags_array(reciprocal(np.sqrt(adjacency.sum(axis=1))))
        return self.product(csr_array(scale @ adjacency @ scale), symmetric=True)

    def pair_scores(self, vectors: Tensor, users: Tensor, items: Tensor) -> Tensor:
        """The dot products of the rows named by two index arrays of one shape."""
        return (vectors[users] * vectors[items]).sum(dim=-1)

    def gather(self, table: Tensor, *rows: Tensor) -> tuple[Tensor, ...]:
        """`table[each]` for several sets of rows, with one gradient for the table between them."""
        flat = table.index_select(0, torch.cat([each.ravel() for each in rows]))
        parts = flat.split([each.numel() for each in rows])
        return tuple(part.view(*each.shape, -1) for part, each in zip(parts, rows, strict=True))

    def unit_rows(self, vectors: Tensor) -> Tensor:
        return normalize(vectors, dim=1)

    def dropout(self, values: Tensor, chance: float) -> Tensor:
        draws = torch.rand(values.shape, generator=self._generator, device=self.device)
        return values * ((draws >= chance) / (1 - chance))

    def _multiplier(self, matrix: csr_array) -> Product:
        matrix = matrix.sorted_indices()
        starts, columns, values = map(self.tensor, (matrix.indptr, matrix.indices, matrix.data))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            on_device = torch.sparse_csr_tensor(
                starts, columns, values, matrix.shape, check_invariants=False
            )
        return lambda dense: on_device.to(dense.dtype) @ dense


class _Linear(torch.autograd.Function):
    """A linear map whose transpose is given, so that autograd never transposes a sparse matrix."""

    @staticmethod
    def forward(ctx: Any, dense: Tensor, forward: Product, backward: Product) -> Tensor:
        ctx.transposed = backward
        return forward(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed(gradient), None, None
