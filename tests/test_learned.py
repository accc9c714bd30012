from dataclasses import replace
from importlib import import_module
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import DEVICES, LEARNED, finished, fitted, graph_of, graphs, lists_from, on_ratings
from hypothesis import given
from pytest import approx
from scipy import stats
from scipy.sparse import csr_array, random_array
from torch.nn import functional as f
from torch.testing import assert_close

from models import Candidates, Draws, Training, TwoHopCandidates, recommend
from models.catalog import RECOMMENDERS
from models.learned import adam, cpu_loops, receptive_fields, trainer
from models.learned.cpu_ops import CpuOps
from models.learned.ops import Ops

SIZE = 34
GRAPH = graph_of(nx.karate_club_graph())
EDGES = torch.tensor(np.array(GRAPH.adjacency.nonzero())).long()
USERS = EDGES[0].repeat(2, 1)
ITEMS = torch.stack([EDGES[1], (7 * EDGES[1] + 3) % SIZE])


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


class PlainOps(Ops):
    """What a GPU runs, with the CPU's random draws."""

    def permutation(self, size):
        return CpuOps.permutation(self, size).to(self.device)

    def uniform(self, shape, dtype=torch.float64):
        return CpuOps.uniform(self, shape, dtype).to(self.device)

    def below(self, limit, shape):
        return CpuOps.below(self, limit, shape).to(self.device)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("kind", LEARNED)
def test_the_gpus_primitives_train_as_the_cpus_do(kind, device, monkeypatch):
    settings = {"epochs": 5, **({"dropout": 0} if kind in ("neumf", "ngcf") else {})}
    expected = fitted(kind, GRAPH, **settings).score(np.arange(SIZE))
    monkeypatch.setattr(trainer, "ops_for", lambda device: PlainOps)
    recommender = resolve_name(RECOMMENDERS[kind])(**settings)
    recommender.fit(GRAPH, Training(np.random.default_rng(0), device))
    assert recommender.score(np.arange(SIZE)) == approx(expected, abs=2e-3)


@pytest.mark.parametrize("kind", ["bpr", "neumf", "ngcf"])
def test_reusing_a_gradients_memory_between_small_batches_changes_no_bit(kind, monkeypatch):
    settings = {"epochs": 1, "batch_size": 2}
    reused = fitted(kind, GRAPH, **settings).score(np.arange(SIZE))
    monkeypatch.setattr(CpuOps, "_zeros_for", lambda self, table, *rows: torch.zeros_like(table))
    assert (reused == fitted(kind, GRAPH, **settings).score(np.arange(SIZE))).all()


@pytest.mark.parametrize("kind", LEARNED)
def test_no_operation_of_the_gpus_path_needs_a_value_on_the_host(kind, monkeypatch):
    """Tensors on the meta device have none, so `.item()`, `.cpu()` or a mask index would fail."""
    generator = torch.Generator()
    import_module("torch._dynamo")  # which meta tensors need, while Generator is still a class
    monkeypatch.setattr(torch, "Generator", lambda device: generator)
    recommender = resolve_name(RECOMMENDERS[kind])(epochs=2)
    net = recommender.build(GRAPH, Ops("meta", np.random.default_rng(0)))
    for users, items in trainer.batches(recommender, net):
        gradients = torch.autograd.grad(net.loss(users, items), list(net.parameters()))
    assert [each.shape for each in gradients] == [each.shape for each in net.parameters()]


@pytest.mark.parametrize("name", ["linear_relu_dropout", "leaky_unit_rows", "pair_terms"])
def test_a_fused_primitive_is_the_plain_one_under_the_same_dropout_mask(name, monkeypatch):
    torch.manual_seed(0)
    values, weight, bias = (torch.randn(s, requires_grad=True) for s in [(900, 50), (50, 50), 50])
    rows = torch.randint(900, (2, 900))
    arguments = {
        "linear_relu_dropout": (values, weight, bias),
        "leaky_unit_rows": (values, 0.2),
        "pair_terms": (values, *rows, bias[:25]),
    }[name]

    def tuned():
        return CpuOps("cpu", np.random.default_rng(0))

    cpu_loops.drop(tuned()._mask(0.3), (mask := torch.ones(900, 50)).numpy())
    assert mask.unique().tolist() == approx([0, 1 / 0.7]) and mask.mean() == approx(1, abs=0.01)
    monkeypatch.setattr(Ops, "dropout", lambda self, each, p: each * mask)
    found = []
    for ops in (tuned(), Ops("cpu", np.random.default_rng(0))):
        outputs = getattr(ops, name)(*arguments, 0.3)
        outputs = torch.column_stack(outputs) if isinstance(outputs, tuple) else outputs
        loss, inputs = (outputs + 1).sin().sum(), [values, weight, bias]
        found.append(
            [outputs, torch.autograd.grad(loss, inputs, allow_unused=True, retain_graph=True)]
        )
    assert_close(*found, atol=2e-3, rtol=1e-3)


