"""Every feature, at its usual size and at ten times that, through Python and the command."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import Prepare, Work, print_header, print_row, side_by_side
from models import Draws
from models.catalog import ON_PEOPLE
from simulation import Scenario, Simulation, audit, run
from simulation.networks.dpah import DPAH
from simulation.scenario.overrides import expanded, merged
from simulation.scenario.yaml_text import to_yaml
from simulation.study.derived import report_again

USUAL = 2_300
_RUN = Path(__file__).parents[1] / "run.py"
_MR = "network.minority_ratio"
LOOP = {"rerank": "group_quota", "feedback": "position_biased"}
_EIGHT = {"network.groups": dict.fromkeys("abcdefgh", 0.125), "network.minority_ratio": None}
_STEPS: dict[str, dict[str, Any]] = {
    **{k: {"recommenders": k} for k in ON_PEOPLE},
    **{k: {"recommenders": {"kind": k, "epochs": 2}} for k in ("neumf", "ngcf")},
    **{kind: {"rerank": kind} for kind in ("group_quota", "cluster_quota", "fa_ir")},
    "salsa, two_hop": {"recommenders": {"kind": "salsa", "scope": "two_hop"}},
    "direction": {"network.directed": True},
    "eight groups": _EIGHT,
    "eight groups, group_quota": _EIGHT | {"rerank": "group_quota"},
    "feedback": {"feedback": {"kind": "position_biased", "rewire": True}},
}


def settings_of(people: int, settings: dict[str, Any]) -> dict[str, Any]:
    network = {"kind": "bba", "mode": "grow", "minority_ratio": 0.3, "homophily_ratio": 0.8}
    usual = {"steps": 1, "replicates": 1, "recommenders": "adamic_adar"}
    return merged(usual | {"network": network | {"nodes": people}}, expanded(settings))


def command(*words: str) -> Callable[[], Any]:
    return partial(subprocess.run, [sys.executable, _RUN, *words], check=True, capture_output=True)


def step(settings: dict[str, Any], people: int, by_command: bool, device: str = "cpu") -> Any:
    if by_command:
        Path("study.yaml").write_text(to_yaml(settings_of(people, settings)))
        return command("study.yaml", "--device", device)
    return Simulation(Scenario(**settings_of(people, settings)), device=device).step


def auditing(people: int, by_command: bool) -> Any:
    study = Scenario(**settings_of(people, {"save": ["lists", "networks"]}))
    results, tables = run(study, "run", workers=1, progress=False), ("lists", "people", "edges")
    if by_command:
        return command("audit", *(f"--{name}=run/{name}.parquet" for name in tables))
    return partial(audit, *map(results.saved, tables))


def reporting(people: int, by_command: bool) -> Any:
    """Of 9 steps of 3 recommenders, at a sweep point for every 230 people."""
    ratios = np.linspace(0.1, 0.5, max(1, people // 230)).tolist()
    recommenders = ["random", "popularity", "adamic_adar"]
    settings = {"steps": 9, "recommenders": recommenders, "network.mode": "regenerate"}
    study = Scenario(**settings_of(60, {})).override(settings | {"sweep": {_MR: ratios}})
    run(study, "run", progress=False)
    return command("report", "run") if by_command else partial(report_again, "run")


def replaying(people: int, by_command: bool) -> Any:
    """From CSV files with 100 timed links a person, to the first step's measures."""
    rng, ids = np.random.default_rng(0), np.char.add("p", np.arange(people).astype(str))
    source, target = rng.choice(ids, (2, 100 * people))
    days = np.datetime64("2000-01-01") + rng.integers(7300, size=len(source))
    pd.DataFrame({"source": source, "target": target, "time": days}).to_csv(
        "edges.csv", index=False
    )
    groups = rng.choice(["F", "M"], people, p=[0.3, 0.7])
    pd.DataFrame({"id": ids, "group": groups}).to_csv("people.csv", index=False)
    network = {"kind": "replay", "edges": "edges.csv", "people": "people.csv", "every": "year"}
    settings = {"network": network, "recommenders": "random"}
    return step(settings, people, True) if by_command else lambda: step(settings, people, False)()


