"""A grid of settings, and what is left of it in each arm."""

import itertools
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from simulation import limits
from simulation.config.components import as_written
from simulation.config.overrides import Settings, expanded, merged
from simulation.errors import InputError, refuse_unknown_keys, suggestion, within
from simulation.tables.source import OBJECT

Label = bool | int | float | str
"""A swept value, as a table shows it."""
Point = tuple[tuple[str, Label], ...]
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
        choices = list(itertools.product(*(range(len(v)) for v in self.values.values())))
        settings = {each: merged(self._applied(base, each, keys), arm) for each in choices}
        kept = keys
        if arm and keys:
            frozen = {choice: _frozen(each) for choice, each in settings.items()}

            def hold(some: list[str]) -> bool:
                return all(
                    self._holds(settings[each], frozen[each], each, some) for each in choices
                )

            def is_discarded(at: int) -> bool:
                idle = all(frozen[c] == frozen[(*c[:at], 0, *c[at + 1 :])] for c in choices)
                return idle and not hold([keys[at]])

            kept = [key for at, key in enumerate(keys) if not is_discarded(at)]
            if not hold(kept):
                key = next(key for key in kept if not hold([key]))
                raise InputError(
                    f"replaces only a part of the swept {key}, so its runs would not be what "
                    "their values say. Leave that part to the sweep, or replace the whole"
                )
        for choice in choices:
            places = dict(zip(keys, choice, strict=True))
            if not any(places[key] for key in keys if key not in kept):
                yield tuple((key, self.labels[key][places[key]]) for key in kept), settings[choice]

    def point_of(self, wanted: Mapping[str, Any]) -> dict[str, Label]:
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

    def _applied(self, settings: Settings, choice: _Choice, keys: list[str]) -> Settings:
        places = dict(zip(self.values, choice, strict=True))
        for key in sorted(keys, key=lambda key: key.count(".")):  # a component before its parts
            settings = merged(settings, expanded({key: self.values[key][places[key]]}))
        return settings

    def _holds(
        self, settings: Settings, frozen: Hashable, choice: _Choice, keys: list[str]
    ) -> bool:
        """Whether some keys' values are in force, so that setting them again changes nothing."""
        try:
            return _frozen(self._applied(settings, choice, keys)) == frozen
        except InputError:
            return False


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


def _labels(key: str, values: list[Any]) -> list[Label]:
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
    seen: set[Label] = set()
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
