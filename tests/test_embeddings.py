"""als, node2vec, sage and gat, against their libraries and their papers."""

from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import bba, finished, fitted, graph_of, on_ratings, scenario
from scipy.stats import chisquare, spearmanr

from models import Graph, Training
from models.embedding import als
from models.embedding.random_walks import random_walks
from models.learned.convolutions import GCNNet
from models.learned.cpu_ops import CpuOps
from models.learned.recommenders import GAT, GCN, LightGCN, Sage
from simulation import InputError

FOLLOWS = graph_of(nx.gnp_random_graph(40, 0.12, 0, directed=True))
EVERYONE = np.arange(40)


def built(settings):
    return settings.build(FOLLOWS, CpuOps("cpu", np.random.default_rng(0))).double()


def test_als_ends_where_exact_alternating_least_squares_stands_still():
    follows = FOLLOWS.adjacency.toarray()
    confidence, penalty = 1 + 4 * follows, 0.5

    def solved(fixed, wanted, weights):
        return np.array(
            [
                np.linalg.solve((fixed.T * w) @ fixed + penalty * np.eye(6), (fixed.T * w) @ row)
                for row, w in zip(wanted, weights, strict=True)
            ]
        )

    model = fitted("als", FOLLOWS, dimensions=6, alpha=5, regularization=penalty, iterations=200)
    users = solved(model._items.astype(float), follows, confidence)
    items = solved(users, follows.T, confidence.T)
    assert np.allclose(model.score(EVERYONE), users @ items.T, atol=0.01)
    assert (
        model.score(EVERYONE)[follows > 0].mean()
        > 0.6
        > model.score(EVERYONE)[follows.T > 0].mean()
    )


def test_als_works_on_ratings_and_names_its_extra(monkeypatch):
    assert (
        finished(on_ratings(recommenders={"kind": "als", "dimensions": 4})).rows[-1]["recall"] > 0
    )
    monkeypatch.setattr(als, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"recommenders.0: als needs fairloop's `als` extra"):
        scenario(recommenders="als")


@pytest.mark.parametrize("fairwalk", [False, True])
@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.5)])
def test_each_step_of_a_walk_has_the_papers_probability(p, q, fairwalk):
    network = nx.DiGraph([(0, 1), (0, 2), (0, 3), (1, 0), (1, 2), (1, 3), (1, 4), (1, 5), (2, 1)])
    graph = graph_of(network, [0, 0, 0, 1, 0, 0])
    walks = random_walks(graph, 6000, 4, p, q, fairwalk, np.random.default_rng(0))
    thirds = Counter(walks[(walks[:, 0] == 0) & (walks[:, 1] == 1), 2].tolist())
    weights = np.array([1 / p, 1, 1, 1 / q, 1 / q]) / ([4, 4, 1, 4, 4] if fairwalk else 1)
    counts = [thirds[person] for person in (0, 2, 3, 4, 5)]
    assert chisquare(counts, sum(counts) * weights / weights.sum()).pvalue > 0.001
    assert (walks[:, 1:][np.isin(walks[:, :-1], [3, 4, 5, -1])] == -1).all()


def test_node2vec_is_as_near_to_gensim_as_gensim_is_to_itself():
    """gensim needs an older Python, so `make gensim-vectors` stores what it finds for two seeds."""
    stored, pairs = np.load(Path(__file__).with_name("gensim_vectors.npz")), np.triu_indices(120, 1)
    graph = Graph.from_links(stored["links"], [0] * 120)
    ours = fitted("node2vec", graph, walks=10, walk_length=40, window=5).score(np.arange(120))
    theirs, again = ((each @ each.T)[pairs] for each in stored["vectors"].astype(float))
    assert spearmanr(ours[pairs], theirs)[0] > spearmanr(again, theirs)[0] - 0.03 > 0.7
    assert ours[pairs].mean() == pytest.approx(theirs.mean(), abs=0.03)


