"""The forms that a block of scores can take."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from models.arrays import Ints, Scores, unmasked


class TensorScores:
    """A block of scores as a fresh torch tensor, which selection may keep and change."""

    def __init__(self, tensor: Any) -> None:
        self.tensor, self.shape = tensor, tuple(tensor.shape)
        self.is_on_host = tensor.is_cpu


Score = Callable[[Ints], Scores | TensorScores]


class Scorer(ABC):
    """A `Score` that can be told when each user has only a few candidates."""

    cold_users: Ints = np.empty(0, np.int64)
    """Those whom it must not be asked about. All their scores are 0, which makes a random list."""

    @abstractmethod
    def __call__(self, users: Ints) -> Scores | TensorScores: ...

    def among(self, users: Ints, candidates: csr_array) -> Scores | TensorScores:
        """Scores that are valid only in the candidates' cells."""
        return self(users)


class PairScorer(Scorer):
    """A `Score`, and its quicker way to score only some pairs."""

    def __init__(self, score: Score, among: Callable[[Ints, csr_array], Scores]) -> None:
        self._score, self._among = score, among

    def __call__(self, users: Ints) -> Scores | TensorScores:
        return self._score(users)

    def among(self, users: Ints, candidates: csr_array) -> Scores:
        return self._among(users, candidates)


def checked_scores(scores: Any, shape: tuple[int, int]) -> Any:
    """Whatever a recommender returned, as floats that are all finite."""
    if isinstance(scores, TensorScores) and scores.is_on_host:
        scores = scores.tensor.numpy()
    if isinstance(scores, TensorScores):
        values = np.array([each.item() for each in scores.tensor.aminmax()])
    elif issparse(scores):
        scores = csr_array(scores, dtype=float)
        values = scores.data
    else:
        scores = unmasked(scores, "the recommender")
        values = scores[:1] if is_shared(scores) else scores
        values = values if values.dtype == np.float32 else values.astype(float, copy=False)
        scores = np.broadcast_to(values, scores.shape) if is_shared(scores) else values
    if scores.shape != shape:
        raise ValueError(f"expected scores of shape {shape} (users, items), not {scores.shape}")
    if not np.isfinite(values).all():
        raise ValueError("the recommender gave a score that is not finite (NaN or infinity)")
    return scores


def is_shared(scores: Any) -> bool:
    """One row, broadcast to all users."""
    return isinstance(scores, np.ndarray) and scores.ndim == 2 and not scores.strides[0]
