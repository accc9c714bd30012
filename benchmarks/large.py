"""One step of large runs, and whether the memory estimate is near their measured peaks."""

from functools import partial
from typing import Any

from benchmarks.features import LOOP, prepared, settings_of, step
from benchmarks.timing import print_header, print_row, side_by_side
from simulation import Scenario
from simulation.study.executors.resources import bytes_for

_NEAR = 0.75, 1.25
"""Estimate over peak. Above this, a run that fits could be refused."""
_RUNS: dict[str, tuple[int, dict[str, Any]]] = {
    "`ppr`": (10_000, {"recommenders": "ppr"}),
    "`gcn`, quota, feedback": (100_000, {"recommenders": "gcn", **LOOP}),
    "`bpr`": (100_000, {"recommenders": "bpr"}),
    **{
        f"`{kind}`, `epochs: {epochs}`, `two_hop`": (
            people,
            {"recommenders": {"kind": kind, "epochs": epochs}, "candidates": "two_hop"},
        )
        for kind, epochs, people in [
            ("ngcf", 1, 40_000),
            ("neumf", 1, 100_000),
            ("gat", 1, 200_000),
            ("lightgcn", 10, 10**6),
        ]
    },
    "`popularity`, `cluster_quota`": (
        10**6,
        {"recommenders": "popularity", "rerank": "cluster_quota"},
    ),
    "`adamic_adar`, `two_hop`, feedback": (
        10**6,
        {"candidates": "two_hop", "feedback": "position_biased"},
    ),
}


def main() -> None:
    print_header("One step of", "People", "Seconds", "Peak, GB", "Estimate, GB")
    far = []
    for name, (people, settings) in _RUNS.items():
        (timing,) = side_by_side([partial(prepared, partial(step, settings), people, False)], 1)
        scenario = Scenario(**settings_of(people, settings))
        estimate = bytes_for(scenario, scenario.runs()[0]) / 1e9
        sizes = (f"{each:.1f}" for each in (timing.seconds, timing.gigabytes, estimate))
        print_row(name, f"{people:,}", *sizes)
        if not _NEAR[0] <= estimate / timing.gigabytes <= _NEAR[1]:
            far.append(name)
    if far:
        raise SystemExit(f"The memory estimate is far from the peak for {'; '.join(far)}")
