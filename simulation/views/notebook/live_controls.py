"""What the live view can set, and the runs that it makes of that."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from models.catalog import ON_PEOPLE, PREDICTORS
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
_MOST_ARMS = 6


class Slider(NamedTuple):
    label: str
    value: float


class Controls:
    """The arms that are shown, what can be changed of them, and the values that they start with.

    The baseline comes first, and the quota is that of the others. A lone arm is shown beside
    itself without its quota.
    """

    def __init__(self, study: Scenario, arm: str | None, quota: str | None = None) -> None:
        """`quota` is the one to start with, in place of the scenario's."""
        self.study, self._quota = study, quota
        others = [study.arm(arm).name] if arm else list(study.arms)
        self.arms = list(dict.fromkeys([study.baseline, *others]))[:_MOST_ARMS]
        shown, on_people = [study.arm(name) for name in self.arms], study.domain == "people"
        built_in = ON_PEOPLE if on_people else PREDICTORS
        quotas = (name for name in _QUOTAS if on_people or name in ("none", "popularity clusters"))
        has_own = any(each.rerank for each in shown)
        self.choices = {
            "recommender": list(dict.fromkeys([*shown[-1].recommenders, *built_in])),
            "quota": [*[_AS_GIVEN] * has_own, *quotas],
        }
        self.sliders = {}
        for name, (part, label) in _SLIDERS.items():
            parts = filter(None, (getattr(each, part) for each in shown))
            first, *rest = [getattr(each, name, None) for each in parts] or [None]
            # Not a schedule; and not what tells the arms apart, which one slider would undo.
            if isinstance(first, float | int) and all(value == first for value in rest):
                self.sliders[name] = Slider(label, first)

    def first_values(self) -> dict[str, Any]:
        chosen = {name: choices[0] for name, choices in self.choices.items()}
        chosen["quota"] = self._quota or chosen["quota"]
        return chosen | {name: slider.value for name, slider in self.sliders.items()}

    def caption(self, values: Mapping[str, Any]) -> str:
        told = (f"{each.label.lower()} {values[name]:.2f}" for name, each in self.sliders.items())
        return f"Running {values['recommender']} with quota {', '.join([values['quota'], *told])}"

    def scenarios(self, values: Mapping[str, Any]) -> dict[str, Scenario]:
        """One of a single arm for each side of the view, by its heading."""
        (baseline, *others), quota = self.arms, values["quota"]
        sides = {baseline: (baseline, _AS_GIVEN)} | {arm: (arm, quota) for arm in others}
        if not others:
            with_it = {"with the quota": (baseline, quota)} if quota != "none" else {}
            sides = {"without a quota": (baseline, "none"), **with_it}
        return {name: self._changed(arm, own, values) for name, (arm, own) in sides.items()}

    def _changed(self, arm: str, quota: str, values: Mapping[str, Any]) -> Scenario:
        alone, settings = self.study.alone(arm), self.study.arm(arm)
        parts = {name: _SLIDERS[name][0] for name in self.sliders}
        changes = {f"{p}.{name}": values[name] for name, p in parts.items() if getattr(settings, p)}
        if quota != _AS_GIVEN:
            alone, changes["rerank"] = alone.override({"rerank": None}), _QUOTAS[quota]
        return alone.override(changes)
