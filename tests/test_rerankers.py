import itertools
import math

import networkx as nx
import numpy as np
import pytest
from helpers import ON_PEOPLE, bba, finished, fitted, graph_of, lists_from, stepped
from pytest import approx
from scipy import stats
from sklearn.mixture import GaussianMixture

from models import Reranker
from models.catalog import RECOMMENDERS, RERANKERS
from models.rerankers.cluster_quota import ClusterQuota
from models.rerankers.fa_ir import FaIr, adjusted_alpha, failure_chance, minimum_protected
from models.rerankers.group_quota import GroupQuota
from models.rerankers.mixture import Mixture
from simulation import Simulation

SIZE = 1500
GRAPH = graph_of(
    nx.barabasi_albert_graph(SIZE, 3, 0), np.random.default_rng(0).permutation(SIZE) < 450
)
NOISE = np.random.default_rng(1).random((SIZE, SIZE))
BURIED = NOISE - GRAPH.minority  # the minority's best comes after the whole majority
RANKS = np.arange(1, 41)


def minority_counts(reranker, scores=BURIED):
    """By user and prefix."""
    return GRAPH.minority[lists_from(scores.__getitem__, GRAPH, 40, reranker).items].cumsum(axis=1)


@pytest.mark.parametrize("method", ["systematic", "greedy"])
@pytest.mark.parametrize(
    ("target", "share"), [("proportional", 0.3), ("parity", 0.5), (0.13, 0.13), (0, 0), (1, 1)]
)
def test_every_prefix_is_within_one_of_the_target(method, target, share):
    counts = minority_counts(GroupQuota(target=target, method=method))
    assert np.abs(counts - RANKS * share).max() < 1


@pytest.mark.parametrize("method", ["systematic", "sampled"])
def test_every_rank_meets_the_target_on_average(method):
    slots = np.diff(minority_counts(GroupQuota(target=0.22, method=method)), prepend=0)
    assert slots.mean(axis=0) == approx(np.full(40, 0.22), abs=0.04)


def test_sampled_slots_are_independent():
    totals = minority_counts(GroupQuota(target=0.3, method="sampled"))[:, -1]
    assert totals.var() == approx(40 * 0.3 * 0.7, rel=0.12)


def det_greedy(ranking, share, length):
    queues, shares, result = (
        [[p for p in ranking if GRAPH.minority[p] == g] for g in (0, 1)],
        [1 - share, share],
        [],
    )
    for i in range(1, length + 1):
        counts = [sum(GRAPH.minority[p] == g for p in result) for g in (0, 1)]
        below_least = [g for g in (0, 1) if counts[g] < math.floor(i * shares[g])]
        below_most = [g for g in (0, 1) if counts[g] < math.ceil(i * shares[g])]
        result.append(
            queues[min(below_least or below_most, key=lambda g: ranking.index(queues[g][0]))].pop(0)
        )
    return result


def test_greedy_is_detgreedy():
    rankings = lists_from(NOISE.__getitem__, GRAPH, 200).items[:40].tolist()
    lists = lists_from(
        NOISE.__getitem__, GRAPH, 20, GroupQuota(target=0.375, method="greedy")
    ).items
    assert lists[:40].tolist() == [det_greedy(ranking, 0.375, 20) for ranking in rankings]


@pytest.mark.parametrize("method", ["systematic", "sampled", "greedy"])
def test_at_least_only_promotes_the_minority(method):
    exact, floor = (GroupQuota(target=0.3, method=method, at_least=flag) for flag in (False, True))
    assert (minority_counts(floor) == minority_counts(exact)).all()
    assert (minority_counts(floor, NOISE) >= minority_counts(None, NOISE)).all()
    assert (minority_counts(floor, -BURIED) == RANKS).all()


def test_each_group_keeps_its_order_and_an_exhausted_one_yields():
    graph = graph_of(nx.empty_graph(8), [0, 0, 0, 0, 0, 0, 1, 1])
    scores = np.tile(-np.arange(8.0), (8, 1))
    lists = lists_from(scores.__getitem__, graph, 8, GroupQuota(target=1))
    assert lists.items[0].tolist() == [6, 7, 1, 2, 3, 4, 5, -1]
    assert lists.plain[0].tolist() == [1, 2, 3, 4, 5, 6, 7, -1]


def test_fa_irs_published_table():
    needed = [0] * 8 + [1] * 6 + [2] * 5 + [3]
    assert minimum_protected(20, 0.25, 0.1).tolist() == needed
    assert (minority_counts(FaIr(target=0.25, adjust=False))[:, :20] == needed).all()
    assert (minority_counts(FaIr(target=0.25), -BURIED) == RANKS).all()


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9, 1])
def test_fa_irs_table_against_scipy(share):
    expected = [np.argmax(stats.binom.cdf(range(i + 1), i, share) > 0.05) for i in range(1, 61)]
    assert minimum_protected(60, share, 0.05).tolist() == expected


def test_fa_irs_failure_chance_against_every_possible_list():
    needed, lists = (
        minimum_protected(12, 0.6, 0.1),
        np.array(list(itertools.product([0, 1], repeat=12))),
    )
    chances = np.where(lists, 0.6, 0.4).prod(axis=1)
    assert failure_chance(needed, 0.6) == approx(
        chances[(lists.cumsum(axis=1) < needed).any(axis=1)].sum()
    )


