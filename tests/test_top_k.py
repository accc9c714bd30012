from functools import partial

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import DEVICES, graph_of, graphs, lists_from, networkx_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array

from models import Candidates, Draws, Graph, TwoHopCandidates, recommend
from models.ranking import top_k as module
from models.ranking.scores import TensorScores
from models.ranking.top_k import top_k


def shortlisted(score, candidates, length, classes, count):
    blocks = list(top_k(score, candidates, length, Draws(0), classes, count))
    return np.concatenate([b.items for b in blocks]), np.concatenate([b.best() for b in blocks])


@given(graphs(), st.integers(1, 16), st.booleans(), st.booleans(), st.integers(0, 999))
def test_each_class_gets_its_best_candidates(graph, length, sparse, two_hop, seed):
    rng, network = np.random.default_rng(seed), networkx_of(graph)
    scores = rng.integers(-2, 3, (graph.size, graph.size)) / 2
    classes, listable = rng.integers(3, size=graph.size), rng.random(graph.size) < 0.8
    candidates = TwoHopCandidates(graph, listable) if two_hop else Candidates.among(graph, listable)
    source = csr_array(scores) if sparse else scores
    items, _ = shortlisted(lambda users: source[users], candidates, length, classes, 3)
    for user in network:
        distance = nx.single_source_shortest_path_length(network, user)
        far = [p for p in network if (distance.get(p) == 2 if two_hop else distance.get(p, 9) > 1)]
        pool = [p for p in far if listable[p]]
        assert candidates.count(graph.groups)[user].sum() == len(pool)
        assert candidates.count(graph.groups)[user, 1] == graph.minority[pool].sum()
        for label in range(3):
            own, got = [p for p in pool if classes[p] == label], items[user, label]
            got = got[got >= 0]
            assert len(set(got)) == len(got) and set(got) <= set(own)
            assert scores[user, got].tolist() == sorted(scores[user, own], reverse=True)[:length]


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_rectangular_blocks_against_a_full_sort(scale):
    rng = np.random.default_rng(0)
    scores, excluded = rng.normal(-2, 1, (40, 5000)) * scale, rng.random((40, 5000)) < 0.3
    _, lists = shortlisted(
        scores.__getitem__, Candidates(csr_array(excluded)), 300, np.zeros(5000, int), 1
    )
    assert (lists == np.argsort(np.where(excluded, np.inf, -scores))[:, :300]).all()


def test_lists_do_not_depend_on_storage_classes_blocks_or_length(monkeypatch):
    rng, size = np.random.default_rng(0), 1500
    scores = rng.integers(-1, 3, (size, size)) * (rng.random((size, size)) < 0.01)
    candidates = Candidates.among(graph_of(nx.barabasi_albert_graph(size, 3, 0)))
    _, expected = shortlisted(scores.__getitem__, candidates, 60, np.zeros(size, int), 1)
    classes = rng.choice(3, size, p=[0.8, 0.19, 0.01])
    monkeypatch.setattr(module, "BLOCK_CELLS", 20_000)
    for source in (scores, scores.astype(np.float32), csr_array(scores)):
        assert (
            shortlisted(source.__getitem__, candidates, 25, classes, 3)[1] == expected[:, :25]
        ).all()


def narrowed_on(device, scores):
    """As on a GPU, whatever the device."""
    block = TensorScores(torch.tensor(scores, device=device))
    block.is_on_host = False
    return block


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("seed", range(12))
def test_every_form_of_the_same_scores_gives_the_same_shortlists(seed, device, monkeypatch):
    rng, size, length = np.random.default_rng(seed), [30, 700, 2500][seed % 3], [3, 40][seed % 2]
    row = (rng.pareto(1, size) if seed % 4 else -rng.random(size)).round(seed % 5).astype("f")
    graph = graph_of(nx.barabasi_albert_graph(size, 4, seed))
    candidates = (Candidates.among if seed < 9 else TwoHopCandidates)(graph, rng.random(size) < 0.9)
    classes = rng.choice(4, size, p=[0.8, 0.19, 0.01, 0])
    monkeypatch.setattr(module, "BLOCK_CELLS", 200_000)

    def lists(form):
        def score(users):
            return form(np.broadcast_to(row, (len(users), size)))

        return shortlisted(score, candidates, length, classes, 4)[0]

    expected = lists(csr_array)
    tensors = (lambda s: TensorScores(torch.tensor(s)), lambda s: narrowed_on(device, s))
    for form in (np.asarray, np.array, torch.tensor, np.ndarray.tolist, *tensors):
        assert (lists(form) == expected).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_not_finite_is_refused_in_every_form(bad):
    graph, scores = graph_of(nx.path_graph(5)), np.broadcast_to([0, 1, bad, 3, 4], (5, 5))
    for block in (scores, TensorScores(torch.tensor(scores)), narrowed_on("cpu", scores)):
        with pytest.raises(ValueError, match="not finite"):
            lists_from(lambda users, block=block: block, graph, 2)


def test_a_recommender_may_fill_one_buffer_again_and_again(monkeypatch):
    monkeypatch.setattr(module, "BLOCK_CELLS", 20_000)
    graph, buffer = graph_of(nx.path_graph(900)), np.empty((900, 900))
    scores = np.random.default_rng(0).random((900, 900))
    lists = lists_from(lambda users: scores.take(users, 0, buffer[: len(users)]), graph, 5)
    assert (lists.items == lists_from(scores.__getitem__, graph, 5).items).all()


@pytest.mark.parametrize("size", [3, 40, 1100])
def test_tied_items_are_as_likely_at_every_rank(size):
    users = 60_000
    nothing = csr_array((users, size))
    _, lists = shortlisted(nothing.__getitem__, Candidates(nothing), 3, np.zeros(size, int), 1)
    for rank in range(3):
        assert stats.chisquare(np.bincount(lists[:, rank], minlength=size)).pvalue > 0.001
    gaps = (lists[:, 1] - lists[:, 0]) % size
    assert stats.chisquare(np.bincount(gaps, minlength=size)[1:]).pvalue > 0.001


def test_sums_in_another_order_tie_but_close_scores_do_not():
    assert 0.1 + 0.2 + 0.3 != 0.3 + 0.2 + 0.1
    scores = np.tile([0.1 + 0.2 + 0.3, 0.3 + 0.2 + 0.1, 0.6 + 1e-8], (2000, 1))
    _, lists = shortlisted(
        scores.__getitem__, Candidates(csr_array(scores.shape)), 2, np.zeros(3, int), 1
    )
    assert (lists[:, 0] == 2).all()
    assert lists[:, 1].mean() == pytest.approx(0.5, abs=0.04)


def test_sparse_or_shared_scores_never_become_a_square_of_people():
    size = 200_000  # the square would take hours
    graph = Graph.from_links([], np.zeros(size, bool))
    shared = np.arange(size) % 3
    for form in (csr_array, partial(np.broadcast_to, shared)):
        lists = lists_from(lambda users, form=form: form((len(users), size)), graph, 2).items
        assert (lists >= 0).all() and (lists != np.arange(size)[:, None]).all()


def test_scores_of_the_wrong_shape_are_refused():
    graph = graph_of(nx.path_graph(5))
    with pytest.raises(ValueError, match=r"shape \(5, 5\)"):
        recommend(
            lambda users: np.ones((len(users), 4)), graph, Candidates.among(graph), 2, Draws(0)
        )
