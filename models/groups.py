"""Which group each person is in."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Bools, Ints

_UNNAMED = ("majority", "minority")


@dataclass(frozen=True, eq=False)
class Groups:
    """A code per person, the label of each code, and which labels are protected."""

    codes: Ints
    labels: tuple[str, ...]
    protected: tuple[str, ...] = ()

    @classmethod
    def of_two(cls, minority: ArrayLike, labels: tuple[str, str] = _UNNAMED) -> Self:
        """From whether each person is in the minority, whose label is the second."""
        return cls(np.asarray(minority, bool).astype(np.int64), labels, labels[1:])

    @classmethod
    def from_labels(cls, labels: ArrayLike, protected: ArrayLike = ()) -> Self:
        """From each person's label, and the label or labels that make up the minority."""
        distinct, codes = np.unique(np.asarray(labels, str), return_inverse=True)
        return cls(
            codes, tuple(distinct.tolist()), tuple(np.asarray(protected, str).ravel().tolist())
        )

    @cached_property
    def minority(self) -> Bools:
        """Whether each person is in a protected group."""
        return np.array([label in self.protected for label in self.labels], bool)[self.codes]

    @property
    def names(self) -> np.ndarray:
        """Each person's label."""
        return np.array(self.labels, object)[self.codes]

    def cross(self, other: Self) -> Self:
        """The intersections of two groupings. Those protected in both are protected."""
        labels, protected = (
            tuple(map(" & ".join, product(*sides)))
            for sides in ((self.labels, other.labels), (self.protected, other.protected))
        )
        return type(self)(self.codes * len(other.labels) + other.codes, labels, protected)
