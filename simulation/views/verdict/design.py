"""What each arm and sweep point was set to do, from the stored settings alone."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from simulation.scenario.overrides import expanded, merged
from simulation.study.results import Results

_COMPONENTS = ("network", "rerank", "feedback")


class Setting(NamedTuple):
    """One arm at one sweep point. A component that it lacks is empty."""

    arm: str
    point: dict[str, Any]
    network: Mapping[str, Any]
    rerank: Mapping[str, Any]
    feedback: Mapping[str, Any]
    agent: str | None


def settings_of(results: Results) -> list[Setting]:
    stored, labels = results.settings(), results.manifest.get("sweep", {})
    base, found = _of_interest(stored), []
    # A component, and its kind, come before its parts.
    swept = sorted(labels, key=lambda key: (key.count("."), not key.endswith(".kind")))
    rows = results.whole[["arm", *swept]].drop_duplicates().to_numpy(object)
    for arm, *values in rows:
        point = {key: value for key, value in zip(swept, values, strict=True) if pd.notna(value)}
        own = base
        for key, label in point.items():
            value = stored["sweep"][key][labels[key].index(label)]
            own = merged(own, _of_interest(expanded({key: value})))
        own = merged(own, _of_interest(expanded(stored.get("arms", {}).get(arm) or {})))
        network, rerank, feedback = (_as_mapping(own.get(key)) for key in _COMPONENTS)
        found.append(Setting(arm, point, network, rerank, feedback, own.get("agent")))
    return found


def _of_interest(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: settings[key] for key in (*_COMPONENTS, "agent") if key in settings}


def _as_mapping(component: Any) -> Mapping[str, Any]:
    return component if isinstance(component, Mapping) else {"kind": component} if component else {}
