"""Narrowing a block of scores on its own device, so that only a few a user reach the host."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from models.arrays import Ints


class Contenders:
    """Finds the scores that could be among a user's best of a class, and all that tie with them."""

    def __init__(self, classes: Ints, class_count: int, length: int, device: torch.device) -> None:
        members = (np.flatnonzero(classes == label) for label in range(class_count))
        self._members = [torch.as_tensor(each, device=device) for each in members if len(each)]
        self._length = length

    def among(self, scores: Tensor, excluded: csr_array) -> csr_array:
        """`scores` is used up."""
        scores[_cells(excluded, scores)] = -torch.inf
        found = [torch.empty((2, 0), dtype=torch.int64, device=scores.device)]
        for members in self._members:
            own = scores if len(members) == scores.shape[1] else scores[:, members]
            best = own.topk(min(self._length, len(members)), sorted=False).values
            floor = best.amin(dim=1, keepdim=True).clamp_min(torch.finfo(scores.dtype).min)
            rows, places = (own >= floor).nonzero().T
            found.append(torch.stack([rows, members[places]]))
        rows, items = torch.cat(found, dim=1)
        values, rows, items = (each.cpu().numpy() for each in (scores[rows, items], rows, items))
        return csr_array((values.astype(float), (rows, items)), excluded.shape)


def scores_at(scores: Tensor, cells: csr_array) -> np.ndarray:
    return scores[_cells(cells, scores)].cpu().numpy()


def _cells(matrix: csr_array, scores: Tensor) -> tuple[Tensor, ...]:
    return tuple(
        torch.as_tensor(each, device=scores.device).long() for each in matrix.tocoo().coords
    )
