"""What a second worker gains, and what running a sweep costs beyond its runs."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from simulation import Scenario, Simulation
from simulation.scenario.yaml_text import to_yaml

SMALL_RUNS = {
    "steps": 1,
    "replicates": 10,
    "k": 20,
    "network": {"kind": "bba", "nodes": 100},
    "recommenders": "adamic_adar",
    "sweep": {
        "network.minority_ratio": [step / 20 for step in range(1, 11)],
        "network.homophily_ratio": [step / 10 for step in range(1, 11)],
    },
}


def command(scenario: str, workers: int, replicates: int) -> tuple[float, dict[int, float]]:
    """Its seconds, and the MB of all its processes when each tenth of 1,000 runs was done."""
    memory: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as out:
        words = [Path(__file__).parents[1] / "run.py", scenario, "--out", out, "--workers", workers]
        words += ["--set", f"replicates={replicates}"]
        began, quiet = time.perf_counter(), subprocess.DEVNULL
        process = psutil.Popen([sys.executable, *map(str, words)], stdout=quiet, stderr=quiet)
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                done = len(list(Path(out).glob(".*/runs/*"))) // 100 * 100
                if done not in memory:
                    family = [process, *process.children(recursive=True)]
                    memory[done] = sum(each.memory_info().rss for each in family) / 1e6
            time.sleep(0.2)
        assert process.returncode == 0
        return time.perf_counter() - began, memory


def bare_seconds(scenario: Scenario) -> float:
    """Of the runs alone, in a plain loop."""
    Simulation(scenario).run_model()
    began = time.perf_counter()
    for key in scenario.runs():
        Simulation(scenario, replicate=key.replicate, point=dict(key.point)).run_model()
    return time.perf_counter() - began


def main() -> None:
    for replicates in (3, 10):
        one, two = (command("sweep_mr_hr", workers, replicates)[0] for workers in (1, 2))
        print(
            f"sweep_mr_hr, {replicates} replicates: {one:.1f} s with one worker, "
            f"{two:.1f} s with two: {one / two:.2f} times"
        )
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "small.yaml")).write_text(to_yaml(SMALL_RUNS))
        bare = bare_seconds(Scenario.load(file))
        print(f"1,000 small runs in a plain loop: {bare:.1f} s")
        for workers in (1, 2):
            seconds, memory = command(str(file), workers, 10)
            print(
                f"  --workers {workers}: {seconds:.1f} s, or {seconds * workers - bare:.1f} ms of "
                f"overhead a run and worker; {memory[100]:.0f} MB after 100 runs, "
                f"{memory[900]:.0f} after 900"
            )
