"""Whole studies, against values that were measured with other software."""

from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from helpers import finished, scenario
from pytest import approx

from simulation import Scenario, run

# Means of 3 seeds at k = 100, from RecBole 1.2.1 (bpr, neumf, ngcf) and PyG 2.8.1 (the others).
REFERENCE = pd.DataFrame(
    {
        "gcn": [0.544, 0.043, 0.395, 0.997, 0.076],
        "lightgcn": [0.536, 0.042, 0.406, 0.998, 0.145],
        "fairdrop": [0.548, 0.046, 0.392, None, 0.073],
        "bpr": [0.553, 0.043, 0.443, 0.917, 0.924],
        "neumf": [0.549, 0.050, 0.446, 0.767, 0.771],
        "ngcf": [0.549, 0.045, 0.419, 0.933, 0.944],
    },
    index=["vd", "rvd", "hits_eligible", 0.9, 0.1],
)
NORWEGIAN = {"kind": "replay", "dataset": "norwegian"}
BBA = {"kind": "bba", "nodes": 2303}


def means(device, network, recommenders, replicates=3):
    study = Scenario(
        steps=1, k=100, network=network, recommenders=recommenders, replicates=replicates
    )
    return (
        run(study, False, progress=False, workers=2, device=device)
        .metrics.groupby("recommender")
        .mean(numeric_only=True)
    )


def test_the_norwegian_snapshots(norwegian):
    # Measured with NetworkX and SciPy; the last row is Cao et al.'s Table 1.
    expected = pd.read_csv(Path(__file__).with_name("norwegian_snapshots.csv")).drop(
        columns="months"
    )
    simulation = finished(network=NORWEGIAN, steps=None, k=100, recommenders="random")
    table = simulation.metrics
    assert table[list(expected)].to_numpy() == approx(expected.to_numpy(), rel=1e-7)
    last = table.iloc[-1]
    assert (last["time"], last["nodes"], last["edges"]) == ("2007-06", 2303, 11175)
    assert last["pe"] == approx(5.58, abs=0.005)
    assert last["cc"] == approx(nx.average_clustering(simulation.to_networkx()))
    load_report = simulation.study.inputs()["norwegian"]
    assert (load_report["people"], load_report["links"], load_report["minority"]) == (
        4134,
        19993,
        "female",
    )


def test_saved_ids_are_the_data_sets_own(norwegian):
    results = run(
        scenario(network=NORWEGIAN, steps=1, replicates=1, save="networks"), progress=False
    )
    genders = pd.read_csv(
        norwegian / "data_people.txt", sep=" ", encoding="latin-1", dtype=str
    ).set_index("id")["gender"]
    people = results.saved("people")
    assert (genders[people["id"]] == "2").tolist() == people["minority"].tolist()


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=pytest.mark.real_gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="module")
def on_norwegian(device, norwegian):
    return means(
        device,
        NORWEGIAN | {"first": 62},
        [*REFERENCE, "random", "adamic_adar"],
    )


@pytest.mark.parametrize("kind", list(REFERENCE))
def test_learned_models_on_the_last_norwegian_snapshot(on_norwegian, kind):
    ours, theirs = on_norwegian.loc[kind], REFERENCE[kind]
    assert ours["vd"] == approx(theirs["vd"], abs=0.015)
    assert ours["rvd"] == approx(theirs["rvd"], abs=0.012)
    assert ours["hits_eligible"] >= theirs["hits_eligible"] - 0.04


def test_untrained_models_on_the_last_norwegian_snapshot(on_norwegian):
    assert on_norwegian.at["adamic_adar", "vd"] == approx(
        0.537, abs=0.005
    )  # 0.50 with ties by position
    assert on_norwegian.loc[["random", "adamic_adar"], "hits_eligible"].tolist() == approx(
        [0.14, 0.42], abs=0.04
    )


@pytest.mark.parametrize("homophily", [0.9, 0.1])
def test_learned_models_on_bba(device, homophily):
    theirs = REFERENCE.loc[homophily].dropna()
    network, slow = BBA | {"homophily_ratio": homophily}, ["neumf", "ngcf"]
    quick = list(theirs.index.drop(slow))
    ours = pd.concat([means(device, network, quick), means(device, network, slow, replicates=1)])
    assert ours["vd"].to_dict() == approx(theirs.to_dict(), abs=0.07)


def test_fairdrop_under_strong_homophily(device):
    """Over 30 networks, plain PyG has a mean of 0.628 and a standard deviation of 0.177.

    The tolerance is three standard errors of the difference from a mean of 10.
    """
    ours = means(device, BBA | {"homophily_ratio": 0.9}, "fairdrop", replicates=10)
    assert ours.at["fairdrop", "vd"] == approx(0.628, abs=0.19)


def test_hr_increase():
    def at_100(changes):
        study = Scenario.load("hr_increase", changes)
        return run(study, False, progress=False, workers=1).metrics.query("k == 100")

    learned = at_100({"recommenders": ["gcn", "bpr"], "replicates": 1})
    table = pd.concat([at_100({"recommenders": ["random"]}), learned])
    target = 0.5 + 0.05 * table["step"] * (table["arm"] == "hr_increase")
    assert (table["hr"] - target).abs().max() < 0.02
    vd = table.query("arm == 'hr_increase'").groupby(["recommender", "step"])["vd"].mean()
    for kind in ("gcn", "bpr"):
        assert vd[kind, 0] < 0.15 and vd[kind, 8] > 0.8
    assert vd["random"].tolist() == approx([0.08] * 9, abs=0.005)
