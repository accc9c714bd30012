"""What every recommender must do."""

import pickle

import networkx as nx
import numpy as np
import pytest
from helpers import LEARNED, ON_PEOPLE, fitted, graph_of, lists_from
from scipy.sparse import issparse
from threadpoolctl import threadpool_limits

pytestmark = [pytest.mark.parametrize("kind", ON_PEOPLE), pytest.mark.filterwarnings("error")]

one_link = nx.empty_graph(4)
one_link.add_edge(1, 2)
NETWORKS = {
    "one person": nx.empty_graph(1),
    "no links": nx.empty_graph(6),
    "one link": one_link,
    "a pair": nx.path_graph(2),
    "star": nx.star_graph(7),
    "complete": nx.complete_graph(5),
    "scale-free": nx.barabasi_albert_graph(60, 2, 0),
    "no arcs": nx.empty_graph(3, nx.DiGraph),
    "one arc": nx.DiGraph([(0, 1)]),
    "a tree of follows": nx.gn_graph(30, seed=0),
    "follows": nx.gnp_random_graph(40, 0.1, 0, directed=True),
}


@pytest.mark.parametrize("length", [3, 100])
@pytest.mark.parametrize("shape", NETWORKS)
def test_lists_hold_distinct_candidates_and_as_many_as_there_are(kind, shape, length):
    network = NETWORKS[shape]
    graph = graph_of(network)
    for user, row in enumerate(lists_from(fitted(kind, graph).score, graph, length).items.tolist()):
        pool = set(nx.non_neighbors(network, user))
        count = min(length, len(pool))
        assert len(set(row[:count]) & pool) == count
        assert row[count:] == [-1] * (length - count)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_not_finite_is_an_error(kind, bad):
    graph = graph_of(NETWORKS["scale-free"])
    recommender = fitted(kind, graph)

    def spoiled(users):
        scores = recommender.score(users)
        scores = scores.tolil() if issparse(scores) else scores.copy()
        scores[3, 40] = bad
        return scores

    with pytest.raises(ValueError, match="not finite"):
        lists_from(spoiled, graph, 5)


def test_equally_placed_people_are_listed_whatever_their_position(kind):
    graph = graph_of(nx.star_graph(60))
    lists = [
        lists_from(fitted(kind, graph, seed).score, graph, 10, seed=seed).items[1:]
        for seed in range(20)
    ]
    assert np.mean(np.array(lists) <= 30) == pytest.approx(0.5, abs=0.08)


def test_a_seed_gives_one_result_for_any_threads_and_after_pickling(kind):
    import torch

    graph, results, before = (
        graph_of(nx.barabasi_albert_graph(700, 4, 1)),
        [],
        torch.get_num_threads(),
    )
    for threads in (1, 2):
        torch.set_num_threads(threads)
        with threadpool_limits(threads):
            recommender = fitted(kind, graph)
            results.append(lists_from(recommender.score, graph, 20).items)
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    results.append(lists_from(pickle.loads(pickle.dumps(recommender)).score, graph, 20).items)
    assert (results[0] == results[1]).all() and (results[0] == results[2]).all()
    other = lists_from(fitted(kind, graph, seed=1).score, graph, 20).items
    assert (other != results[0]).any() == (kind in (*LEARNED, "als", "node2vec"))