def growing(people: int, by_command: bool) -> Any:
    """A DPAH network of 10 arcs a person, without lists or measures."""
    return partial(DPAH(nodes=people, density=10 / people, homophily=0.8).start, 1, Draws(0))


def drawing(people: int, by_command: bool) -> Any:
    sim = Simulation(Scenario(**settings_of(people, LOOP)))
    sim.step()
    return lambda: (sim.plot()._repr_png_(), sim.recommendations(0), sim._repr_html_())  # type: ignore[attr-defined]


def sweeping(arms: int) -> Any:
    """Two steps of `neumf` in three replicates: a control, and any arms with a quota."""
    quotas = {
        str(n): {"rerank": {"kind": "group_quota", "target": n / 10}} for n in range(2, arms + 1)
    }
    settings = {
        "steps": 2,
        "replicates": 3,
        "recommenders": "neumf",
        "arms": {"control": {}, **quotas},
    }
    return partial(run, Scenario(**settings_of(USUAL, settings)), False, workers=2, progress=False)


def untrained_step(cold_users: int, people: int, by_command: bool) -> Any:
    """The second step of `gcn`, which is not trained again."""
    settings: dict[str, Any] = {
        "steps": 2,
        "retrain_every": 2,
        "network.nodes": [people, people + cold_users],
    }
    settings["recommenders"] = {"kind": "gcn", "epochs": 2}
    (sim := Simulation(Scenario(**settings_of(people, settings)), device="cpu")).step()
    return sim.step


def prepared(make: Callable[..., Any], people: int, by_command: bool, repeat: int | None) -> Work:
    if repeat is None and by_command:  # the same work through Python has filled every cache
        return lambda: None, lambda result: {}
    return make(300 if repeat is None else people, by_command), lambda result: {}


def shared(arms: int, repeat: int | None) -> Work:
    return (lambda: None) if repeat is None else sweeping(arms), lambda result: {}


def whole(word: str, repeat: int | None) -> Work:
    return (lambda: None) if repeat is None else command(word), lambda result: {}


def overhead(repeat: int | None) -> Work:
    """The share of a step of gcn that re-ranking, feedback and the measures take."""
    sim = Simulation(Scenario(**settings_of(USUAL, {"recommenders": "gcn", **LOOP})), device="cpu")

    def seconds(work: Callable[[], Any]) -> float:
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    def share() -> float:
        whole, reranked = seconds(sim.step), seconds(lambda: sim._recommend(0))
        sim._reranker = None
        rest = seconds(lambda: sim._measure(0, sim._respond(0)))
        return (rest + reranked - seconds(lambda: sim._recommend(0))) / whole

    return share, lambda result: {"share": result}


def in_turn(name: str, *sides: Prepare) -> None:
    timings = (side_by_side([side], repeats=1)[0] for side in sides)
    print_row(name, *(f"{each.seconds:.2f} ({each.gigabytes:.1f})" for each in timings))


def main() -> None:
    sizes = USUAL, 10 * USUAL
    print_header("Seconds (GB)", *(f"{by}, {n:,}" for by in ("Python", "Command") for n in sizes))
    makers = {name: partial(step, settings) for name, settings in _STEPS.items()}
    others = {"replay": replaying, "audit": auditing, "report": reporting}
    for name, make in (makers | others).items():
        in_turn(name, *(partial(prepared, make, n, by) for by in (False, True) for n in sizes))
    in_turn("notebook", *(partial(prepared, drawing, n, False) for n in sizes))
    in_turn("dpah, 10^5 and 10^6", *(partial(prepared, growing, n, False) for n in (10**5, 10**6)))
    cold = (partial(untrained_step, count) for count in (0, 1))
    in_turn("cold users, 0 and 1", *(partial(prepared, each, 40_000, False) for each in cold))
    in_turn("shared trainings, 1 arm and 6", *(partial(shared, arms) for arms in (1, 6)))
    in_turn("hr_increase, --help", *(partial(whole, word) for word in ("hr_increase", "--help")))
    print(f"\n{overhead.__doc__} {side_by_side([overhead], 9)[0].result['share']:.2f}")
