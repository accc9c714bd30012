"""The training primitives, tuned for the CPU."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from models.learned import cpu_loops as loops
from models.learned.negatives import CpuNegativeSampler, NegativeSampler
from models.learned.ops import Ops

_HAS_ONEDNN = hasattr(torch.ops.mkldnn, "_linear_pointwise")  # private, so it may go


class CpuOps(Ops):
    """oneDNN's matrix product, and compiled loops that never gather rows or store a mask."""

    def permutation(self, size: int) -> Tensor:
        return torch.from_numpy(self.rng.permutation(size))

    def uniform(self, shape: tuple[int, ...], dtype: torch.dtype = torch.float64) -> Tensor:
        return torch.from_numpy(self.rng.random(shape)).to(dtype)

    def below(self, limit: int, shape: tuple[int, ...]) -> Tensor:
        return torch.from_numpy(self.rng.integers(limit, size=shape))

    def sampler(self, excluded: csr_array) -> NegativeSampler:
        return CpuNegativeSampler(excluded, self)

    @staticmethod
    def matmul(
        left: Tensor, right: Tensor, bias: Tensor | None = None, relu: bool = False
    ) -> Tensor:
        """By the call that torch.compile makes. On AMD processors it is twice as fast as `@`."""
        if not (_HAS_ONEDNN and left.dtype == torch.float32):
            return Ops.matmul(left, right, bias, relu)
        linear = torch.ops.mkldnn._linear_pointwise.default
        return linear(left, right.T, bias, "relu" if relu else "none", [], "")

    def linear(self, inputs: Tensor, weight: nn.Parameter, bias: Tensor | None = None) -> Tensor:
        return _LinearLayer.apply(inputs, weight, bias, None, self)

    def linear_relu_dropout(
        self, inputs: Tensor, weight: nn.Parameter, bias: Tensor, p: float
    ) -> Tensor:
        return _LinearLayer.apply(inputs, weight, bias, self._mask(p), self)

    def _zeros_for(self, table: Tensor, users: Tensor, items: Tensor) -> Tensor:
        if self.gradients is None:
            return torch.zeros_like(table)
        return self.gradients.zeros_for(table, users, items)

    def pair_scores(self, vectors: Tensor, users: Tensor, items: Tensor) -> Tensor:
        return _PairScores.apply(vectors, users.ravel(), items.ravel(), self).view(users.shape)

    def pair_terms(
        self, table: Tensor, users: Tensor, items: Tensor, weight: Tensor, p: float
    ) -> tuple[Tensor, Tensor]:
        return _PairTerms.apply(table, users, items, weight, self._mask(p), self)

    def sums_and_products(self, first: Tensor, second: Tensor) -> Tensor:
        return _SumsAndProducts.apply(first, second)

    def leaky_unit_rows(self, values: Tensor, slope: float, p: float) -> Tensor:
        return _LeakyUnitRows.apply(values, np.float32(slope), self._mask(p))

    def _mask(self, p: float) -> loops.Mask:
        first, second = divmod(self.rng.bit_generator.random_raw() if p else 0, 2**32)
        return np.uint32(first), np.uint32(second), np.uint32(p * 2**32), np.float32(1 / (1 - p))


def _call(loop: Callable[..., None], *arguments: Any) -> None:
    loop(*[a.detach().contiguous().numpy() if isinstance(a, Tensor) else a for a in arguments])


def _summed_over_rows(inputs: Tensor, gradient: Tensor) -> Tensor:
    """`inputs.T @ gradient`. oneDNN copies a transposed left side, which is thus the narrower."""
    return CpuOps.matmul(gradient.T, inputs).T


def _halves(rows: Tensor) -> Tensor:
    return rows.reshape(len(rows), 2, -1)


class _LinearLayer(torch.autograd.Function):
    """A linear layer. Given a mask, it is followed by ReLU and dropout."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        mask: loops.Mask | None,
        ops: CpuOps,
    ) -> Tensor:
        outputs = ops.matmul(inputs, weight, bias, relu=mask is not None)
        if mask and mask[2]:
            _call(loops.drop, mask, outputs)
        ctx.ops, ctx.weight, ctx.mask = ops, weight, mask
        ctx.save_for_backward(inputs, outputs if mask else None)
        return outputs

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, outputs), grad_bias = ctx.saved_tensors, None
        if ctx.mask:
            passed, grad_bias = torch.empty_like(outputs), outputs.new_zeros(outputs.shape[1])
            _call(loops.relu_dropout_backward, outputs, ctx.mask[3], gradient, passed, grad_bias)
            gradient = passed
        elif ctx.needs_input_grad[2]:
            grad_bias = gradient.sum(dim=0)
        product, grad_weight = partial(_summed_over_rows, inputs.detach(), gradient), None
        if ctx.ops.gradients is None:
            grad_weight = product()
        else:
            ctx.ops.gradients.add_meanwhile(ctx.weight, product)
        return ctx.ops.matmul(gradient, ctx.weight.T), grad_weight, grad_bias, None, None


class _PairScores(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, users: Tensor, items: Tensor, ops: CpuOps) -> Tensor:
        ctx.ops, ctx.inputs = ops, (vectors, users, items)
        _call(loops.dots, vectors, *ctx.inputs, scores := vectors.new_empty(len(users)))
        return scores

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        _call(loops.dots_backward, *ctx.inputs, gradient, result := ctx.ops._zeros_for(*ctx.inputs))
        return result, None, None, None


class _PairTerms(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        table: Tensor,
        users: Tensor,
        items: Tensor,
        weight: Tensor,
        mask: loops.Mask,
        ops: CpuOps,
    ) -> tuple[Tensor, Tensor]:
        ctx.ops, ctx.table = ops, table
        ctx.inputs = _halves(table), users, items, weight, mask
        sums, both = table.new_empty(len(users)), table.new_empty(len(users), table.shape[1])
        _call(loops.terms, *ctx.inputs, sums, _halves(both))
        return sums, both

    @staticmethod
    def backward(ctx: Any, grad_sums: Tensor, grad_both: Tensor) -> tuple[Tensor | None, ...]:
        _, users, items, weight, _ = ctx.inputs
        grad_table = ctx.ops._zeros_for(ctx.table, users, items)
        grad_weight = torch.zeros_like(weight)
        results = _halves(grad_table), grad_weight
        _call(loops.terms_backward, *ctx.inputs, grad_sums, _halves(grad_both), *results)
        return grad_table, None, None, grad_weight, None, None


class _SumsAndProducts(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor) -> Tensor:
        ctx.inputs, both = (first, second), first.new_empty(len(first), 2 * first.shape[1])
        _call(loops.combine, first, second, _halves(both))
        return both

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        results = tuple(map(torch.empty_like, ctx.inputs))
        _call(loops.combine_backward, *ctx.inputs, _halves(gradient), *results)
        return results


class _LeakyUnitRows(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor, slope: np.float32, mask: loops.Mask) -> Tensor:
        unit, scales = torch.empty_like(values), values.new_empty(len(values))
        _call(loops.leaky_unit, values, slope, mask, unit, scales)
        ctx.settings = slope, mask
        ctx.save_for_backward(unit, scales)
        return unit

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        result = gradient.new_empty(gradient.shape)
        _call(loops.leaky_unit_backward, *ctx.saved_tensors, *ctx.settings, gradient, result)
        return result, None, None
