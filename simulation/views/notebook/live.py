"""A simulation with controls, on Mesa's SolaraViz."""

import warnings
from collections.abc import Mapping
from os import PathLike
from typing import Any

from models.catalog import RECOMMENDERS
from simulation.errors import InputError
from simulation.model import Simulation
from simulation.scenario import Scenario

_DEMONSTRATION = {
    "name": "fairloop",
    "steps": 50,
    "k": 20,
    "network": {
        "kind": "bba",
        "mode": "grow",
        "nodes": {"start": 150, "end": 400},
        "edges_per_node": 2,
        "minority_ratio": 0.3,
        "homophily_ratio": 0.8,
    },
    "recommenders": "adamic_adar",
    "feedback": "position_biased",
}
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


def live_view(
    scenario: Scenario | str | PathLike[str] | None = None, arm: str | None = None
) -> Any:
    """A page for a notebook's cell or for `solara run`; by default, of a small growing network."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="solara.validate_hooks")  # about Mesa's code
            from mesa.visualization import SolaraViz
        from solara.components.matplotlib import FigureMatplotlib
        from solara.components.misc import Column, Text
    except ImportError as error:
        raise InputError(f"the live view needs the `notebook` extra: {error}") from None
    if not isinstance(scenario, Scenario):
        scenario = Scenario(**_DEMONSTRATION) if scenario is None else Scenario.load(scenario)
    study, controls = scenario, _controls(scenario, arm)

    class Live(Simulation):
        """Reset makes a new one from the controls' values."""

        def __init__(
            self,
            recommender: str,
            quota: str,
            minority_ratio: float | None = None,
            homophily_ratio: float | None = None,
            rate: float | None = None,
        ) -> None:
            values = dict(zip(_SLIDERS, (minority_ratio, homophily_ratio, rate), strict=True))
            super().__init__(_changed(study, arm, quota, values), recommender)
            told = (f"{_SLIDERS[n][1].lower()} {v:.2f}" for n, v in values.items() if v is not None)
            self.caption = f"Running with quota {', '.join([quota, *told])}"
            self.step()

        def step(self) -> None:
            if self.running:
                super().step()
                self.steps = self.time = self.steps_done - 1  # which the sidebar shows

    def network(sim: Simulation) -> Any:
        return FigureMatplotlib(sim.plot(measures=[]), format="png", dpi=80)

    def measures(sim: Live) -> Any:
        figure = FigureMatplotlib(sim.plot(network=False), format="png", dpi=75)
        return Column([Text(sim.caption), figure])

    first = Live(**{name: control["value"] for name, control in controls.items()})
    return SolaraViz(
        first,
        components=[network, measures] if study.domain == "people" else [measures],
        model_params=controls,
        name=f"{study.name}: changed settings apply at Reset",
    )


def _controls(study: Scenario, arm: str | None) -> dict[str, dict[str, Any]]:
    settings, on_people = study.arm(arm), study.domain == "people"
    built_in = (
        name for name, path in RECOMMENDERS.items() if (".predictors." in path) != on_people
    )
    recommenders = list(dict.fromkeys([*settings.recommenders, *built_in]))
    quotas = [_AS_GIVEN] * bool(settings.rerank) + [
        name for name in _QUOTAS if on_people or name in ("none", "popularity clusters")
    ]
    controls: dict[str, dict[str, Any]] = {
        name: {"type": "Select", "label": name.title(), "values": values, "value": values[0]}
        for name, values in {"recommender": recommenders, "quota": quotas}.items()
    }
    for name, (part, label) in _SLIDERS.items():
        value = getattr(getattr(settings, part), name, None)
        if isinstance(value, float | int):  # and not a schedule
            slider = {"type": "SliderFloat", "min": 0.0, "max": max(1.0, value), "step": 0.05}
            controls[name] = slider | {"label": label, "value": value}
    return controls


def _changed(
    study: Scenario, arm: str | None, quota: str, values: Mapping[str, float | None]
) -> Scenario:
    changes: dict[str, Any] = {
        f"{_SLIDERS[name][0]}.{name}": value for name, value in values.items() if value is not None
    }
    alone = study.alone(arm)
    if quota != _AS_GIVEN:
        alone, changes["rerank"] = alone.override({"rerank": None}), _QUOTAS[quota]
    return alone.override(changes)
