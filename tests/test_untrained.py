from decimal import Decimal

import networkx as nx
import numpy as np
import pytest
from helpers import fitted, graph_of, graphs, lists_from, networkx_of
from hypothesis import given
from pytest import approx
from scipy.sparse import csr_array

from models import Graph
from models.untrained import walks

ORACLES = {
    "adamic_adar": nx.adamic_adar_index,
    "jaccard": nx.jaccard_coefficient,
    "common_neighbors": lambda g: (
        (a, b, len(nx.common_neighbors(g, a, b))) for a, b in nx.non_edges(g)
    ),
}


def all_scores(kind, graph, **settings):
    return csr_array(fitted(kind, graph, **settings).score(np.arange(graph.size))).toarray()


@pytest.mark.parametrize("kind", ORACLES)
@given(graph=graphs())
def test_mutual_friend_scores_against_networkx(kind, graph):
    scores = all_scores(kind, graph)
    for a, b, expected in ORACLES[kind](networkx_of(graph)):
        assert scores[a, b] == approx(expected) == scores[b, a]


def test_popularity_is_degree():
    assert all_scores("popularity", graph_of(nx.star_graph(3))).tolist() == [[3, 1, 1, 1]] * 4


@pytest.mark.parametrize("damping", [0.5, 0.85])
def test_ppr_against_networkx(damping):
    network = nx.disjoint_union(nx.karate_club_graph(), nx.path_graph(6))
    scores = all_scores("ppr", graph_of(network), damping=damping)
    for user in network:
        expected = nx.pagerank(network, damping, {user: 1}, max_iter=999, tol=1e-14, weight=None)
        assert scores[user] == approx([expected[person] for person in network], abs=1e-11)


@given(graphs())
def test_salsa_against_its_equations_solved_directly(graph):
    walk = graph.adjacency.toarray() / np.maximum(graph.degree, 1)
    hubs = np.linalg.solve(np.eye(graph.size) - 0.85 * walk @ walk, 0.15 * np.eye(graph.size))
    assert all_scores("salsa", graph) == approx((walk @ hubs).T, abs=1e-13)


def test_adamic_adar_keeps_the_ties_of_exact_arithmetic():
    graph = graph_of(nx.powerlaw_cluster_graph(250, 6, 0.7, 0))
    network = networkx_of(graph)
    exact = np.zeros((250, 250))
    weight = {person: 1 / Decimal(degree).ln() for person, degree in network.degree}
    for a, b in nx.non_edges(network):
        exact[a, b] = exact[b, a] = round(
            sum(weight[c] for c in nx.common_neighbors(network, a, b)), 20
        )
    ours = lists_from(fitted("adamic_adar", graph).score, graph, 100).items
    assert (ours == lists_from(exact.__getitem__, graph, 100).items).all()


@pytest.mark.parametrize("kind", ["ppr", "salsa", "jaccard"])
def test_twins_take_turns_coming_first(kind):
    links = list(nx.barabasi_albert_graph(300, 3, 0).edges)
    links += [(300, a if b == 7 else b) for a, b in links if 7 in (a, b)]
    graph = Graph.from_links(links, np.zeros(301))
    rows = lists_from(fitted(kind, graph).score, graph, 300).items.tolist()
    first = [row.index(7) < row.index(300) for row in rows if 7 in row and 300 in row]
    assert np.mean(first) == approx(0.5, abs=0.1)


def in_pairs(network):
    """With a twin for everyone, who is linked to them and to all their friends' pairs."""
    return nx.convert_node_labels_to_integers(nx.lexicographic_product(network, nx.path_graph(2)))


@pytest.mark.parametrize("kind", ["ppr", "salsa"])
@pytest.mark.parametrize(
    "network",
    [
        in_pairs(nx.barabasi_albert_graph(1100, 2, 0)),
        in_pairs(nx.gnm_random_graph(1100, 2500, 0)).to_directed(),
        nx.cycle_graph(2100),
    ],
    ids=["hubs", "follows", "one long chain"],
)
def test_walks_on_a_large_network_give_the_exact_lists_with_their_ties(kind, network, monkeypatch):
    graph, users = graph_of(network), np.arange(0, 2100, 20)
    ours = fitted(kind, graph).score(users)
    monkeypatch.setattr(walks, "_MOST_SOLVED_EXACTLY", 10**6)
    exact = fitted(kind, graph).score(users)
    leading = np.argsort(-exact, axis=1)[:, :100]
    ours, exact = (np.take_along_axis(each, leading, axis=1) for each in (ours, exact))
    is_tied = np.isclose(exact[:, 1:], exact[:, :-1], rtol=1e-13, atol=0)
    assert ours.dtype == np.float32 and ours == approx(exact, rel=1e-3, abs=1e-14)
    assert is_tied.mean() > 0.3 and (ours[:, 1:] == ours[:, :-1])[is_tied].all()
