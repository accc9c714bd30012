"""What is kept of a trained model to score with."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from models.arrays import Ints
from models.learned.cpu_ops import CpuOps
from models.learned.ops import Ops

Scorer = Callable[[Ints], Tensor]


def ops_for(device: str) -> type[Ops]:
    return CpuOps if device == "cpu" else Ops


class DotScorer:
    """The dot product of a user's and an item's vector."""

    def __init__(self, users: Tensor, items: Tensor) -> None:
        self._users, self._items = users.detach().float(), items.detach().float().contiguous()
        # A matrix product can score equal vectors unequally, by their position in the matrix.
        rows = self._items.cpu().numpy()
        whole_rows = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, which = np.unique(whole_rows, return_index=True, return_inverse=True)
        twins = np.flatnonzero(first[which] != np.arange(len(rows)))
        self._twins, self._originals = torch.tensor(
            np.array([twins, first[which[twins]]]), device=items.device
        )

    def __call__(self, users: Ints) -> Tensor:
        scores = ops_for(self._items.device.type).times(self._users[users], self._items.T)
        return scores.index_copy_(1, self._twins, scores.index_select(1, self._originals))


def cosine_scorer(vectors: Tensor) -> DotScorer:
    unit = normalize(vectors, dim=1)
    return DotScorer(unit, unit)
