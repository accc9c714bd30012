from dataclasses import replace
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import LEARNED, fitted, graph_of, graphs, lists_from
from hypothesis import given
from pytest import approx
from scipy import stats
from scipy.sparse import csr_array, random_array
from torch.nn import functional as f
from torch.testing import assert_close

from models import Training
from models.catalog import RECOMMENDERS
from models.learned import trainer
from models.learned.cpu_ops import CpuOps
from models.learned.negatives import NegativeSampler
from models.learned.ops import Ops

SIZE = 34
GRAPH = graph_of(nx.karate_club_graph())
EDGES = torch.tensor(np.array(GRAPH.adjacency.nonzero())).long()
USERS = EDGES[0].repeat(2, 1)
ITEMS = torch.stack([EDGES[1], (7 * EDGES[1] + 3) % SIZE])
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def net_of(kind, graph=GRAPH, ops=CpuOps, device="cpu", **settings):
    net = resolve_name(RECOMMENDERS[kind])(**settings).build(
        graph, ops(device, np.random.default_rng(0))
    )
    rng = np.random.default_rng(1)
    for parameter in net.parameters():  # biases start at 0, where a mistake would not show
        parameter.data += net.ops.tensor(rng.normal(0, 0.1, parameter.shape)).float()
    return net.eval()


def assert_same_maths(net, expected_loss, expected_scores):
    loss, parameters = net.loss(USERS, ITEMS), list(net.parameters())
    assert_close(loss, expected_loss)
    assert_close(
        *(torch.autograd.grad(each, parameters) for each in (loss, expected_loss)),
        atol=1e-6,
        rtol=1e-4,
    )
    with torch.no_grad():
        assert net.scorer()(np.arange(SIZE)) == approx(expected_scores.numpy(force=True), abs=1e-5)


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
    for first, second, bias in zip(net.on_sums, net.on_products, net.biases, strict=True):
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
    assert net.scorer()(np.arange(9)) == approx(net_of("gcn", graph).scorer()(np.arange(9)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", LEARNED)
def test_the_gpus_primitives_train_as_the_cpus_do(kind, device, monkeypatch):
    settings = {"epochs": 5, **({"dropout": 0} if kind in ("neumf", "ngcf") else {})}
    monkeypatch.setattr(CpuOps, "dropout", Ops.dropout)  # which would use up other random numbers
    expected = fitted(kind, GRAPH, **settings).score(np.arange(SIZE))
    monkeypatch.setattr(trainer, "CpuOps", Ops)
    recommender = resolve_name(RECOMMENDERS[kind])(**settings)
    recommender.fit(GRAPH, Training(np.random.default_rng(0), device))
    assert recommender.score(np.arange(SIZE)) == approx(expected, abs=2e-3)


@pytest.mark.parametrize("ops", [Ops, CpuOps])
def test_dropout_keeps_the_mean_and_its_mask_for_the_gradient(ops):
    ops, values = ops("cpu", np.random.default_rng(0)), torch.ones(500, 400, requires_grad=True)
    dropped = ops.dropout(values, 0.1)
    assert dropped.unique().tolist() == approx([0, 1 / 0.9])
    assert dropped.mean().item() == approx(1, abs=0.003)
    assert_close(torch.autograd.grad(dropped.sum(), values)[0], dropped)
    assert (ops.dropout(values, 0.1) != dropped).float().mean().item() == approx(0.18, abs=0.005)


def test_the_update_is_torchs_adam():
    ours, theirs = net_of("neumf"), net_of("neumf")
    update, optimiser = (
        trainer._Adam(list(ours.parameters()), 0.001),
        torch.optim.Adam(theirs.parameters()),
    )
    for _ in range(5):
        update(ours.loss(USERS, ITEMS))
        optimiser.zero_grad()
        theirs.loss(USERS, ITEMS).backward()
        optimiser.step()
    assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-5, rtol=0)


@given(graphs(most=8))
def test_negatives_are_uniform_over_what_is_not_a_link(graph):
    excluded, rng = graph.excluded, np.random.default_rng(0)
    sampler, allowed = NegativeSampler(excluded), excluded.toarray() == 0
    assert sampler.choices.tolist() == allowed.sum(axis=1).tolist()
    if allowed.any():
        users, counts = sampler.users_of_pairs((2, 5000), rng), np.zeros(allowed.shape)
        np.add.at(counts, (users, sampler.items_for(users, rng)), 1)
        assert not counts[~allowed].any()
        assert stats.chisquare(counts[allowed]).pvalue > 1e-4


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


def test_training_that_diverges_is_an_error():
    with pytest.raises(ValueError, match="not finite"):
        lists_from(fitted("bpr", GRAPH, learning_rate=1e30).score, GRAPH, 5)
