from dataclasses import replace
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import LEARNED, finished, fitted, graph_of, lists_from, on_ratings
from karate import EDGES, GRAPH, ITEMS, SIZE, USERS, net_of
from pytest import approx
from scipy.sparse import csr_array, random_array
from torch.nn import functional as f
from torch.testing import assert_close

from models import Draws, Training, TwoHopCandidates, recommend
from models.catalog import RECOMMENDERS


def assert_same_maths(net, expected_loss, expected_scores):
    loss, parameters = net.loss(USERS, ITEMS), list(net.parameters())
    assert_close(loss, expected_loss)
    assert_close(
        *(torch.autograd.grad(each, parameters) for each in (loss, expected_loss)),
        atol=1e-6,
        rtol=1e-4,
    )
    with torch.no_grad():
        assert net.scorer().block(np.arange(SIZE)).numpy() == approx(
            expected_scores.numpy(force=True), abs=1e-5
        )


def cosines(vectors):
    return f.cosine_similarity(vectors[:, None], vectors[None], dim=2)


def labelled(scores):
    positive, negative = scores[USERS, ITEMS]
    return -(positive.sigmoid().log().mean() + (1 - negative.sigmoid()).log().mean()) / 2


def pairwise(scores):
    positive, negative = scores[USERS, ITEMS]
    return -(positive - negative).sigmoid().log().mean()


@pytest.mark.parametrize("with_features", [False, True])
def test_gcn_against_pyg(with_features):
    from torch_geometric.nn import GCNConv

    features = csr_array(random_array((SIZE, 9), density=0.3, rng=0))
    net = net_of(
        "gcn",
        replace(GRAPH, features=features, vocabulary=np.arange(9)) if with_features else GRAPH,
    )
    hidden = torch.tensor(features.toarray()).float() if with_features else torch.eye(SIZE)
    for layer, (weight, bias) in enumerate(zip([net.table, *net.weights], net.biases, strict=True)):
        parameters = {"lin.weight": weight.T, "bias": bias}
        inputs = (hidden.relu() if layer else hidden, EDGES)
        hidden = torch.func.functional_call(GCNConv(*weight.shape), parameters, inputs)
    assert_same_maths(net, labelled(hidden @ hidden.T), cosines(hidden))


def test_lightgcn_against_pyg():
    from torch_geometric.nn import LightGCN

    net, peer = net_of("lightgcn"), LightGCN(SIZE, 64, 2)
    peer.embedding.weight = net.table
    vectors = peer.get_embedding(EDGES)
    loss = peer.recommendation_loss(*(vectors @ vectors.T)[USERS, ITEMS], lambda_reg=0)
    assert_same_maths(net, loss, cosines(vectors))


def test_bpr_against_dense_algebra():
    net = net_of("bpr")
    scores = net.table[:SIZE] @ net.table[SIZE:].T
    assert_same_maths(net, pairwise(scores), scores)


def test_ngcf_against_dense_algebra():
    net, links = net_of("ngcf", penalty=0.1), torch.tensor(GRAPH.adjacency.toarray()).float()
    both = torch.kron(1 - torch.eye(2), links)
    laplacian = both / (both.sum(0) * both.sum(1, keepdim=True)).sqrt()
    layers = [net.table]
    for first, second, bias in zip(
        *zip(*(w.chunk(2) for w in net.weights), strict=True), net.biases, strict=True
    ):
        own, friends = layers[-1], laplacian @ layers[-1]
        mixed = (own + friends) @ first + bias[0] + (own * friends) @ second + bias[1]
        layers.append(f.normalize(f.leaky_relu(mixed, 0.2)))
    users, items = torch.cat(layers, dim=1).split(SIZE)
    norms = users[USERS[0]].norm() + items[ITEMS[0]].norm() + items[ITEMS[1]].norm()
    assert_same_maths(
        net, pairwise(users @ items.T) + 0.1 * norms / EDGES.shape[1], users @ items.T
    )


