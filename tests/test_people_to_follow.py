"""The untrained recommenders with direction, and those of the field's studies."""

import networkx as nx
import numpy as np
import pytest
from helpers import digraphs, fitted, graph_of, graphs, lists_from, networkx_of
from hypothesis import given
from scipy.sparse import issparse

from models import Graph

UNTRAINED = ["random", "popularity", "common_neighbors", "common_followed", "jaccard"]
UNTRAINED += ["adamic_adar", "ppr", "salsa", "wtf"]


def scores_of(kind, graph, **settings):
    scores = fitted(kind, graph, **settings).score(np.arange(graph.size))
    return scores.toarray() if issparse(scores) else scores


def by_rows(matrix):
    return matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)


def personalised(network, user):
    ranks = nx.pagerank(network, personalization={user: 1}, tol=1e-15, max_iter=999)
    return np.array(list(ranks.values()))


@pytest.mark.parametrize("kind", UNTRAINED)
def test_reciprocating_every_arc_gives_the_undirected_lists(kind):
    network = nx.powerlaw_cluster_graph(150, 2, 0.3, 0)
    network.add_edges_from([(150, 151), (151, 152)])
    network.add_node(153)
    lists = (
        lists_from(fitted(kind, graph).score, graph, 20).items
        for graph in (graph_of(network), graph_of(network.to_directed()))
    )
    assert np.array_equal(*lists)


@given(digraphs())
def test_mutual_friends_lie_on_a_path_from_user_to_candidate(graph):
    network = networkx_of(graph)
    kinds = ("popularity", "common_neighbors", "jaccard", "adamic_adar", "common_followed")
    scores = np.stack([scores_of(kind, graph) for kind in kinds], axis=-1)
    for user, other in nx.non_edges(network):
        followed, followers = set(network.succ[user]), set(network.pred[other])
        between = followed & followers
        assert scores[user, other] == pytest.approx(
            [
                len(followers),
                len(between),
                len(between) / max(len(followed | followers), 1),
                sum(1 / np.log(len(set(nx.all_neighbors(network, each)))) for each in between),
                len(followed & set(network.succ[other])),
            ]
        )


@given(digraphs(most=8))
def test_personalised_pagerank_follows_arcs(graph):
    network = networkx_of(graph)
    expected = [personalised(network, user) for user in network]
    assert np.allclose(scores_of("ppr", graph), expected, rtol=0, atol=1e-11)


def test_pagerank_is_right_on_a_cycle_whose_eigenvalues_are_complex():
    scores = scores_of("ppr", graph_of(nx.cycle_graph(7, nx.DiGraph)))[0]
    assert scores == pytest.approx(0.15 * 0.85 ** np.arange(7) / (1 - 0.85**7), rel=1e-12)


@given(digraphs())
def test_salsa_solves_its_equations(graph):
    follows = graph.adjacency.toarray()
    forward, back = by_rows(follows), by_rows(follows.T)
    hubs = 0.15 * np.linalg.inv(np.eye(graph.size) - 0.85 * forward @ back)
    assert np.allclose(scores_of("salsa", graph), hubs @ forward, rtol=0, atol=1e-12)


@given(digraphs() | graphs())
def test_salsa_on_the_two_hop_subgraph_is_that_of_fabbri_et_al(graph):
    network, scores = networkx_of(graph).to_directed(), scores_of("salsa", graph, scope="two_hop")
    for user in network:
        near = network.subgraph(nx.ego_graph(network, user, 2).nodes - {user})
        linked, expected = sorted(near.nodes - nx.isolates(near)), np.zeros(graph.size)
        if linked:
            links = nx.to_numpy_array(near, linked)
            before, walk = np.full(len(linked), 1 / len(linked)), by_rows(links.T) @ by_rows(links)
            while np.abs((after := before @ walk) - before).mean() >= 0.01:
                before = after
            expected[linked] = after
        assert scores[user] == pytest.approx(expected)


@given(digraphs(most=10))
def test_who_to_follow_is_the_limit_of_salsa_from_the_circle_of_trust(graph):
    network, scores = networkx_of(graph), scores_of("wtf", graph, circle=3)
    for user in network:
        reached, ranks = sorted(nx.descendants(network, user)), personalised(network, user)
        least = min(sorted(ranks[reached])[-3:], default=0)
        links = graph.adjacency.toarray()[[n for n in reached if ranks[n] > least - 1e-12]]
        start = links.any(axis=0) / max(links.any(axis=0).sum(), 1)
        expected = start @ np.linalg.matrix_power(by_rows(links.T) @ by_rows(links), 2**12)
        assert scores[user] == pytest.approx(expected, abs=1e-9)


def test_a_circle_holds_only_people_whom_the_user_reaches():
    graph = Graph.from_links([(0, 1), (1, 2), (3, 4), (5, 4)], [0] * 6, directed=True)
    assert scores_of("wtf", graph)[0].tolist() == [0, 0, 1, 0, 0, 0]
