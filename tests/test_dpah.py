"""DPAH against its authors' values, and its rules."""

import numpy as np
import pandas as pd
import pytest
from helpers import dpah, finished, scenario

from metrics import Observation, network_measures
from metrics.network import by_pagerank
from models import Draws, Graph
from simulation import InputError
from simulation.networks.dpah import DPAH

# From gesiscss/Homophilic_Directed_ScaleFree_Networks: 20 networks of 500 people, at density 0.02
# and minority 0.3. By homophily of majority and minority, each mean with its standard deviation.
MEASURES = ("hr", "followed", "degree_gini", "pagerank_top")
AUTHORS = {
    (0.5, 0.5): [(0.585, 0.019), (0.290, 0.035), (0.655, 0.013), (0.288, 0.061)],
    (0.8, 0.8): [(0.805, 0.010), (0.211, 0.021), (0.651, 0.013), (0.108, 0.036)],
    (0.2, 0.2): [(0.218, 0.011), (0.608, 0.031), (0.699, 0.015), (0.575, 0.047)],
    (0.8, 0.2): [(0.693, 0.020), (0.026, 0.003), (0.738, 0.011), (0.004, 0.008)],
}


def grown(seed, **settings):
    model = DPAH(**settings)
    model.start(1, Draws(seed))
    return model.snapshot(0, None)


def measured(snapshot):
    graph = Graph.from_links(snapshot.links, snapshot.groups, directed=True)
    values = network_measures(graph) | by_pagerank(Observation(graph, None, None, None))
    return values | {"followed": values["deg_mr"] * values["mr"]}


@pytest.mark.parametrize(("majority", "minority"), AUTHORS)
def test_it_gives_the_values_of_its_authors_code(majority, minority):
    settings = {"nodes": 500, "density": 0.02, "minority_ratio": 0.3}
    settings["homophily"] = {"minority": minority, "majority": majority}
    found = pd.DataFrame(measured(grown(seed, **settings)) for seed in range(40))
    assert set(found["edges"]) == {4990} and set(found["mr"]) == {0.3}
    for name, (mean, deviation) in zip(MEASURES, AUTHORS[majority, minority], strict=True):
        error = deviation * np.sqrt(1 / 20 + 1 / len(found))
        assert found[name].mean() == pytest.approx(mean, abs=3 * error), name


def test_from_an_arc_for_every_hundred_people_only_those_who_follow_are_followed():
    links = grown(0, nodes=2000, density=0.001).links.tolist()
    followed_early = [t not in {s for s, _ in links[:at]} for at, (_, t) in enumerate(links[:400])]
    assert sum(followed_early[:20]) > 15 and not any(followed_early[20:])


def test_extreme_homophily_and_density():
    assert measured(grown(0, nodes=200, density=0.05, homophily=1))["hr"] == 1
    assert measured(grown(0, nodes=200, density=0.05, homophily=0))["hr"] == 0
    assert measured(grown(0, nodes=20, density=0.99))["edges"] == 376


def test_it_lasts_and_can_be_folded():
    assert finished(network=dpah()).metrics["cc"].nunique() == 1
    directed, folded = (finished(network=dpah(directed=d), steps=1).graph for d in (True, False))
    assert not (directed.adjacency.maximum(directed.incoming) != folded.adjacency).nnz


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"density": 0.9, "homophily": 0}, "network.density: can be at most 0.42"),
        ({"density": 1e-9}, "network.density: would make 0 arcs"),
        ({"nodes": 10**6, "density": 0.5}, "network.density: would make 499,999,500,000 arcs"),
        ({"homophily": {"minority": 0.5}}, "network.homophily: the group 'majority' needs a value"),
        ({"homophily": {"women": 0.5}}, "network.homophily: there is no group 'women'"),
        ({"activity_exponent": 1}, "network.activity_exponent"),
    ],
)
def test_impossible_settings_are_refused_before_any_run(settings, problem):
    with pytest.raises(InputError, match=problem):
        scenario(network=dpah(**settings))
