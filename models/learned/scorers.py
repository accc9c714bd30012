"""What is kept of a trained model to score with."""

from abc import ABC, abstractmethod

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize

from models.arrays import Ints, Scores
from models.learned.cpu_loops import dots_among
from models.learned.cpu_ops import CpuOps
from models.learned.ops import Ops
from models.ranking.scores import Scorer, TensorScores


def ops_for(device: str) -> type[Ops]:
    return CpuOps if device == "cpu" else Ops


class TensorScorer(Scorer, ABC):
    @abstractmethod
    def block(self, users: Ints) -> Tensor: ...

    def __call__(self, users: Ints) -> TensorScores:
        return TensorScores(self.block(users))


class DotScorer(TensorScorer):
    """The dot product of a user's and an item's vector."""

    def __init__(self, users: Tensor, items: Tensor) -> None:
        self._users, self._items = (each.detach().float().contiguous() for each in (users, items))
        self._columns = self._items.T.contiguous()
        # A matrix product can score equal vectors unequally, by their position in the matrix.
        rows = self._items.cpu().numpy()
        whole_rows = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
        _, first, which = np.unique(whole_rows, return_index=True, return_inverse=True)
        twins = np.flatnonzero(first[which] != np.arange(len(rows)))
        self._twins, self._originals = torch.tensor(
            np.array([twins, first[which[twins]]]), device=items.device
        )

    def block(self, users: Ints) -> Tensor:
        scores = ops_for(self._items.device.type).matmul(self._users[users], self._columns)
        return scores.index_copy_(1, self._twins, scores.index_select(1, self._originals))

    def among(self, users: Ints, candidates: csr_array) -> Scores | TensorScores:
        if not self._items.is_cpu:
            return self(users)
        return dots_among(self._users.numpy(), self._items.numpy(), users, candidates)


def cosine_scorer(vectors: Tensor) -> DotScorer:
    unit = normalize(vectors, dim=1)
    return DotScorer(unit, unit)
