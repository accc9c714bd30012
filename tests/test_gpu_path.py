"""Whole runs with `device="cuda"`: on a card if there is one, and else on the stand-in."""

import numpy as np
import pytest
import torch
from helpers import LEARNED, bba, dpah, on_ratings, papers, scenario

from simulation import Simulation

pytestmark = pytest.mark.gpu

CASES = {
    "cold users and a quota": {
        "network": bba(nodes=[60, 70, 80]),
        "retrain_every": 2,
        "warm_start": True,
        "rerank": "group_quota",
    },
    "two hops, directed": {"network": dpah(nodes=60), "candidates": "two_hop", "feedback": "top"},
    "features, and people who leave": {
        "network": {"kind": "replay", "every": "year", "window": 1, **papers(per_year=(20,) * 4)},
        "retrain_every": 2,
    },
}


def assert_lists_follow_the_scores(sim):
    scores = sim.recommender.score(np.arange(sim.graph.size))
    assert (sim.lists.plain[:, 0] >= 0).any()
    listed = np.take_along_axis(scores, sim.lists.plain, axis=1)
    assert not (np.diff(listed) > 1e-5)[sim.lists.plain[:, 1:] >= 0].any()


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("kind", LEARNED)
def test_a_run_trains_and_scores_on_the_device(kind, case):
    sim = Simulation(scenario(**CASES[case]), {"kind": kind, "epochs": 2}, device="cuda")
    sim.run_model()
    assert sim.recommender.scores_for_selection().block(np.arange(2)).is_cuda
    assert_lists_follow_the_scores(sim)


@pytest.mark.parametrize("kind", ["bpr", "ngcf"])
def test_a_study_of_ratings(kind, run):
    study = on_ratings(recommenders={"kind": kind, "epochs": 2}, replicates=1)
    results = run(study, False, device="cuda")
    assert results.manifest["device"] == "cuda" and not results.failed


def test_mistakes_that_only_a_second_device_shows_are_refused():
    here, there = torch.ones(3), torch.ones(3, device="cuda")
    mistakes = [
        lambda: here + there,
        lambda: torch.cat([there[:1] * 2, here]),
        lambda: here[there.long()],
        lambda: there.numpy(),
        lambda: np.asarray(there),
        lambda: torch.rand(2, device="cuda", generator=torch.Generator()),
    ]
    for mistake in mistakes:
        with pytest.raises((RuntimeError, TypeError)):
            mistake()
    assert (there[here.long()] + here.sum()).cpu().numpy().tolist() == [4, 4, 4]