def test_fa_ir_alters_alpha_of_fair_lists_once_adjusted():
    def altered(**settings):
        lists = lists_from(NOISE.__getitem__, GRAPH, 100, FaIr(**settings))
        return (lists.items != lists.plain).any(axis=1).mean()

    assert altered() == approx(0.1, abs=0.03)
    assert altered(adjust=False) > 0.25
    assert (
        0.09
        < failure_chance(minimum_protected(100, 0.3, adjusted_alpha(100, 0.3, 0.1)), 0.3)
        <= 0.1
    )


def test_the_mixture_against_scikit_learn():
    start, ours = Mixture.starts(GRAPH.degree, 3)[0], Mixture.fit(GRAPH.degree, 3)
    theirs = GaussianMixture(
        3,
        covariance_type="spherical",
        reg_covar=1,
        tol=1e-13,
        max_iter=9999,
        weights_init=start.weights,
        means_init=start.means[:, None],
        precisions_init=1 / start.variances,
    ).fit(GRAPH.degree[:, None].astype(float))
    assert ours.weights == approx(theirs.weights_, rel=1e-4)
    assert ours.means == approx(theirs.means_.ravel(), rel=1e-4)
    assert ours.variances == approx(theirs.covariances_, rel=1e-4)


def test_the_fit_escapes_poor_local_optima():
    # From the first start alone, the last five are 0.57, 0.56, 0.85, 0.52 and 0.82.
    simulation = Simulation("popularity_quota", "popularity", arm="fitted_quota")
    lowest = [Mixture.fit(s.graph.degree, 3).weights[0] for s in stepped(simulation)]
    assert np.abs(np.diff(lowest)).max() < 0.1


def test_clusters_are_intervals_even_where_a_wide_component_wins_on_both_sides():
    mixture = Mixture(np.array([0.5, 0.5]), np.array([10.0, 30.0]), np.array([1.0, 400.0]))
    assert mixture.clusters(np.array([0, 10, 12, 14, 90])).tolist() == [0, 0, 0, 1, 1]


def test_clusters_are_ordered_by_popularity_and_owe_nothing_to_chance():
    clusters = ClusterQuota().classify(GRAPH)
    in_order = clusters[np.argsort(GRAPH.degree)]
    assert (np.diff(in_order) >= 0).all() and set(in_order) == {0, 1, 2}
    shuffled = np.random.default_rng(3).permutation(SIZE)
    assert (Mixture.fit(GRAPH.degree[shuffled], 3).clusters(GRAPH.degree) == clusters).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "network", [nx.empty_graph(5), nx.cycle_graph(9), nx.star_graph(9), nx.complete_graph(4)]
)
@pytest.mark.parametrize("reranker", [ClusterQuota(), GroupQuota(), FaIr()])
def test_degenerate_networks_keep_all_their_candidates(network, reranker):
    graph = graph_of(network)
    lists = lists_from(fitted("popularity", graph).score, graph, 12, reranker)
    assert (np.sort(lists.items) == np.sort(lists.plain)).all()


@pytest.mark.parametrize("weights", [None, [0.9, 0.07, 0.03]])
def test_cluster_counts_fit_the_multinomial(weights):
    quota = ClusterQuota(weights=weights)
    slots = quota.classify(GRAPH)[
        lists_from(fitted("popularity", GRAPH).score, GRAPH, 10, quota).items
    ]
    weights = Mixture.fit(GRAPH.degree, 3).weights if weights is None else np.array(weights)
    assert stats.chisquare(np.bincount(slots.ravel()), weights * slots.size).pvalue > 0.001
    assert (slots == 0).sum(axis=1).var() == approx(10 * weights[0] * (1 - weights[0]), rel=0.15)


def test_a_cluster_quota_lowers_popularity_bias():
    plain, quota = (
        finished(steps=1, network=bba(nodes=1000), recommenders="popularity", rerank=rerank).metrics
        for rerank in (None, "cluster_quota")
    )
    assert (plain["delta_gap"] > 100).all() and (quota["delta_gap"] < 0).all()
    assert (plain["kept"] == 1).all() and (quota["kept"] < 0.5).all()


@pytest.mark.parametrize("rerank", RERANKERS)
@pytest.mark.parametrize("kind", ON_PEOPLE)
def test_every_reranker_works_with_every_recommender(kind, rerank):
    recommender = {"kind": kind, "epochs": 1} if ".learned." in RECOMMENDERS[kind] else kind
    plain, quota = (
        finished(steps=1, recommenders=recommender, rerank=each).lists for each in (None, rerank)
    )
    assert (quota.plain == plain.items).all() and (quota.items != plain.items).any()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lists: np.repeat(lists[:, :1], lists.shape[1], axis=1),
        lambda lists: np.roll(lists, 1, axis=0),
        lambda lists: np.where(np.arange(lists.shape[1]) > 2, -1, lists),
        lambda lists: lists[:, :3],
    ],
)
def test_a_faulty_reranker_is_caught(spoil):
    class Faulty(Reranker):
        def rerank(self, shortlists, draws):
            return spoil(shortlists.best())

    with pytest.raises(ValueError, match="re-rank"):
        minority_counts(Faulty())