def test_neumf_against_dense_algebra():
    net = net_of("neumf")
    users, items = net.table.view(2, SIZE, 2, 64)
    users, items = torch.broadcast_tensors(users[:, None], items[None])
    hidden = torch.cat([users[..., 1, :], items[..., 1, :]], dim=-1)
    assert [tuple(weight.shape) for weight in net.weights] == [(128, 128), (128, 64)]
    for weight, bias in zip(net.weights, net.biases, strict=True):
        hidden = (hidden @ weight + bias).relu()
    joined = torch.cat([users[..., 0, :] * items[..., 0, :], hidden], dim=-1)
    scores = joined @ torch.cat([net.on_product, net.on_mlp]) + net.offset
    assert_same_maths(net, labelled(scores), scores)


def test_fairdrop_samples_links_by_group_and_encodes_with_all():
    graph = graph_of(nx.gnm_random_graph(300, 20_000, 0))
    net, links = net_of("fairdrop", graph), graph.links()
    samples = []
    for epoch in range(11):
        net.begin_epoch(epoch)
        samples.append(net.positives.toarray()[*links.T])
    across = np.not_equal(*graph.minority[links].T)
    assert (samples[0][across].mean(), samples[0][~across].mean()) == approx(
        (0.66, 0.34), abs=0.015
    )
    assert (samples[0] == samples[9]).all() and (samples[0] != samples[10]).any()
    assert torch.allclose(
        *(each.scorer().block(np.arange(9)) for each in (net, net_of("gcn", graph)))
    )


@pytest.mark.parametrize("size", [5, 17, 101])
def test_twins_get_exactly_equal_scores_from_gcn(size):
    network = nx.barabasi_albert_graph(size - 1, 2, 0)
    network.add_edges_from([(size - 1, friend) for friend in list(network[0])])
    features = np.random.default_rng(0).integers(2, size=(size, 6)).astype(float)
    features[-1] = features[0]
    recommender = fitted(
        "gcn", replace(graph_of(network), features=csr_array(features), vocabulary=np.arange(6))
    )
    for rows in (1, 2, 3, size):
        scores = recommender.score(np.arange(rows))
        assert (scores[:, 0] == scores[:, -1]).all()


@pytest.mark.parametrize("kind", LEARNED)
def test_a_warm_start_finds_each_persons_parameters_in_new_rows(kind):
    recommender = fitted(kind, replace(GRAPH, people=np.arange(SIZE) + 1))
    before = recommender.score(np.arange(SIZE))
    with_newcomer = nx.disjoint_union(nx.empty_graph(1), nx.karate_club_graph())
    recommender.epochs = 0
    recommender.fit(graph_of(with_newcomer), Training(np.random.default_rng(5), warm_start=True))
    assert recommender.score(np.arange(SIZE) + 1)[:, 1:] == approx(before, abs=1e-5)


@pytest.mark.parametrize(
    "kind", [*LEARNED, "common_neighbors", "common_followed", "jaccard", "adamic_adar"]
)
def test_scoring_only_friends_of_friends_gives_the_lists_of_scoring_everyone(kind):
    recommender, candidates = fitted(kind, GRAPH), TwoHopCandidates(GRAPH)
    few, everyone = (
        recommend(score, GRAPH, candidates, 8, Draws(0)).items
        for score in (recommender.scores_for_selection(), recommender.score)
    )
    assert (few == everyone).all()


@pytest.mark.parametrize("kind", ["bpr", "ngcf"])
@pytest.mark.parametrize("candidates", ["all", "test"])
def test_users_and_items_need_not_be_as_many(kind, candidates):
    sim = finished(on_ratings(recommenders={"kind": kind, "epochs": 2}, candidates=candidates))
    scores, first = sim.recommender.score(np.arange(sim.graph.size))[0], sim.lists.items[0]
    assert len(scores) == len(sim.graph.items) and (np.diff(scores[first[first >= 0]]) <= 0).all()


def test_a_subclass_that_changes_the_scores_is_heard():
    class Contrary(resolve_name(RECOMMENDERS["bpr"])):
        def score(self, users):
            return -super().score(users)

    (recommender := Contrary(epochs=3)).fit(GRAPH, Training(np.random.default_rng(0)))
    assert (
        recommender.scores_for_selection()(np.arange(9))
        == -fitted("bpr", GRAPH).score(np.arange(9))
    ).all()


def test_training_that_diverges_is_an_error():
    with pytest.raises(ValueError, match="not finite"):
        lists_from(fitted("bpr", GRAPH, learning_rate=1e30).score, GRAPH, 5)
