import math
import warnings

import networkx as nx
import numpy as np
import powerlaw
import pytest
from helpers import graph_of, graphs, networkx_of
from hypothesis import given
from pytest import approx
from scipy import optimize, special, stats

from metrics import network_measures
from metrics.power_law import power_law_exponent
from models import Graph


def measured(graph):
    return network_measures(graph)


def test_a_case_worked_on_paper():
    # A triangle 0-1-2 with a tail 2-3-4; 2 and 3 are the minority. Degrees: 2, 2, 3, 2, 1.
    result = measured(Graph.from_links([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)], [0, 0, 1, 1, 0]))
    del result["pe"], result["pe_mr"]
    assert math.isnan(result.pop("reciprocity"))
    assert result == approx(
        {
            "nodes": 5,
            "edges": 5,
            "group_count": 2,
            "mr": 2 / 5,
            "hr": 2 / 5,
            "hr_random": 13 / 25,
            "assortativity": (2 / 5 - 1 / 2) / (1 / 2),
            "ed_intra": 2 / 4,
            "ed_inter": 3 / 6,
            "deg": 2,
            "deg_mr": 5 / 4,
            "cc": 7 / 15,
            "cc_mr": (1 / 6) / (7 / 15),
            "degree_gini": 16 / (2 * 25 * 2),
        }
    )


def divide(a, b):
    return a / b if b else math.nan


@given(graphs())
def test_against_networkx_and_plain_python(graph):
    network, minority = networkx_of(graph), graph.minority.tolist()
    nx.set_node_attributes(network, dict(enumerate(minority)), "group")
    few, size = [n for n in network if minority[n]], len(network)
    pairs = [(a, b) for a in network for b in range(a)]
    within = [network.has_edge(a, b) for a, b in pairs if minority[a] == minority[b]]
    across = [network.has_edge(a, b) for a, b in pairs if minority[a] != minority[b]]
    degree, clustering = dict(network.degree), nx.clustering(network)
    with warnings.catch_warnings(action="ignore"):
        assortativity = nx.attribute_assortativity_coefficient(network, "group")
    expected = {
        "nodes": size,
        "edges": network.number_of_edges(),
        "mr": len(few) / size,
        "hr": divide(sum(within), sum(within) + sum(across)),
        "hr_random": sum(a == b for a in minority for b in minority) / size**2,
        "assortativity": assortativity if network.edges else math.nan,
        "ed_intra": divide(sum(within), len(within)),
        "ed_inter": divide(sum(across), len(across)),
        "degree_gini": divide(
            sum(abs(a - b) for a in degree.values() for b in degree.values()),
            2 * size * sum(degree.values()),
        ),
    }
    for name, values in {"deg": degree, "cc": clustering}.items():
        expected[name] = sum(values.values()) / size
        expected[f"{name}_mr"] = divide(
            divide(sum(values[n] for n in few), len(few)), expected[name]
        )
    result = measured(graph)
    assert {name: result[name] for name in expected} == approx(expected, nan_ok=True, abs=1e-12)


def plain_power_law(degree):
    degree, fits = degree[degree > 0], []
    for smallest in np.unique(degree)[:-1]:
        tail = degree[degree >= smallest]
        exponent = optimize.minimize_scalar(
            lambda a, tail=tail: np.log(special.zeta(a, tail.min())) + a * np.log(tail).mean(),
            bounds=(1.0001, 150),
            options={"xatol": 1e-8},
        ).x
        every = np.arange(smallest, tail.max() + 1)
        law = np.cumsum(every**-exponent) / special.zeta(exponent, smallest)
        fits.append((np.abs(law - (tail[:, None] <= every).mean(axis=0)).max(), exponent))
    return min(fits)[1] if fits else math.nan


@given(graphs())
def test_exponents_against_a_plain_fit(graph):
    everyone, minority = (
        plain_power_law(graph.degree),
        plain_power_law(graph.degree[graph.minority]),
    )
    result = measured(graph)
    assert (result["pe"], result["pe_mr"]) == approx(
        (everyone, minority / everyone), nan_ok=True, rel=1e-5
    )


def test_an_exponent_worked_on_paper():
    # The only tail starts at 1. At the optimum, -zeta'/zeta equals the mean log degree, here
    # 37 ln(2) / 45 = 0.56992; tables give -zeta'(2) / zeta(2) = 0.93755 / 1.64493 = 0.56996.
    assert power_law_exponent(np.repeat([1, 2], [8, 37])) == approx(2, abs=1e-3)


@pytest.mark.parametrize("exponent", [2.2, 3.5])
def test_a_planted_exponent_is_recovered(exponent):
    assert power_law_exponent(stats.zipf.rvs(exponent, size=30_000, random_state=1)) == approx(
        exponent, abs=0.06
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(3))
def test_exponent_against_the_powerlaw_package(seed):
    degree = graph_of(nx.barabasi_albert_graph(2000, 4, seed)).degree
    fit = powerlaw.Fit(
        degree,
        discrete=True,
        estimate_discrete=False,
        parameter_ranges={"alpha": [1, 20]},
        verbose=0,
    )
    assert power_law_exponent(degree) == approx(fit.power_law.alpha, abs=0.002)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("degree", [[], [0, 0], [3, 3, 0], [5000] * 999 + [5001]])
def test_no_exponent_without_a_tail(degree):
    assert math.isnan(power_law_exponent(np.array(degree, int)))
