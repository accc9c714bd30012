"""The measures of the real networks that simulated ones draw their people from."""

import math
from typing import Any

import numpy as np

from metrics.network import network_measures
from simulation.networks.bba import BBA
from simulation.networks.replay import Replay
from simulation.scenario.scenario import Scenario

_SHOWN = ("nodes", "deg", "mr", "hr", "assortativity", "deg_mr", "cc", "degree_gini")


def node_pools(scenario: Scenario) -> list[dict[str, Any]]:
    """For the manifest: of each arm and sweep point that has a pool, at its last step."""
    found, known = [], dict[Any, Any]()
    for arm in scenario.variants.values():
        if isinstance(arm.network, BBA) and (pool := arm.network.node_pool):
            step = arm.steps - 1
            if (key := (repr(arm.description()["network"]["node_pool"]), step)) not in known:
                known[key] = _measured(pool, step)
            found.append({"arm": arm.name, "point": dict(arm.point), "step": step} | known[key])
    return found


def _measured(pool: Replay, step: int) -> dict[str, Any]:
    taken = pool.snapshot(step, np.random.default_rng(0))
    values = network_measures(taken.graph(pool.is_directed))
    shown = {name: None if math.isnan(values[name]) else values[name] for name in _SHOWN}
    return {"time": taken.time or "", "measures": shown}
