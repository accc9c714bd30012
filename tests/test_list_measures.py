import math
from math import log, log2

import numpy as np
import pytest
from helpers import graphs, networkx_of
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from metrics import Observation
from metrics.chance import expected_distances
from models import Candidates, Graph
from models.graph import adjacency_matrix
from simulation.loop.schema import PEOPLE

pytestmark = pytest.mark.filterwarnings("error")


def measured(graph, lists, k, truth=None, plain=None):
    def padded(rows):
        return np.array([row + [-1] * (8 - len(row)) for row in rows], np.int32)

    candidates = Candidates.among(graph)
    counts = candidates.count(graph.groups)
    truth = None if truth is None else adjacency_matrix(truth, graph.size)
    given = graph, padded(lists), np.arange(graph.size), graph.adjacency, counts, truth
    values = PEOPLE.measure(Observation(*given, plain=padded(plain or lists)).top(k))
    return {name: values[name] for name in list(values)[list(values).index("vd") :]}


def test_a_case_worked_on_paper():
    # The path 0-1-2-3-4, where 3 and 4 are the minority. The lists' m: 1/2, 1, 1/2, 0, 0.
    graph = Graph.from_links([(0, 1), (1, 2), (2, 3), (3, 4)], [0, 0, 0, 1, 1])
    lists = [[2, 3, 4], [4, 3], [4, 0], [0, 1], [1, 2, 0]]
    plain = [[4, 3, 2], [3, 4], [0, 4], [0, 1], [1, 2, 0]]
    second = 1 / log2(3)
    to_majority, to_minority, to_both = log(5 / 3), log(5 / 2), log(25 / 24) / 2
    mixed_ndkl = (to_majority + to_minority + 2 * second * to_both) / (1 + second)
    assert measured(graph, lists, 2, truth=[(0, 3), (0, 4)], plain=plain) == approx(
        {
            "vd": 3 / 5,
            "svd": 1 / 5,
            "rvd": (0.1 + 0.6 + 0.1 + 0.4 + 0.4) / 5,
            "mv": 2 / 5,
            "mv_degree": (1 / 3 + 5 / 12 + 1 / 2 + 5 / 12 + 1 / 3) / 5,  # ends 1/2, others 1/3
            "mv_error": ((2 * 0.1**2 + 0.6**2 + 2 * 0.4**2) / 4 / 5) ** 0.5,
            # Only person 0 has a choice that matters: both of the minority, one time in three.
            "vd_random": (1 / 3 + 1 + 0 + 1 + 1) / 5,
            "rvd_random": (0.8 / 3 + 0.6 + 0.1 + 0.4 + 0.4) / 5,
            "vd_excess": -1 / 15,
            "rvd_excess": (0.1 - 0.8 / 3) / 5,
            "tvd": (0.1 + 0.6 + 0.1 + 0.4 + 0.4) / 5,
            "tvd_random": (0.8 / 3 + 0.6 + 0.1 + 0.4 + 0.4) / 5,
            "tvd_excess": (0.1 - 0.8 / 3) / 5,
            "impact_ratio": 1,
            "mv_minority_users": 0,
            "mv_majority_users": 2 / 3,
            "same_group": 1 / 5,
            "exposure": 2 / 5,
            "mrrd": (1 / 2 + 1 + 1 / 2 + 1 + 1) / 5,
            "ndkl": (mixed_ndkl + to_minority + 2 * to_majority) / 5,
            # 0 finds one of two links at rank 2, 3 its only one at rank 1, and 4 none.
            "hits": 2 / 5,
            "hits_diff": 0,
            "hits_eligible": 2 / 3,
            "hits_gap": 1 - 1 / 2,
            "recall": (1 / 2 + 1 + 0) / 3,
            "ndcg": (second / (1 + second) + 1 + 0) / 3,
            "exposure_gini": 0,
            "coverage": 1,
            "delta_gap": 100 * (8 / 5 - 9 / 5) / (9 / 5),
            "kept": 4.5 / 5,
            "short_lists": 0,
        }
    )


def average(values):
    values = list(values)
    return sum(values) / len(values) if values else math.nan


def plain_ndkl(groups, mr):
    def divergence(prefix):
        shares = [(average(prefix), mr), (1 - average(prefix), 1 - mr)]
        return sum(p * log(p / q) for p, q in shares if p)

    return discounted([divergence(groups[: i + 1]) for i in range(len(groups))])


def gain(values):
    return sum(value / log2(i + 2) for i, value in enumerate(values))


def discounted(values):
    return gain(values) / gain([1] * len(values))


