"""The training primitives, tuned for the CPU."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from models.learned import cpu_loops as loops
from models.learned.negatives import CpuNegativeSampler, NegativeSampler
from models.learned.ops import Ops

_HAS_ONEDNN = torch.backends.mkldnn.is_available()


class CpuOps(Ops):
    """oneDNN's matrix product, and compiled loops that never gather rows or store a mask."""

    _of_weights: list[tuple[Tensor, Future[Tensor]]] | None = None

    _written: tuple[Tensor, Tensor] | None = None
    _reusable: tuple[Tensor, Tensor] | None = None

    def permutation(self, size: int) -> Tensor:
        return torch.from_numpy(self.rng.permutation(size))

    def uniform(self, shape: tuple[int, ...], dtype: torch.dtype = torch.float64) -> Tensor:
        return torch.from_numpy(self.rng.random(shape)).to(dtype)

    def below(self, limit: int, shape: tuple[int, ...]) -> Tensor:
        return torch.from_numpy(self.rng.integers(limit, size=shape))

    def sampler(self, excluded: csr_array) -> NegativeSampler:
        return CpuNegativeSampler(excluded, self)

    @staticmethod
    def times(
        left: Tensor, right: Tensor, bias: Tensor | None = None, relu: bool = False
    ) -> Tensor:
        """By the call that torch.compile makes. On AMD processors it is twice as fast as `@`."""
        if not (_HAS_ONEDNN and left.dtype == torch.float32):
            return Ops.times(left, right, bias, relu)
        linear = torch.ops.mkldnn._linear_pointwise.default
        return linear(left, right.T, bias, "relu" if relu else "none", [], "")

    def dense(self, inputs: Tensor, weight: nn.Parameter, bias: Tensor | None = None) -> Tensor:
        return _Dense.apply(inputs, weight, bias, None, self)

    def rectified(
        self, inputs: Tensor, weight: nn.Parameter, bias: Tensor, chance: float
    ) -> Tensor:
        return _Dense.apply(inputs, weight, bias, self._mask(chance), self)

    def gradients(self, loss: Tensor, parameters: list[Tensor]) -> list[Tensor]:
        """Nothing else waits for a weight's gradient, so a spare core finds it meanwhile.

        The gradients hold until the next call, which may reuse their memory.
        """
        self._reusable, self._written = self._written, None
        of_weights: list[tuple[Tensor, Future[Tensor]]] = []
        self._of_weights = of_weights
        try:
            found = torch.autograd.grad(loss, parameters, allow_unused=True)
        finally:
            self._of_weights = None
        gradients = dict(zip(parameters, found, strict=True))
        for weight, future in of_weights:
            other = gradients[weight]
            gradients[weight] = future.result() if other is None else other + future.result()
        return list(gradients.values())

    def _of_weight(self, weight: Tensor, inputs: Tensor, gradient: Tensor) -> Tensor | None:
        if self._of_weights is None:
            return self.times(inputs.T, gradient)
        self._of_weights.append((weight, self._meanwhile(self.times, inputs.detach().T, gradient)))
        return None

    def _zeros_for(self, table: Tensor, users: Tensor, items: Tensor) -> Tensor:
        """For a gradient in those rows. Of a large table, only the last batch's are wiped."""
        if self._of_weights is None or not table.is_leaf or len(table) < 4 * len(users):
            return torch.zeros_like(table)
        reusable, self._reusable = self._reusable, None
        if reusable is None or reusable[0].shape != table.shape:
            zeros = torch.zeros_like(table)
        else:
            zeros, rows = reusable
            _call(loops.wipe, rows, zeros)
        self._written = zeros, torch.cat([users, items])
        return zeros

    def pair_scores(self, vectors: Tensor, users: Tensor, items: Tensor) -> Tensor:
        return _PairScores.apply(vectors, users.ravel(), items.ravel(), self).view(users.shape)

    def pair_terms(
        self, table: Tensor, users: Tensor, items: Tensor, weight: Tensor, chance: float
    ) -> tuple[Tensor, Tensor]:
        return _PairTerms.apply(table, users, items, weight, self._mask(chance), self)

    def sums_and_products(self, first: Tensor, second: Tensor) -> Tensor:
        return _SumsAndProducts.apply(first, second)

    def leaky_unit_rows(self, values: Tensor, slope: float, chance: float) -> Tensor:
        return _LeakyUnitRows.apply(values, np.float32(slope), self._mask(chance))

    def _mask(self, chance: float) -> loops.Mask:
        key = self.rng.bit_generator.random_raw() >> 1 if chance else 0
        return np.uint64(key), np.uint64(chance * 2.0**64), np.float32(1 / (1 - chance))


def _call(loop: Callable[..., None], *arguments: Any) -> None:
    loop(*[a.detach().contiguous().numpy() if isinstance(a, Tensor) else a for a in arguments])


def _halves(rows: Tensor) -> Tensor:
    return rows.reshape(len(rows), 2, -1)


class _Dense(torch.autograd.Function):
    """Given a mask, it is followed by ReLU and dropout."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        mask: loops.Mask | None,
        ops: CpuOps,
    ) -> Tensor:
        outputs = ops.times(inputs, weight, bias, relu=mask is not None)
        if mask and mask[1]:
            _call(loops.drop, mask, outputs)
        ctx.ops, ctx.weight, ctx.mask = ops, weight, mask
        ctx.save_for_backward(inputs, outputs if mask else None)
        return outputs

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, outputs), of_bias = ctx.saved_tensors, None
        if ctx.mask:
            passed, of_bias = torch.empty_like(outputs), outputs.new_zeros(outputs.shape[1])
            _call(loops.rectified_back, outputs, ctx.mask[2], gradient, passed, of_bias)
            gradient = passed
        elif ctx.needs_input_grad[2]:
            of_bias = gradient.sum(dim=0)
        of_weight = ctx.ops._of_weight(ctx.weight, inputs, gradient)
        return ctx.ops.times(gradient, ctx.weight.T), of_weight, of_bias, None, None


class _PairScores(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, vectors: Tensor, users: Tensor, items: Tensor, ops: CpuOps) -> Tensor:
        ctx.ops, ctx.inputs = ops, (vectors, users, items)
        _call(loops.dots, vectors, *ctx.inputs, scores := vectors.new_empty(len(users)))
        return scores

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        _call(loops.dots_back, *ctx.inputs, gradient, result := ctx.ops._zeros_for(*ctx.inputs))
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
    def backward(ctx: Any, of_sums: Tensor, of_both: Tensor) -> tuple[Tensor | None, ...]:
        _, users, items, weight, _ = ctx.inputs
        of_table, of_weight = ctx.ops._zeros_for(ctx.table, users, items), torch.zeros_like(weight)
        _call(
            loops.terms_back, *ctx.inputs, of_sums, _halves(of_both), _halves(of_table), of_weight
        )
        return of_table, None, None, of_weight, None, None


class _SumsAndProducts(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, first: Tensor, second: Tensor) -> Tensor:
        ctx.inputs, both = (first, second), first.new_empty(len(first), 2 * first.shape[1])
        _call(loops.combine, first, second, _halves(both))
        return both

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, ...]:
        results = tuple(map(torch.empty_like, ctx.inputs))
        _call(loops.combine_back, *ctx.inputs, _halves(gradient), *results)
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
        _call(loops.leaky_unit_back, *ctx.saved_tensors, *ctx.settings, gradient, result)
        return result, None, None
