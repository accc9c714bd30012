"""The tuned and the plain parts of training, against each other and against torch."""

from importlib import import_module
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pytest
import torch
from helpers import DEVICES, LEARNED, fitted, graph_of, graphs
from hypothesis import given
from karate import GRAPH, ITEMS, SIZE, USERS, net_of
from pytest import approx
from scipy import stats
from torch.testing import assert_close

from models import Candidates, Draws, Training, recommend
from models.catalog import RECOMMENDERS
from models.learned import adam, cpu_loops, receptive_fields, trainer
from models.learned.cpu_ops import CpuOps
from models.learned.ops import Ops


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
