"""The live view: what can be set, and each visitor's own run."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import Any, NamedTuple

from models.catalog import ON_PEOPLE, PREDICTORS
from simulation.errors import InputError
from simulation.model import Simulation
from simulation.scenario.scenario import Scenario

_AS_GIVEN = "as in the scenario"
_QUOTAS = {
    "none": None,
    "proportional": {"kind": "group_quota", "target": "proportional"},
    "parity": {"kind": "group_quota", "target": "parity"},
    "popularity clusters": {"kind": "cluster_quota"},
}
_SLIDERS = {
    "minority_ratio": ("network", "Minority ratio"),
    "homophily_ratio": ("network", "Homophily ratio"),
    "rate": ("feedback", "Acceptance"),
}
_one_at_a_time = threading.Lock()
"""Matplotlib, and the limits on threads, belong to the whole process."""


class Slider(NamedTuple):
    label: str
    value: float


class Controls:
    """What can be changed of one arm, and the values that it starts with."""

    def __init__(self, study: Scenario, arm: str | None) -> None:
        self.study, self.arm = study, arm
        settings, on_people = study.arm(arm), study.domain == "people"
        built_in = ON_PEOPLE if on_people else PREDICTORS
        quotas = (name for name in _QUOTAS if on_people or name in ("none", "popularity clusters"))
        self.choices = {
            "recommender": list(dict.fromkeys([*settings.recommenders, *built_in])),
            "quota": [*[_AS_GIVEN] * bool(settings.rerank), *quotas],
        }
        self.sliders = {}
        for name, (part, label) in _SLIDERS.items():
            value = getattr(getattr(settings, part), name, None)
            if isinstance(value, float | int):  # and not a schedule
                self.sliders[name] = Slider(label, value)

    def first_values(self) -> dict[str, Any]:
        chosen = {name: choices[0] for name, choices in self.choices.items()}
        return chosen | {name: slider.value for name, slider in self.sliders.items()}


class View(NamedTuple):
    """What the page shows of a run. It holds no part of the run, which may be in mid-step."""

    caption: str = ""
    step: int = 0
    pictures: tuple[bytes, ...] = ()
    can_step: bool = False
    problem: str | None = None


class Session:
    """One visitor's run."""

    def __init__(self, controls: Controls) -> None:
        self._controls, self.view = controls, View()

    def reset(self, values: Mapping[str, Any]) -> View:
        controls, sliders = self._controls, {name: values[name] for name in self._controls.sliders}
        told = (f"{controls.sliders[name].label.lower()} {v:.2f}" for name, v in sliders.items())
        with self._working():
            study = _changed(controls.study, controls.arm, values["quota"], sliders)
            self.simulation = Simulation(study, values["recommender"])
            self.view = View(f"Running with quota {', '.join([values['quota'], *told])}")
            self._advance()
        return self.view

    def step(self) -> View:
        with self._working():
            if self.view.can_step:
                self._advance()
        return self.view

    def _advance(self) -> None:
        sim = self.simulation
        sim.step()
        figures = [sim.plot(measures=[])] if sim.study.domain == "people" else []
        pictures = []
        for figure in (*figures, sim.plot(network=False)):
            figure.savefig(picture := BytesIO(), format="png", dpi=80)
            pictures.append(picture.getvalue())
        self.view = View(self.view.caption, sim.steps_done - 1, tuple(pictures), sim.running)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """A failure becomes a line on the page, which stays usable."""
        with _one_at_a_time:
            try:
                yield
            except Exception as error:
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                self.view = self.view._replace(can_step=False, problem=f"{kind}{error}")


def _changed(study: Scenario, arm: str | None, quota: str, values: Mapping[str, float]) -> Scenario:
    changes: dict[str, Any] = {
        f"{_SLIDERS[name][0]}.{name}": value for name, value in values.items()
    }
    alone = study.alone(arm)
    if quota != _AS_GIVEN:
        alone, changes["rerank"] = alone.override({"rerank": None}), _QUOTAS[quota]
    return alone.override(changes)
