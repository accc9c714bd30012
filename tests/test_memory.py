from pathlib import Path

import pytest
from helpers import bba, scenario

from simulation import InputError, Simulation
from simulation.cli import main
from simulation.scenario import memory

HUGE = (
    "{steps: 1, network: {kind: bba, nodes: 5000000}, recommenders: {kind: ngcf, dimensions: 4096}}"
)


@pytest.fixture
def free(monkeypatch):
    return lambda gigabytes: monkeypatch.setattr(
        memory, "free_memory", lambda swap: gigabytes * 1e9
    )


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_run_that_cannot_fit_is_refused_with_the_estimate(options, capsys):
    Path("huge.yaml").write_text(HUGE)
    assert main(["huge.yaml", "--device", "cpu", *options]) == 2
    error = capsys.readouterr().err
    assert "ngcf on 5,000,000 people" in error and "GB of memory" in error
    assert not Path("results").exists()


def test_a_run_is_refused_only_if_four_fifths_of_its_estimate_do_not_fit(free):
    """`make bench PARTS=large` holds the estimate to measured peaks."""
    study = scenario(network=bba(nodes=10**5), recommenders="gcn")
    estimate = memory.bytes_to_step(*study.parts_of(study.runs()[0])) / 1e9
    free(0.81 * estimate)
    Simulation(study, device="cpu")
    free(0.79 * estimate)
    with pytest.raises(InputError, match=f"would need about {estimate:.1f} GB"):
        Simulation(study, device="cpu")


def test_a_batch_of_all_links_counts(free):
    free(12)
    study = scenario(network=bba(nodes=10**6))
    Simulation(study, "neumf", device="cpu")
    with pytest.raises(InputError, match=r"would need about [67]\d"):
        Simulation(study, {"kind": "neumf", "batch_size": None}, device="cpu")


def test_finished_results_still_open_and_overwrite_removes_nothing(run, free):
    first = run(scenario(), "out")
    free(0)
    assert run(scenario(), "out").metrics.equals(first.metrics)
    with pytest.raises(InputError, match="would need about"):
        run(scenario(), "out", overwrite=True)
    assert Path("out/metrics.csv").exists()
