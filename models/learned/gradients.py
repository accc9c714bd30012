"""A batch's gradients, and the memory and the spare core that finding them can use."""

from collections.abc import Callable
from concurrent.futures import Future

import torch
from torch import Tensor

from models.learned.cpu_loops import wipe
from models.spare_core import Meanwhile


class Gradients:
    """Lasts for one training. What `of` gives holds until its next call, which reuses memory."""

    def __init__(self, meanwhile: Meanwhile) -> None:
        self._meanwhile = meanwhile
        self._pending: list[tuple[Tensor, Future[Tensor]]] = []
        # A table's gradient and the rows that were written in it: in this batch, and the last.
        self._written: tuple[Tensor, Tensor] | None = None
        self._reusable: tuple[Tensor, Tensor] | None = None

    def of(self, loss: Tensor, parameters: list[Tensor]) -> list[Tensor]:
        self._reusable, self._written, self._pending = self._written, None, []
        found = torch.autograd.grad(loss, parameters, allow_unused=True)
        gradients = dict(zip(parameters, found, strict=True))
        for weight, future in self._pending:
            other = gradients[weight]
            gradients[weight] = future.result() if other is None else other + future.result()
        return list(gradients.values())

    def add_meanwhile(self, weight: Tensor, gradient: Callable[[], Tensor]) -> None:
        """Nothing else waits for a weight's gradient, so a spare core can find it."""
        self._pending.append((weight, self._meanwhile(gradient)))

    def zeros_for(self, table: Tensor, users: Tensor, items: Tensor) -> Tensor:
        """For a gradient in those rows. Of a large table, only the last batch's are wiped."""
        if not table.is_leaf or len(table) < 4 * len(users):
            return torch.zeros_like(table)
        reusable, self._reusable = self._reusable, None
        if reusable is None or reusable[0].shape != table.shape:
            zeros = torch.zeros_like(table)
        else:
            zeros, rows = reusable
            wipe(rows.numpy(), zeros.numpy())
        self._written = zeros, torch.cat([users, items])
        return zeros
