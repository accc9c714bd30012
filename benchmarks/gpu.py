"""Beside the peers on the same card; whole studies on either device; and a million people."""

from functools import partial
from typing import Any

import torch

from benchmarks.against_peers import compare_learned
from benchmarks.features import prepared, settings_of, step
from benchmarks.inputs import SIZES
from benchmarks.timing import Work, print_header, print_row, side_by_side
from simulation import Scenario, Simulation
from simulation.scenario.memory import bytes_on_gpu


def compare_with_peers() -> None:
    print(torch.cuda.get_device_name())
    for size in SIZES:
        compare_learned(size, "cuda")


def compare_devices() -> None:
    """Whole commands, which show from what size a card repays starting it."""
    print_header("One step of", "People", "CPU, s", "GPU, s")
    for kind, people in [("gcn", 2_300), ("gcn", 23_000), ("neumf", 300), ("neumf", 2_300)]:
        makers = [partial(step, {"recommenders": kind}, device=each) for each in ("cpu", "cuda")]
        timings = side_by_side([partial(prepared, make, people, True) for make in makers])
        print_row(f"`{kind}`", f"{people:,}", *(f"{each.seconds:.1f}" for each in timings))


def _on_the_card(settings: dict[str, Any], people: int, repeat: int | None) -> Work:
    work, _ = prepared(partial(step, settings, device="cuda"), people, False, repeat)
    sim = Simulation(Scenario(**settings_of(people, settings)), device="cuda")
    estimate = bytes_on_gpu(sim.settings, sim.recommender) / 1e9
    return work, lambda _: {"peak": torch.cuda.max_memory_reserved() / 1e9, "estimate": estimate}


def large() -> None:
    print_header("One step of", "People", "Seconds", "GB", "GB on the card")
    for kind, people in {"gcn": 10**5, "bpr": 10**5, "lightgcn": 10**6}.items():
        side = partial(_on_the_card, {"recommenders": kind}, people)
        print_row(f"`{kind}`", f"{people:,}", *side_by_side([side], 1))
