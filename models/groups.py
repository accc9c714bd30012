"""Which group each person is in."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Bools, Floats, Ints

UNNAMED = ("majority", "minority")
CROSSING = " & "
"""Between the parts of an intersection's label."""


@dataclass(frozen=True, eq=False)
class Groups:
    """A code per person, the label of each code, and which labels are protected."""

    codes: Ints
    labels: tuple[str, ...]
    protected: tuple[str, ...] = ()
    """Together they are the minority. There may be none."""

    @classmethod
    def of_two(cls, minority: ArrayLike, labels: tuple[str, str] = UNNAMED) -> Self:
        """From whether each person is in the minority, whose label is the second."""
        return cls(np.asarray(minority, bool).astype(np.int64), labels, labels[1:])

    @classmethod
    def from_labels(cls, labels: ArrayLike, protected: ArrayLike = ()) -> Self:
        """From each person's label, and any label or labels that make up the minority."""
        distinct, codes = np.unique(np.asarray(labels, str), return_inverse=True)
        return cls(
            codes, tuple(distinct.tolist()), tuple(np.asarray(protected, str).ravel().tolist())
        )

    @classmethod
    def of_nobody(cls, labels: Iterable[str], protected: Iterable[str] = ()) -> Self:
        """Just the labels, as they are known before a run."""
        return cls(np.empty(0, np.int64), tuple(labels), tuple(protected))

    @property
    def is_protected(self) -> Bools:
        """For each label."""
        return np.array([label in self.protected for label in self.labels], bool)

    @property
    def are_two_sides(self) -> bool:
        """Whether there is just a minority and a majority."""
        return len(self.labels) == 2 and self.is_protected.sum() == 1

    @cached_property
    def minority(self) -> Bools:
        """Whether each person is in a protected group."""
        return self.is_protected[self.codes]

    @property
    def names(self) -> np.ndarray:
        """Each person's label."""
        return np.array(self.labels, object)[self.codes]

    @property
    def sizes(self) -> Ints:
        """How many people have each label."""
        return np.bincount(self.codes, minlength=len(self.labels))

    @property
    def shares(self) -> Floats:
        return self.sizes / max(len(self.codes), 1)

    def code_of(self, label: str) -> int:
        """In any letter case. Of two groups, `minority` and `majority` name them too."""
        codes = {folded(each): code for code, each in enumerate(self.labels)}
        if self.are_two_sides:
            codes = dict(zip(UNNAMED, np.argsort(self.is_protected).tolist(), strict=True)) | codes
        if label in self.labels:
            return self.labels.index(label)
        if folded(label) not in codes:
            raise ValueError(f"there is no group {label!r}; the groups are {self.spelled()}")
        return codes[folded(label)]

    def codes_of_all(self, labels: Iterable[str]) -> list[int]:
        """Of a setting that must name each group once."""
        codes = [self.code_of(label) for label in labels]
        for code, label in enumerate(self.labels):
            if codes.count(code) != 1:
                problem = "is named twice" if code in codes else "needs a value too"
                raise ValueError(f"the group {label!r} {problem}")
        return codes

    def require_minority(self, what: str) -> None:
        if not self.protected:
            raise ValueError(f"{what} needs a minority; name one among {self.spelled()}")

    def spelled(self) -> str:
        return ", ".join(map(repr, self.labels))

    def without_empty(self, keeping: int = 0) -> Self:
        """Less the labels that nobody has, but for the first few and any that are protected."""
        kept = (self.sizes > 0) | self.is_protected | (np.arange(len(self.labels)) < keeping)
        labels = tuple(np.array(self.labels, object)[kept])
        return type(self)((kept.cumsum() - 1)[self.codes], labels, self.protected)

    def among(self, people: Ints) -> Self:
        """Of some of its people, with the same labels."""
        return type(self)(self.codes[people], self.labels, self.protected)

    def cross(self, other: Self) -> Self:
        """The intersections of two groupings. Those protected in both are protected."""
        labels, protected = (
            tuple(map(CROSSING.join, product(*sides)))
            for sides in ((self.labels, other.labels), (self.protected, other.protected))
        )
        return type(self)(self.codes * len(other.labels) + other.codes, labels, protected)


def folded(text: Any) -> str:
    """The form in which groups and headers are compared."""
    return " ".join(unicodedata.normalize("NFC", str(text)).casefold().split())
