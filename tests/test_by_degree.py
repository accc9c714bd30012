from itertools import permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import finished, graph_of, scenario

from metrics.by_degree import expected_by_degree, shuffle_test
from metrics.measure import Observation
from simulation import audit, load_results


def observed(graph, lists):
    return Observation(graph, np.array(lists), np.arange(len(lists)), graph.adjacency)


@pytest.mark.parametrize("seed", range(6))
def test_the_expectation_and_the_p_value_are_those_of_every_shuffle(seed):
    rng = np.random.default_rng(seed)
    network = nx.gnm_random_graph(9, 10, seed=seed, directed=bool(seed % 2))
    graph = graph_of(network, np.arange(9) < 4)
    lists = [[*rng.permutation(9)[:n], *[-1] * (3 - n)] for n in rng.integers(0, 4, 9)]
    degree = np.array([d for _, d in (network.in_degree if seed % 2 else network.degree)])
    classes = [np.flatnonzero(degree == each) for each in set(degree)]

    def mv(minority):
        return np.mean(
            [np.mean([minority[i] for i in row if i >= 0]) for row in lists if row[0] >= 0]
        )

    shuffled = []
    for labels in product(*(set(permutations(graph.minority[own])) for own in classes)):
        minority = np.empty(9, bool)
        minority[np.concatenate(classes)] = np.concatenate(labels)
        shuffled.append(mv(minority))
    mean, seen = np.mean(shuffled), observed(graph, lists)
    exact = np.mean(np.abs(shuffled - mean) >= abs(mv(graph.minority) - mean) - 1e-9)
    assert expected_by_degree(seen)["mv_degree"] == pytest.approx(mean)
    assert shuffle_test(seen)["mv_degree_p"] == pytest.approx(exact, rel=0.4)


def test_with_nothing_beyond_degree_one_test_in_twenty_finds_something():
    rng, network = np.random.default_rng(0), nx.barabasi_albert_graph(150, 2, seed=0)
    degree = np.array([d for _, d in network.degree])
    lists = rng.choice(150, (150, 5), p=degree / degree.sum())
    graphs = (graph_of(network, rng.random(150) < 1 / degree) for _ in range(600))
    found = np.mean([shuffle_test(observed(each, lists))["mv_degree_p"] <= 0.05 for each in graphs])
    assert 0.025 < found < 0.075


@pytest.mark.parametrize(
    ("dataset", "last", "expected"),
    [("norwegian", 62, (0.222, 0.238, 0.224)), ("nber", "2015", (0.236, 0.212, 0.212))],
)
def test_the_reference_trials(real_data, dataset, last, expected):
    real_data(dataset)
    network = {"kind": "replay", "dataset": dataset, "first": last, "features": "none"}
    (row,) = finished(network=network, steps=None, k=20).rows
    assert [row[name] for name in ("mr", "mv", "mv_degree")] == pytest.approx(expected, abs=0.002)
    assert (row["mv_degree_p"] < 0.05) == (dataset == "norwegian")


@pytest.mark.report
@pytest.mark.parametrize("bias", [1, 0.4])
def test_an_audit_tells_degree_from_the_rest(quickly, bias):
    rng, network = np.random.default_rng(1), nx.barabasi_albert_graph(600, 3, seed=1)
    degree = np.array([d for _, d in network.degree])
    is_minority = rng.random(600) < np.where(degree > 4, 0.1, 0.45)
    weights = degree * np.where(is_minority, bias, 1)
    items = [rng.choice(600, 10, replace=False, p=weights / weights.sum()) for _ in range(600)]
    lists = pd.DataFrame({"user": np.repeat(range(600), 10), "item": np.concatenate(items)})
    people = pd.DataFrame({"id": range(600), "group": np.where(is_minority, "F", "M")})
    edges = nx.to_pandas_edgelist(network)
    audit(lists.assign(rank=np.tile(range(10), 600)), people, edges, k=10, out="out")
    results = load_results("out")
    row, told = results.metrics.iloc[0], " ".join(results.verdict.answer)
    assert row["mv_degree"] < row["mr"] - 0.05
    assert f"degree for \N{MINUS SIGN}{100 * (row['mr'] - row['mv_degree']):.1f} points" in told
    assert ("is beyond chance" in told) == (bias < 1)
    assert "Why the gap?" in (results.folder / "report.html").read_text()


def test_only_real_networks_are_tested_and_only_with_edges():
    assert "mv_degree" in scenario().schema.names and "mv_degree_p" not in scenario().schema.names
    lists = pd.DataFrame({"user": [1, 2], "item": [2, 3], "rank": 1})
    assert "mv_degree" not in audit(lists, pd.DataFrame({"id": [1, 2, 3], "group": list("FMM")}))
