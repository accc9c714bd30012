"""Adam, through torch's fused kernel. Its optimiser class takes a second to import."""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from models.spare_core import Meanwhile, at_once

_WORTH_SHARING = 400_000
BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
_DEFAULTS: dict[str, Any] = {"beta1": BETA1, "beta2": BETA2, "eps": EPSILON, "weight_decay": 0}
_DEFAULTS |= {"amsgrad": False, "maximize": False}


class Adam:
    def __init__(
        self, parameters: list[Tensor], learning_rate: float, meanwhile: Meanwhile = at_once
    ) -> None:
        self.parameters, self._meanwhile = parameters, meanwhile
        # A spare core takes the second half of a large table.
        self._halved = [p.is_cpu and p.numel() >= _WORTH_SHARING for p in parameters]
        self._own, self._others = (_Share(each, learning_rate) for each in self._dealt(parameters))

    def __call__(self, gradients: list[Tensor]) -> None:
        own, others = self._dealt(gradients)
        pending = self._meanwhile(self._others, others) if others else None
        self._own(own)
        if pending:
            pending.result()

    def _dealt(self, tensors: list[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        # The kernel reads a gradient's memory in its parameter's order.
        whole = [each.detach().contiguous() for each in tensors]
        parts = [t.chunk(2) if h else [t] for t, h in zip(whole, self._halved, strict=True)]
        return [each[0] for each in parts], [part for each in parts for part in each[1:]]


class _Share:
    def __init__(self, values: list[Tensor], learning_rate: float) -> None:
        self._values, self._learning_rate = values, learning_rate
        self._means = [torch.zeros_like(each) for each in values]
        self._squares = [torch.zeros_like(each) for each in values]
        self._steps = [each.new_zeros(()) for each in values]

    def __call__(self, gradients: list[Tensor]) -> None:
        tensors = self._values, gradients, self._means, self._squares
        adam(*tensors, [], self._steps, lr=self._learning_rate, fused=True, **_DEFAULTS)
