"""A measure, and the observation that it is taken from."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array

from metrics.basics import Measures


@dataclass(frozen=True)
class Observation:
    """One step's network and lists, at one k. What does not apply is None."""

    graph: Any
    """The `models.Graph` that the lists were made on. This package does not import that one."""
    lists: np.ndarray
    """A row of k items for each of `users`, best first, and padded with -1."""
    users: np.ndarray
    """Rows of the graph. In an audit, users of no group follow, numbered from its size."""
    profiles: csr_array
    """For each of `users`, 1 for each neighbour or rated item."""
    candidates: np.ndarray | None = None
    """How many people of each group each user could have been offered, shaped (user, group)."""
    truth: csr_array | None = None
    """For each of `users`, the later or hidden links that a list should find."""
    offers: Any = None
    """The step's `simulation.Offers`, with which of them were `accepted`."""
    plain: np.ndarray | None = None
    """`lists` before re-ranking."""
    errors: csr_array | None = None
    """The absolute error of each held-out rating of `users`."""
    cold_users: int = 0
    shared: dict[Any, Any] = field(default_factory=dict, repr=False)
    """What built-in measures have worked out together, for any k."""

    @property
    def k(self) -> int:
        return self.lists.shape[1]

    def once[T](self, function: Callable[[Self], T], by_k: bool = True) -> T:
        """What a function gives for this observation, worked out only the first time."""
        key = function, by_k and self.k
        if key not in self.shared:
            self.shared[key] = function(self)
        return self.shared[key]

    def top(self, k: int) -> Self:
        """The same, with the lists cut at k."""
        plain = None if self.plain is None else np.ascontiguousarray(self.plain[:, :k])
        return replace(self, lists=np.ascontiguousarray(self.lists[:, :k]), plain=plain)


class Measure:
    """A number for each observation. Subclass it and define `__call__`, or wrap a function."""

    name: str = ""
    """Of its column; by default the class's or the function's."""
    label: str = ""
    """In figures and sentences."""
    explanation: str = ""
    of: Literal["network", "lists"] | None = "lists"
    """Its side in correlations; None leaves it out."""
    fair: float | str | None = None
    """Its value when all is fair: a number, or another measure's name."""
    better: Literal["higher", "lower"] | None = None
    chance: str | None = None
    """The measure that holds what random lists, or random mixing, would give."""
    over_steps: Literal["mean", "sum", "pooled", "last"] = "mean"
    """How its steps make the value of a whole run."""
    pooled_by: str = "offered"
    """The measure that weighs each step, if it is pooled."""
    is_count: bool = False

    def __init__(self, function: Any = None, **description: Any) -> None:
        """`function` takes an Observation, and `description` sets any attribute above."""
        self.function = function
        for key, value in description.items():
            if key not in Measure.__annotations__:
                raise TypeError(f"a Measure has no {key!r}")
            setattr(self, key, value)

    def __call__(self, observation: Observation) -> float:
        return self.function(observation)

    def description(self) -> dict[str, Any]:
        """As plain data, so that stored results can be read without the measure's code."""
        return {key: getattr(self, key) for key in Measure.__annotations__ if key != "name"}


def as_measure(given: Callable[[Observation], float]) -> Measure:
    """With a name and a label, whether it was a bare function or a Measure."""
    inner = getattr(given, "function", None) or given
    name = getattr(given, "name", "") or getattr(inner, "__name__", type(inner).__name__)
    told = given.description() if isinstance(given, Measure) else {}
    summary = "" if told else (inner.__doc__ or "").strip().partition("\n")[0]
    defaults = {"label": name.replace("_", " ").capitalize(), "explanation": summary}
    return Measure(given, name=name, **told | {k: told.get(k) or v for k, v in defaults.items()})


def measured(observation: Observation, measures: Iterable[Measure]) -> Measures:
    """Each measure's value, by its name. None is undefined, and so NaN."""
    values: dict[str, Any] = {}
    for measure in measures:
        value: Any = measure(observation)
        value = value.item() if getattr(value, "shape", None) == () else value
        if not isinstance(value, Real | None):
            raise TypeError(f"the measure {measure.name} should give a number, not {type(value)}")
        values[measure.name] = math.nan if value is None else value + 0  # True counts as 1
    return values