def test_each_dropout_keeps_the_mean_and_has_a_mask_of_its_own():
    ones = torch.ones(500, 400)
    for ops in (each("cpu", np.random.default_rng(0)) for each in (Ops, CpuOps)):
        one, other = (
            ops.linear_relu_dropout(ones, torch.eye(400), ones[0] * 0, 0.1) for _ in range(2)
        )
        assert one.mean().item() == approx(1, abs=0.003)
        assert (one != other).float().mean().item() == approx(0.18, abs=0.005)
        for lag in (1, 2, 16, 64, 400, 2**16):
            differs = one.ravel()[lag:] != one.ravel()[:-lag]
            assert differs.float().mean().item() == approx(0.18, abs=0.005)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("layers", [1, 2, 5])
def test_ngcf_on_the_rows_that_a_batch_needs_is_ngcf_on_all(layers, directed, monkeypatch):
    graph = graph_of(nx.gnm_random_graph(900, 1800, 0, directed))
    net = net_of("ngcf", graph, layers=layers, penalty=0.1)
    users, items = torch.tensor(np.random.default_rng(0).integers(900, size=(2, 2, 40)))
    users[1], found = users[0], []
    for worth_it in (0.75, 0):
        monkeypatch.setattr(receptive_fields, "_WORTH_NARROWING", worth_it)
        assert (net.fields.of(users, layers)[-1] is net.fields.whole) == (not worth_it)
        loss = net.loss(users, items)
        found.append([loss, torch.autograd.grad(loss, list(net.parameters()))])
    assert_close(*found)


@pytest.mark.parametrize("kind", LEARNED)
def test_a_spare_core_changes_no_bit(kind, monkeypatch):
    graph, found = graph_of(nx.barabasi_albert_graph(3300, 2, 0)), []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        scorer = fitted(kind, graph, epochs=1).scores_for_selection()
        lists = recommend(scorer, graph, Candidates(graph.excluded[:700]), 20, Draws(0))
        found.append((scorer(np.arange(9)).tensor.numpy().tobytes(), lists.items.tobytes()))
    assert found[0] == found[1]


@pytest.mark.parametrize("shared_from", [1, 10**9])
def test_the_update_is_torchs_adam(shared_from, monkeypatch):
    monkeypatch.setattr(adam, "_WORTH_SHARING", shared_from)
    ours, theirs = net_of("neumf"), net_of("neumf")
    update, optimiser = (
        adam.Adam(list(ours.parameters()), 0.001),
        torch.optim.Adam(theirs.parameters()),
    )
    for _ in range(5):
        update(list(torch.autograd.grad(ours.loss(USERS, ITEMS), update.parameters)))
        optimiser.zero_grad()
        theirs.loss(USERS, ITEMS).backward()
        optimiser.step()
    assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-5, rtol=0)


@pytest.mark.parametrize("ops", [Ops, CpuOps])
@given(graphs(most=8))
def test_negatives_are_uniform_over_what_is_not_a_link(ops, graph):
    excluded = graph.excluded
    sampler, allowed = (
        ops("cpu", np.random.default_rng(0)).sampler(excluded),
        excluded.toarray() == 0,
    )
    assert sampler.choices.tolist() == allowed.sum(axis=1).tolist()
    if allowed.any():
        users, counts = sampler.users_of_pairs((2, 5000)), np.zeros(allowed.shape)
        np.add.at(counts, (users.numpy(), sampler.items_for(users).numpy()), 1)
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
