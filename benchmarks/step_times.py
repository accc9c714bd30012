"""Seconds and peak memory for one simulation step. Usage: step_times.py [CASE]..."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from models.catalog import RECOMMENDERS
from simulation import Scenario, Simulation

LOOP = {"rerank": "group_quota", "feedback": "position_biased"}
CASES: dict[str, tuple[int, dict[str, Any]]] = {
    **{
        kind: (2_300, {"recommenders": kind})
        for kind, path in RECOMMENDERS.items()
        if ".predictors." not in path
    },
    "gcn_loop": (2_300, {"recommenders": "gcn", **LOOP}),
    "adamic_adar_loop_26k": (26_000, {"recommenders": "adamic_adar", **LOOP}),
    "gcn_loop_26k": (26_000, {"recommenders": "gcn", **LOOP}),
    "gcn_loop_100k": (100_000, {"recommenders": "gcn", **LOOP}),
    "two_hop_1m": (
        1_000_000,
        {"recommenders": "adamic_adar", "candidates": "two_hop", "feedback": "position_biased"},
    ),
}


def time_step(people: int, settings: dict[str, Any]) -> float:
    network = {
        "kind": "bba",
        "mode": "grow",
        "nodes": people,
        "minority_ratio": 0.3,
        "homophily_ratio": 0.8,
    }
    simulation = Simulation(Scenario(steps=1, network=network, **settings), device="cpu")
    began = time.perf_counter()
    simulation.step()
    return time.perf_counter() - began


def measure(case: str) -> str:
    people, settings = CASES[case]
    time_step(100, settings)  # imports and compiles
    seconds = time_step(people, settings)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )
    return f"{case:<22}{people:>10,} people{seconds:>9.2f} s{peak:>7.1f} GB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # a fresh peak for each case
        for line in pool.map(measure, sys.argv[1:] or CASES):
            print(line, flush=True)
