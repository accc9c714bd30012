"""The primitives that training spends its time in, in plain torch for any device."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, diags_array
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, leaky_relu, normalize

from models.graph import reciprocal
from models.learned.gradients import Gradients
from models.learned.negatives import NegativeSampler

Product = Callable[[Tensor], Tensor]


def normalized(adjacency: csr_array) -> csr_array:
    """D^-1/2 A D^-1/2: with direction, by out- and then by in-degree."""
    rows, columns = (diags_array(reciprocal(np.sqrt(adjacency.sum(axis=n)))) for n in (1, 0))
    return csr_array(rows @ adjacency @ columns)


class Ops:
    """Tensors, starting values and primitives on one device, with one source of randomness."""

    def __init__(
        self, device: str, rng: np.random.Generator, gradients: Gradients | None = None
    ) -> None:
        """With `gradients`, primitives may leave work to it, so it must do the backward pass."""
        self.device, self.rng, self.gradients = torch.device(device), rng, gradients
        self._generator = torch.Generator(self.device).manual_seed(int(rng.integers(2**63)))

    def tensor(self, values: ArrayLike) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def parameter(self, values: ArrayLike) -> nn.Parameter:
        # A copy, because torch aligns its own memory for vector loads and NumPy does not.
        return nn.Parameter(torch.tensor(values, dtype=torch.float32, device=self.device))

    def xavier_uniform(self, rows: int, columns: int) -> nn.Parameter:
        bound = math.sqrt(6 / (rows + columns))
        return self.parameter(self.rng.uniform(-bound, bound, (rows, columns)))

    def xavier_normal(self, heights: list[int], columns: int) -> nn.Parameter:
        """Matrices of these heights, one below the other."""
        parts = [
            self.rng.normal(0, math.sqrt(2 / (rows + columns)), (rows, columns)) for rows in heights
        ]
        return self.parameter(np.concatenate(parts))

    def permutation(self, size: int) -> Tensor:
        return torch.randperm(size, generator=self._generator, device=self.device)

    def uniform(self, shape: tuple[int, ...], dtype: torch.dtype = torch.float64) -> Tensor:
        return torch.rand(shape, generator=self._generator, dtype=dtype, device=self.device)

    def below(self, limit: int, shape: tuple[int, ...]) -> Tensor:
        """Not by `randint`, which on CUDA favours low numbers by up to 6%."""
        return (self.uniform(shape) * limit).long().clamp_max_(limit - 1)

    def sampler(self, excluded: csr_array) -> NegativeSampler:
        return NegativeSampler(excluded, self)

    def product(self, matrix: csr_array) -> Product:
        """Multiplication by a fixed sparse matrix, with a gradient."""
        forward, backward = self._multiplier(matrix), self._multiplier(csr_array(matrix.T))
        return lambda dense: _FixedProduct.apply(dense, forward, backward)

    def propagation(self, adjacency: csr_array) -> Product:
        return self.product(normalized(adjacency))

    @staticmethod
    def matmul(
        left: Tensor, right: Tensor, bias: Tensor | None = None, relu: bool = False
    ) -> Tensor:
        """`left @ right + bias`, where no gradient is needed."""
        outputs = left @ right if bias is None else torch.addmm(bias, left, right)
        return outputs.relu_() if relu else outputs

    def linear(self, inputs: Tensor, weight: nn.Parameter, bias: Tensor | None = None) -> Tensor:
        """Linear layer with a gradient."""
        return Ops.matmul(inputs, weight, bias)

    def linear_relu_dropout(
        self, inputs: Tensor, weight: nn.Parameter, bias: Tensor, p: float
    ) -> Tensor:
        """Linear layer, ReLU, and dropout with probability p."""
        return self.dropout(Ops.matmul(inputs, weight, bias, relu=True), p)

    def pair_scores(self, vectors: Tensor, users: Tensor, items: Tensor) -> Tensor:
        """The dot products of the rows named by two index arrays of one shape."""
        return (vectors[users] * vectors[items]).sum(dim=-1)

    def pair_terms(
        self, table: Tensor, users: Tensor, items: Tensor, weight: Tensor, p: float
    ) -> tuple[Tensor, Tensor]:
        """For rows of two vectors, [u, u'] and [i, i']: w . (u * i), and dropout([u', i'])."""
        (user, own), (item, other) = table[users].chunk(2, dim=1), table[items].chunk(2, dim=1)
        return (user * item) @ weight, self.dropout(torch.cat([own, other], dim=1), p)

    def sums_and_products(self, first: Tensor, second: Tensor) -> Tensor:
        return torch.cat([first + second, first * second], dim=1)

    def leaky_unit_rows(self, values: Tensor, slope: float, p: float) -> Tensor:
        """LeakyReLU, dropout, and then each row scaled to length 1."""
        return normalize(self.dropout(leaky_relu(values, slope), p), dim=1)

    def dropout(self, values: Tensor, p: float) -> Tensor:
        if not p:
            return values
        return values * ((self.uniform(values.shape, values.dtype) >= p) / (1 - p))

    def _multiplier(self, matrix: csr_array) -> Product:
        """As weighted sums of rows, which torch does three times as fast as its sparse product."""
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        columns, starts = self.tensor(matrix.indices), self.tensor(matrix.indptr[:-1])
        values = self.tensor(matrix.data.astype(np.float32))
        return lambda dense: embedding_bag(
            columns,
            dense.detach().contiguous(),
            starts,
            mode="sum",
            per_sample_weights=values.to(dense.dtype),
        )


class _FixedProduct(torch.autograd.Function):
    """A linear map whose transpose is given, so that autograd never transposes a sparse matrix."""

    @staticmethod
    def forward(ctx: Any, dense: Tensor, forward: Product, backward: Product) -> Tensor:
        ctx.transposed = backward
        return forward(dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed(gradient), None, None
