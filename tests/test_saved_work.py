"""Work that is skipped must change no result."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import fitted, graph_of, graphs, scenario
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from models import Candidates, Draws, Graph, TwoHopCandidates, recommend
from models.learned import trainer
from models.learned.recommenders import Learned
from models.ranking.translation import Translated
from models.untrained.walks import RestartingWalk
from simulation import Scenario
from simulation.study.executors.one_run import shared_trainings

QUOTAS = {"control": {}, "low": {"rerank.target": 0.2}, "high": {"rerank.target": 0.5}}


@pytest.mark.parametrize(
    ("kind", "arms", "settings", "trainings"),
    [
        ("bpr", QUOTAS, {"rerank": "group_quota"}, 2),
        ("bpr", QUOTAS, {"rerank": "group_quota", "feedback": "top"}, 1 + 3),
        ("bpr", QUOTAS, {"rerank": "group_quota", "warm_start": True}, 6),
        ("bpr", {"a": {}, "b": {"recommenders.bpr.learning_rate": 0.1}}, {}, 4),
        ("gcn", {"a": {}, "b": {"network.relabel.minority_ratio": 0.5}}, {}, 2),
        ("fairdrop", {"a": {}, "b": {"network.relabel.minority_ratio": 0.5}}, {}, 4),
        ("gcn", {"a": {}, "b": {"network.directed": True}}, {}, 4),
    ],
)
def test_arms_share_the_trainings_that_are_alike(run, monkeypatch, kind, arms, settings, trainings):
    study = scenario(recommenders=[{"kind": kind, "epochs": 2}], steps=2, arms=arms, **settings)
    fits, fit = [], Learned.fit
    monkeypatch.setattr(Learned, "fit", lambda *given: fits.append(fit(*given)))
    shared = run(study, False).metrics
    assert len(fits) == trainings * study.replicates and not shared_trainings._trained
    monkeypatch.setattr(Scenario, "can_share", lambda *given: False)
    pd.testing.assert_frame_equal(shared, run(study, False).metrics, check_exact=True)


def test_wtf_never_holds_everyones_pagerank_at_once(monkeypatch):
    asked, score = [], RestartingWalk.score
    monkeypatch.setattr(RestartingWalk, "score", lambda s, u: asked.append(len(u)) or score(s, u))
    fitted("wtf", graph_of(nx.barabasi_albert_graph(900, 2, seed=0))).score(np.arange(900))
    assert sum(asked) == 900 and max(asked) <= 256


def test_rows_that_catch_up_end_where_dense_adam_puts_them(monkeypatch):
    graph = graph_of(nx.barabasi_albert_graph(600, 3, seed=0))

    def table(epochs=3):
        return fitted("bpr", graph, epochs=epochs, batch_size=32)._trained.parameters["table"]

    lazy = table()
    monkeypatch.setattr(trainer, "_WORTH_WAITING", 10**9)
    dense = table()
    assert 0 < (lazy - dense).norm() < 0.01 * (dense - table(epochs=0)).norm()


@pytest.mark.parametrize("kind", ["popularity", "adamic_adar", "ppr", "bpr", "neumf", "als"])
@pytest.mark.parametrize("pool", [Candidates.among, TwoHopCandidates])
@pytest.mark.parametrize("gone", [(), (3, 40)])
def test_lists_with_cold_users_or_few_candidates_are_those_of_all_scores(kind, pool, gone):
    trained_on, people = np.setdiff1d(range(70), [10] * len(gone)), np.setdiff1d(range(75), gone)
    network = nx.barabasi_albert_graph(75, 3, seed=0)
    then, now = (
        graph_of(nx.convert_node_labels_to_integers(network.subgraph(each), ordering="sorted"))
        for each in (trained_on, people)
    )
    recommender, scores = fitted(kind, then), np.zeros((75, 75))
    scores[np.ix_(trained_on, trained_on)] = csr_array(
        recommender.score(np.arange(then.size))
    ).toarray()
    candidates = pool(now, np.isin(people, trained_on))
    ours, expected = (
        recommend(score, now, candidates, 10, Draws(0)).items
        for score in (
            Translated(recommender.scores_for_selection(), people, trained_on),
            scores[np.ix_(people, people)].__getitem__,
        )
    )
    assert (ours == expected).all()


@pytest.mark.parametrize("kind", ["common_neighbors", "common_followed", "jaccard", "adamic_adar"])
@given(st.booleans().flatmap(lambda directed: st.tuples(*[graphs(directed=directed)] * 2)))
def test_mutual_friends_of_candidates_are_those_of_the_whole_product(kind, pair):
    """Also of candidates on another network, as after steps without training."""
    trained, later = sorted(pair, key=lambda graph: -graph.size)
    later = Graph.from_links(later.links(), trained.minority, trained.is_directed)
    recommender, users = fitted(kind, trained), np.arange(trained.size)
    cells = TwoHopCandidates(later).narrowed(users)
    found = recommender.scores_for_selection().among(users, cells)
    assert found.toarray() == pytest.approx(recommender.score(users).toarray() * cells.toarray())