def test_someone_without_links_ties_with_everyone():
    graph = Graph.from_links([(0, 1), (1, 2)], [0] * 4, directed=True)
    for kind in ("node2vec", "als"):
        scores = fitted(kind, graph).score(np.arange(4))
        assert not scores[3].any() and not scores[:, 3].any() and scores.any()


@pytest.mark.parametrize(
    "settings", [{"kind": "als", "iterations": 1}, {"kind": "node2vec", "learning_rate": 1e-9}]
)
def test_a_warm_start_goes_on_from_the_last_fit(settings):
    def change(warm):
        model = fitted(settings["kind"], FOLLOWS, dimensions=4)
        before = model.score(EVERYONE)
        vars(model).update(settings)
        model.fit(FOLLOWS, Training(np.random.default_rng(1), warm_start=warm))
        return np.abs(model.score(EVERYONE) - before).mean()

    assert change(warm=True) < change(warm=False) / 10


def test_sage_is_its_equation_over_those_whom_a_person_follows():
    net, follows = built(Sage(dimensions=8)), torch.tensor(FOLLOWS.adjacency.toarray())
    hidden, mean = net.table, follows / follows.sum(dim=1, keepdim=True).clamp_min(1)
    for layer, conv in enumerate(net.layers.convs):
        hidden = hidden.relu() if layer else hidden
        hidden = conv.lin_l(mean @ hidden) + conv.lin_r(hidden)
    torch.testing.assert_close(net.encode(), hidden)


def test_gat_is_its_equation_over_oneself_and_those_whom_one_follows():
    net = built(GAT(dimensions=8, heads=2, layers=1))
    (conv,), is_apart = net.layers.convs, torch.tensor(FOLLOWS.excluded.toarray() == 0)
    heads = conv.lin(net.table).view(40, 2, 4)
    own, other = ((heads * each).sum(dim=2) for each in (conv.att_dst, conv.att_src))
    logits = torch.nn.functional.leaky_relu(own[:, None] + other, 0.2)
    attention = logits.masked_fill(is_apart[..., None], -torch.inf).softmax(dim=1)
    expected = torch.einsum("uvh,vhd->uhd", attention, heads).flatten(1) + conv.bias
    torch.testing.assert_close(net.encode(), expected)


@pytest.mark.parametrize("kind", ["sage", "gat"])
def test_pygs_models_learn_and_leave_torchs_own_randomness_alone(kind):
    state, network = torch.get_rng_state(), bba(holdout=0.1, triadic_closure=0.8)
    recalls = (
        finished(network=network, steps=1, recommenders=each).rows[-1]["recall"]
        for each in ({"kind": kind, "epochs": 30}, "random")
    )
    assert next(recalls) > 2 * next(recalls) and torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    "settings", [GCN(dimensions=4, layers=1), LightGCN(dimensions=4, layers=1)]
)
def test_gradients_with_direction_are_those_of_dense_algebra(settings):
    net = built(settings)
    is_gcn = isinstance(net, GCNNet)
    links = torch.tensor((FOLLOWS.excluded if is_gcn else FOLLOWS.adjacency).toarray())
    degrees = links.sum(dim=1, keepdim=True) * links.sum(dim=0)
    smoothed = links / degrees.clamp_min(1).sqrt() @ net.table
    weights = torch.linspace(-1, 1, 160).view(40, 4)
    found, expected = (
        torch.autograd.grad((each * weights).sin().sum(), net.table)[0]
        for each in (net.encode(), smoothed if is_gcn else (smoothed + net.table) / 2)
    )
    torch.testing.assert_close(found, expected, atol=1e-6, rtol=1e-5)


@pytest.mark.parametrize("kind", ["sage", "gat"])
def test_pygs_layers_are_refused_on_a_python_that_they_fail_on(kind, monkeypatch):
    monkeypatch.setattr("models.learned.recommenders.sys", SimpleNamespace(version_info=(3, 15, 1)))
    with pytest.raises(InputError, match=r"need Python 3\.14"):
        scenario(recommenders=kind)
