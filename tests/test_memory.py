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


@pytest.mark.parametrize(
    ("people", "recommender", "measured"), [(10**6, "adamic_adar", 2.9), (10**5, "gcn", 0.7)]
)
def test_the_line_is_drawn_near_what_was_measured(people, recommender, measured, free):
    """In GB, without the libraries."""
    study = scenario(network=bba(nodes=people), recommenders=recommender)
    free(measured)
    Simulation(study, device="cpu")
    free(measured / 2)
    with pytest.raises(InputError, match="would need about"):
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
