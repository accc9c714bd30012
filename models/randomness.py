"""Keyed randomness: a draw depends on what it is for, never on what was drawn before it."""

import hashlib
import json

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats
from models.compiled import compiled


class Draws:
    """The random numbers of one path of labels, such as (seed, replicate, purpose, step)."""

    def __init__(self, *path: int | str) -> None:
        self._path = tuple(label if isinstance(label, str) else int(label) for label in path)
        digest = hashlib.sha256(json.dumps(self._path).encode()).digest()
        self._key = int.from_bytes(digest[:8], "little")

    def of(self, *labels: int | str) -> Draws:
        """Independent draws for a longer path."""
        return Draws(*self._path, *labels)

    def generator(self) -> np.random.Generator:
        """A stream that starts afresh on each call."""
        return np.random.default_rng(self._key)

    def bits(self, *indices: ArrayLike) -> np.ndarray:
        """64 random bits for each combination of the indices, which broadcast."""
        state = np.full((), self._key, np.uint64)
        for index in indices:
            salted = np.add(state, np.asarray(index).astype(np.uint64))
            state = _scramble_all(np.ravel(salted)).reshape(salted.shape)
        return state

    def uniform(self, *indices: ArrayLike) -> Floats:
        """A number in [0, 1) for each combination of the indices, such as user and candidate."""
        return (self.bits(*indices) >> 11) * 2.0**-53


@compiled(inline="always")
def scramble(counter: np.uint64) -> np.uint64:
    """SplitMix64's output at a position of its sequence (Steele, Lea and Flood 2014)."""
    z = counter * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled()
def _scramble_all(counters: np.ndarray) -> np.ndarray:
    result = np.empty_like(counters)
    for i in range(len(counters)):
        result[i] = scramble(counters[i])
    return result