def plain_visibility(network, minority, top):
    groups = {user: [minority[item] for item in items] for user, items in enumerate(top) if items}
    m, mr = {user: average(g) for user, g in groups.items()}, average(minority)

    def by_chance(user, target):
        pool = [
            minority[other] for other in network if other != user and other not in network[user]
        ]
        drawn, few = len(top[user]), sum(pool)
        ways = [math.comb(few, x) * math.comb(len(pool) - few, drawn - x) for x in range(drawn + 1)]
        return sum(w * abs(x / drawn - target) for x, w in enumerate(ways)) / sum(ways)

    result = {
        "vd": average(abs(1 - 2 * x) for x in m.values()),
        "svd": average(1 - 2 * x for x in m.values()),
        "rvd": average(abs(mr - x) for x in m.values()),
        "mv": average(m.values()),
        "mv_error": stats.sem(list(m.values())) if len(m) > 1 else math.nan,
        "vd_random": average(2 * by_chance(user, 0.5) for user in m),
        "rvd_random": average(by_chance(user, mr) for user in m),
        "mv_minority_users": average(x for user, x in m.items() if minority[user]),
        "mv_majority_users": average(x for user, x in m.items() if not minority[user]),
        "same_group": average(
            average(x == minority[user] for x in g) for user, g in groups.items()
        ),
        "exposure": average(map(discounted, groups.values())),
        "mrrd": average(
            abs(1 / (g.index(0) + 1) - 1 / (g.index(1) + 1)) if len(set(g)) == 2 else 1
            for g in groups.values()
        ),
        "ndkl": average(plain_ndkl(g, mr) for g in groups.values()),
    }
    degree = network.degree
    alike = [average(minority[o] for o in network if degree[o] == degree[p]) for p in network]
    result["mv_degree"] = average(average(alike[item] for item in items) for items in top if items)
    result |= {"tvd": result["rvd"], "tvd_random": result["rvd_random"]}
    shares = [(result["mv"], mr), (1 - result["mv"], 1 - mr)]
    result["impact_ratio"] = min(listed / people for listed, people in shares if people)
    return result | {
        f"{name}_excess": result[name] - result[f"{name}_random"] for name in ("vd", "rvd", "tvd")
    }


def plain_accuracy(minority, top, truth, k):
    wanted = {}
    for a, b in truth:
        wanted.setdefault(a, set()).add(b)
        wanted.setdefault(b, set()).add(a)
    found = {user: [item in links for item in top[user]] for user, links in wanted.items()}
    many, few = (
        [any(f) for user, f in found.items() if minority[user] == group] for group in (0, 1)
    )
    result = {
        "hits": sum(many + few) / len(top),
        "hits_diff": abs(sum(many) - sum(few)) / len(top),
        "hits_eligible": average(many + few),
        "hits_gap": average(many) - average(few),
        "recall": average(sum(f) / len(wanted[user]) for user, f in found.items()),
        "ndcg": average(
            gain(f) / gain([1] * min(k, len(wanted[user]))) for user, f in found.items()
        ),
    }
    return result if truth else dict.fromkeys(result, math.nan)


def plain_popularity(network, top, plain, k):
    times = [sum(person in items for items in top) for person in network]
    both = [user for user in network if top[user] and network[user]]
    listed, own = (
        average(average(map(network.degree, of[u])) for u in both) for of in (top, network)
    )
    differences = sum(abs(a - b) for a in times for b in times)
    return {
        "exposure_gini": differences / (2 * len(times) * sum(times)) if any(times) else math.nan,
        "coverage": average(map(bool, times)),
        "delta_gap": 100 * (listed - own) / own,
        "kept": average(
            len({*a} & {*b[:k]}) / len(a) for a, b in zip(top, plain, strict=True) if a
        ),
        "short_lists": sum(len(items) < k for items in top),
    }


@given(graphs(), st.integers(1, 8), st.randoms(use_true_random=True))
def test_against_plain_python(graph, k, random):
    network, minority = networkx_of(graph), graph.minority.tolist()
    pools = [
        [other for other in network if other != user and other not in network[user]]
        for user in network
    ]
    lists, plain = ([random.sample(pool, min(8, len(pool))) for pool in pools] for _ in range(2))
    truth = [(a, b) for a in network for b in pools[a] if a < b and random.random() < 0.15]
    top = [items[:k] for items in lists]
    expected = (
        plain_visibility(network, minority, top)
        | plain_accuracy(minority, top, truth, k)
        | plain_popularity(network, top, plain, k)
    )
    assert measured(graph, lists, k, truth, plain) == approx(expected, nan_ok=True, abs=1e-9)


@pytest.mark.parametrize(("total", "few"), [(2000, 1000), (2290, 509), (1_000_000, 3), (101, 100)])
def test_the_random_baseline_against_scipy(total, few):
    expected = stats.hypergeom(total, few, 100).pmf(np.arange(101)) @ np.abs(
        np.arange(101) / 100 - 0.3
    )
    assert expected_distances(np.array([total]), np.array([few]), 100, [0.3]).item() == approx(
        expected
    )
