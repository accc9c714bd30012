"""Quotas, FairDrop and acceptance across any number of groups."""

import networkx as nx
import numpy as np
import pytest
from helpers import bba, finished, fitted, graph_of, lists_from, scenario, written
from hypothesis import given
from hypothesis import strategies as st

from models import Draws, Groups
from models.learned.cpu_ops import CpuOps
from models.learned.recommenders import FairDrop
from models.rerankers.balanced_orders import balanced_orders
from models.rerankers.group_quota import GroupQuota
from simulation import InputError, Scenario
from simulation.scenario.yaml_text import to_yaml

THREE = bba(minority_ratio=None, groups={"a": 0.5, "b": 0.3, "c": 0.2})


def in_groups(count, protected=()):
    labels = np.char.add("g", (np.arange(900) % count).astype(str))
    return graph_of(nx.barabasi_albert_graph(900, 3, 0), Groups.from_labels(labels, protected))


def prefix_counts(codes, groups):
    return np.cumsum(codes[..., None] == np.arange(groups), axis=-2)


def reranked(graph, **settings):
    lists = lists_from(fitted("popularity", graph).score, graph, 30, GroupQuota(**settings))
    return lists, prefix_counts(graph.groups.codes[lists.items], len(graph.groups.labels))


@given(st.lists(st.integers(0, 30), min_size=1, max_size=12).filter(any), st.integers(1, 40))
def test_every_prefix_is_within_one_of_each_target_and_the_mean_is_on_it(weights, length):
    targets = np.array(weights) / sum(weights)
    counts = prefix_counts(balanced_orders(tuple(targets), length), len(weights))
    due = np.arange(1, length + 1)[:, None] * np.array(weights)  # in whole numbers, so exactly
    assert (counts >= due // sum(weights)).all() and (counts <= -(-due // sum(weights))).all()
    assert np.abs(counts.mean(axis=0) - due / sum(weights)).max() < 0.001


@pytest.mark.parametrize("protected", [(), ("g1",)])
def test_a_target_for_each_group_where_detgreedy_falls_short(protected):
    graph, targets = in_groups(4, protected), {"g3": 0.1, "G0": 0.4, "g1": 0.4, "g2": 0.1}
    due = np.arange(1, 31)[:, None] * [0.4, 0.4, 0.1, 0.1]
    lists, counts = reranked(graph, target=targets)
    assert np.abs(counts - due).max() < 1 and np.abs(counts.mean(axis=0) - due).max() < 0.06
    for row in lists.items[:20]:  # and within a group, the best come first
        assert all(
            (np.diff(graph.degree[row[graph.groups.codes[row] == g]]) <= 0).all() for g in range(4)
        )
    sampled = reranked(graph, target=targets, method="sampled")[1]
    assert sampled[:, -1].mean(axis=0) == pytest.approx(due[-1], abs=0.3)
    # Geyik et al.'s own example: the two small groups have the best candidates.
    scores = np.broadcast_to(graph.groups.codes.astype(float), (900, 900))
    greedy = lists_from(scores.__getitem__, graph, 30, GroupQuota(target=targets, method="greedy"))
    assert (prefix_counts(graph.groups.codes[greedy.items], 4) < np.floor(due)).any()


def test_detgreedy_keeps_three_groups_between_floor_and_ceiling():
    counts = reranked(in_groups(3), target={"g0": 0.6, "g1": 0.3, "g2": 0.1}, method="greedy")[1]
    assert np.abs(counts - np.arange(1, 31)[:, None] * [0.6, 0.3, 0.1]).max() < 1


def test_parity_a_number_and_at_least_among_many_groups():
    graph = in_groups(6, ["g0", "g4"])
    assert (reranked(graph, target="parity")[1][:, -1] == 5).all()
    assert (reranked(graph, target=0.5)[1][:, -1, [0, 4]].sum(axis=1) == 15).all()
    counts = reranked(graph, at_least=True)[1][:, -1]
    assert (counts[:, [0, 4]] >= 5).all() and (counts < 5).any()


def test_a_target_by_name_is_the_number_for_two_groups():
    by_name = {"kind": "group_quota", "target": {"majority": 0.6, "minority": 0.4}}
    number = {"kind": "group_quota", "target": 0.4}
    assert (finished(rerank=by_name).lists.items == finished(rerank=number).lists.items).all()


@pytest.mark.parametrize("sweep", [None, {"steps": [1, 2]}])
def test_a_mapping_by_group_replaces_a_dotted_key_changes_a_part_and_both_load_again(sweep):
    shares, rates = THREE["groups"], {"a": 0.1, "b": {"a": 0.2}}
    arms = {
        "base": {},
        "whole": {"feedback": {"cross_group_rate": {"b": 0.5}}},
        "part": {"feedback.cross_group_rate.b.c": 0.3, "rerank.target.a": 0.3},
        "other": {"network.groups": {"a": 0.5, "b": 0.2, "c": 0.3}},
    }
    arms["part"]["rerank.target.b"] = 0.5
    study = scenario(
        network=THREE,
        rerank={"kind": "group_quota", "target": shares},
        feedback={"kind": "top", "cross_group_rate": rates},
        arms=arms,
        sweep=sweep,
    )
    assert study.arm("whole").feedback.cross_group_rate == {"b": 0.5}
    assert study.arm("part").feedback.cross_group_rate == {"a": 0.1, "b": {"a": 0.2, "c": 0.3}}
    assert study.arm("part").rerank.target == {"a": 0.3, "b": 0.5, "c": 0.2}
    again = Scenario.load(written("again.yaml", to_yaml(study.resolved())))
    for key, arm in study.variants.items():
        assert again.variants[key].description() == arm.description()


def test_fairdrop_favours_links_between_any_two_groups():
    graph = in_groups(3, ["g0"])
    net = FairDrop(delta=0.5).build(graph, CpuOps("cpu", np.random.default_rng(0)))
    net.begin_epoch(0)
    rows, columns = graph.adjacency.nonzero()
    assert ((net.positives[rows, columns] == 1) == (rows % 3 != columns % 3)).all()


def test_a_rate_for_each_pair_of_groups():
    rates = {"a": {"b": 0.1, "C": 0.2}, "b": 0.5}
    feedback = {"kind": "top", "active_share": 1, "cross_group_rate": rates}
    sim = finished(network=THREE, steps=1, feedback=feedback, recommenders="random")
    offers, codes = sim.feedback_loop.offers, sim.graph.groups.codes
    expected = np.array([[1, 0.1, 0.2], [0.5, 1, 0.5], [1, 1, 1]])
    found = sim.feedback_loop.feedback.probabilities(offers, Draws(0))[:, 0]
    assert (found == expected[codes[offers.users], codes[offers.candidates[:, 0]]]).all()
    assert sim.rows[0]["offered_across"] == np.mean(
        codes[offers.users, None] != codes[offers.candidates]
    )


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"rerank.target": {"a": 0.5, "b": 0.3, "c": 0.3}}, "must sum to 1, not 1.1"),
        ({"rerank.target": {"a": 0.5, "b": 0.3, "z": 0.2}}, "no group 'z'; the groups are 'a'"),
        ({"rerank.target": {"a": 0.5, "b": 0.5}}, "the group 'c' needs a value too"),
        ({"rerank.target": {"a": 1.5, "b": -0.5, "c": 0}}, "rerank.target.a"),
        ({"rerank.target": 0.3}, "a number as target needs a minority"),
        ({"rerank.at_least": True}, "at_least needs a minority"),
        ({"rerank": "fa_ir"}, "fa_ir needs a minority"),
        ({"feedback.cross_group_rate": {"a": {"z": 0.5}}}, "feedback: there is no group 'z'"),
        ({"feedback.cross_group_rate": {"a": {"a": 0.5}}}, "not within 'a'"),
        ({"measures": "pagerank_top"}, "measures: pagerank_top needs a minority"),
        ({"goal": {"measure": "mv", "at_least": 0.3}}, "goal.measure: mv needs a minority"),
    ],
)
def test_settings_that_do_not_fit_the_groups_are_refused_before_any_run(settings, problem):
    with pytest.raises(InputError, match=problem):
        scenario(network=THREE, rerank="group_quota", feedback="top").override(settings)
