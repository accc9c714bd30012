"""The setting `measures`: costly built-in measures, and a user's own."""

import re
from annotationlib import get_annotations
from collections.abc import Callable, Iterable
from inspect import isclass, isfunction
from typing import Any

from metrics.catalog import BUILT_IN, OF_THE_MINORITY, ON_REQUEST
from metrics.measure import Measure, as_measure
from models.settings import Configurable
from simulation.data.tables.source import OBJECT
from simulation.errors import InputError, as_input_error, suggestion, within
from simulation.loop.schema import KEY_COLUMNS, PROJECTED
from simulation.scenario.arm import Arm
from simulation.scenario.user_code import import_named, import_path
from simulation.validation import as_list, construct

_Description = type("Measure", (Configurable,), {"__annotations__": get_annotations(Measure)})
"""Measure's own attributes as settings, so that their types are checked."""


class ChosenMeasures:
    """Each is given by a built-in name, as `my_module:name`, or as a function or Measure."""

    def __init__(self, given: Any, taken: Iterable[str] = ()) -> None:
        """`taken` are the names of other columns."""
        self.all: list[Measure] = []
        self.users_code: list[Callable[..., Any]] = []
        self.description: list[str] = []
        taken = {
            *KEY_COLUMNS,
            PROJECTED,
            "user_group",
            "line",
            "vd_at_start",
            "tvd_at_start",
            "delta_gap_at_start",
            *taken,
        }
        with within("measures"):
            for each in [] if given is None else as_list(given):
                self.all.append(measure := self._configured(each))
                if measure.name in taken:
                    raise InputError(f"{measure.name!r} is the name of another column")
                taken.add(measure.name)
            known = [*BUILT_IN, *(each.name for each in self.all)]
            for name in (
                name for each in self.all for name in (each.fair, each.chance, each.pooled_by)
            ):
                if isinstance(name, str) and name not in known:
                    raise InputError(f"no measure is called {name!r}; {suggestion(name, known)}")

    @property
    def has_pagerank(self) -> bool:
        return any(measure.name in ON_REQUEST for measure in self.all)

    def _configured(self, given: Any) -> Measure:
        if isinstance(given, str) and given.startswith(OBJECT):
            raise InputError(
                "this was a Python object, which a file cannot hold; run it from Python"
            )
        if isinstance(given, str) and ":" not in given:
            if given not in ON_REQUEST:
                hint = "is always measured" if given in BUILT_IN else "is unknown"
                raise InputError(
                    f"{given!r} {hint}; {suggestion(given, [*ON_REQUEST, 'my_module:f'])}"
                )
            self.description.append(given)
            return BUILT_IN[given]
        own = import_named(given) if isinstance(given, str) else given
        if not callable(own) or (isclass(own) and not issubclass(own, Measure)):
            raise InputError(f"{given!r} should be a function of an Observation, or a Measure")
        function: Any = construct(own, {}) if isclass(own) else own
        measure = as_measure(function)
        if measure.name in BUILT_IN or not re.fullmatch(r"[^\W\d]\w{0,59}", measure.name):
            raise InputError(
                f"{measure.name!r} cannot name a column. Give the function a name of its own, or "
                "pass Measure(function, name=...)"
            )
        with within(measure.name):
            given_as = {"name": measure.name, **measure.description()}
            vars(measure).update(vars(construct(_Description, given_as)))
        self.users_code.append(function)
        named = import_path(own) if isclass(own) or isfunction(own) else OBJECT + measure.name
        self.description.append(given if isinstance(given, str) else named)
        return measure


def refuse_without_minority(measure: str, arms: Iterable[Arm]) -> None:
    """One that was asked for, and would be empty in every run."""
    if measure not in OF_THE_MINORITY:
        return
    known = [arm.network.known_groups() for arm in arms]
    if known[0] and all(groups and not groups.protected for groups in known):
        with as_input_error():
            known[0].require_minority(measure)
