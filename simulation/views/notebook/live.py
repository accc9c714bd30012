"""A scenario's arms side by side, with controls."""

from os import PathLike
from typing import Any

from simulation.errors import InputError
from simulation.scenario.scenario import Scenario
from simulation.views.notebook.live_controls import Controls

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
    "feedback": {"kind": "position_biased", "cross_group_rate": 0.5},
}


def live_view(
    scenario: Scenario | str | PathLike[str] | None = None, arm: str | None = None
) -> Any:
    """A page for a notebook's cell or for `solara run`; by default, of a small growing network."""
    try:
        from simulation.views.notebook.live_page import page
    except ImportError as error:
        raise InputError(f"the live view needs the `notebook` extra: {error}") from None
    if scenario is None:
        return page(Controls(Scenario(**_DEMONSTRATION), arm, quota="proportional"))
    return page(
        Controls(scenario if isinstance(scenario, Scenario) else Scenario.load(scenario), arm)
    )
