"""A grid of settings, and what is left of it in each arm."""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from simulation import limits
from simulation.data.tables.source import OBJECT
from simulation.errors import InputError, refuse_unknown_keys, suggestion, within
from simulation.scenario.components import as_written
from simulation.scenario.overrides import Settings, expanded, merged

SweptValue = bool | int | float | str
"""A swept value, as a table shows it."""
Point = tuple[tuple[str, SweptValue], ...]
"""The swept keys that apply to a run, with their values."""

_Choice = tuple[int, ...]
"""The position of a value for each key."""


class Sweep:
    """Every combination of some settings' values. Without any, it has one point."""

    def __init__(self, given: Mapping[str, Any], can_vary: list[str], shared: list[str]) -> None:
        self.values: dict[str, list[Any]] = {}
        for key, values in given.items():
            with within(key):
                if key.partition(".")[0] in shared:
                    raise InputError("cannot be swept: all runs share it, so that they pair up")
                if not (isinstance(values, list | tuple | range) and len(values)):
                    raise InputError(f"should be a list of values (got {values!r})")
            refuse_unknown_keys({key.partition(".")[0]: None}, can_vary)
        self.size = math.prod(map(len, given.values()))
        if self.size > limits.SWEEP_POINTS:
            shape = " x ".join(f"{len(values):,}" for values in given.values())
            raise InputError(
                f"has {self.size:,} points ({shape}); the limit is {limits.SWEEP_POINTS:,}"
            )
        self.values = {key: list(values) for key, values in given.items()}
        self.labels = {key: _labels(key, values) for key, values in self.values.items()}

    def points(self, base: Settings, arm: Settings) -> Iterator[tuple[Point, Settings]]:
        """An arm's settings at each point. It runs once for a key whose values it discards."""
        keys = list(self.values)
        settings = {each: merged(self._applied(base, each), arm) for each in self._choices()}
        kept = keys
        if arm and keys:
            frozen = {choice: _frozen(each) for choice, each in settings.items()}
            kept = [key for key in keys if all(self._holds(settings[c], c, key) for c in settings)]
            for at, key in enumerate(keys):
                first = {c: (*c[:at], 0, *c[at + 1 :]) for c in settings}
                if key not in kept and any(frozen[c] != frozen[first[c]] for c in settings):
                    raise InputError(
                        f"replaces only a part of the swept {key}, so its runs would not be what "
                        "their values say. Leave that part to the sweep, or replace the whole"
                    )
        for choice in settings:
            places = dict(zip(keys, choice, strict=True))
            if not any(places[key] for key in keys if key not in kept):
                yield tuple((key, self.labels[key][places[key]]) for key in kept), settings[choice]

    def point_of(self, wanted: Mapping[str, Any]) -> dict[str, SweptValue]:
        """A label for every key: that of the value given, by default the first."""
        refuse_unknown_keys(wanted, self.values)
        point = {key: labels[0] for key, labels in self.labels.items()}
        for key, value in wanted.items():
            pairs = zip(self.values[key], self.labels[key], strict=True)
            fits = [label for own, label in pairs if _frozen(value) in (_frozen(own), label)]
            if not fits:
                hint = suggestion(value, map(str, self.labels[key]), dotted=False)
                raise InputError(f"{value!r} is not one of the swept values; {hint}", key)
            point[key] = fits[0]
        return point

    def check_over(self, base: Settings) -> None:
        """Refuse keys that undo one another, or that the other settings have no place for."""
        components = [key.partition(".")[0] for key in self.values]
        crowded = [key for key in self.values if components.count(key.partition(".")[0]) > 1]
        for choice in self._choices():
            settings = self._applied(base, choice)
            if undone := next((k for k in crowded if not self._holds(settings, choice, k)), None):
                raise InputError(
                    "has a value that another swept key would change, so its runs would not be "
                    "what it says. Sweep a setting by one key, and use an arm for a control",
                    undone,
                )

    def _choices(self) -> Iterator[_Choice]:
        return itertools.product(*(range(len(values)) for values in self.values.values()))

    def _override(self, choice: _Choice, key: str) -> Settings:
        return expanded({key: self.values[key][choice[list(self.values).index(key)]]})

    def _applied(self, settings: Settings, choice: _Choice) -> Settings:
        # A component, and its kind, come before its parts.
        for key in sorted(self.values, key=lambda key: (key.count("."), not key.endswith(".kind"))):
            settings = merged(settings, self._override(choice, key))
        return settings

    def _holds(self, settings: Settings, choice: _Choice, key: str) -> bool:
        """Whether a key's value is in force, so that setting it again changes nothing."""
        top = key.partition(".")[0]
        try:
            again = merged(settings, self._override(choice, key))
        except InputError:
            return False
        return _frozen(again[top]) == _frozen(settings.get(top))


def spelled(point: Point) -> str:
    return ", ".join(f"{key} = {label}" for key, label in point)


def _frozen(value: Any) -> Hashable:
    """Equal for settings that mean the same. An object from Python equals only itself."""
    if isinstance(value, Mapping):
        if value.keys() == {"kind"}:
            return _frozen(value["kind"])
        return frozenset((key, _frozen(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    return value if isinstance(value, str | int | float | None) else ("object", id(value))


def _labels(key: str, values: list[Any]) -> list[SweptValue]:
    """All of one type, so that they make a column."""
    written = as_written(values)
    kinds = set(map(type, written))
    if kinds == {int, float}:
        written = list(map(float, written))
    elif kinds not in ({int}, {float}, {bool}):
        written = [
            f"{text} #{number}" if OBJECT in (text := _text(each)) else text
            for number, each in enumerate(written, 1)
        ]
        written = [text.replace(OBJECT, "") for text in written]
    seen: set[SweptValue] = set()
    for label in written:
        if label in seen:
            raise InputError(f"has the value {label} twice", key)
        seen.add(label)
    return written


def _text(value: Any) -> str:
    """Like YAML on one line; but `none`, since CSV readers take `null` for an empty cell."""
    if isinstance(value, dict):
        rest = {key: item for key, item in value.items() if key != "kind"}
        inner = ", ".join(f"{key}: {_text(item)}" for key, item in rest.items())
        if "kind" not in value:
            return f"{{{inner}}}"
        return f"{_text(value['kind'])} ({inner})" if rest else _text(value["kind"])
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    return str(value).lower() if isinstance(value, bool | None) else str(value)
