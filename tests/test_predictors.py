"""The rating predictors, against Surprise."""

from collections import defaultdict
from pkgutil import resolve_name
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import surprise
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from models import Ratings, Training
from models.catalog import RECOMMENDERS
from models.predictors.knn import _least_priority
from models.ratings import rows_of
from simulation import Scenario, Simulation

COSINE = {"sim_options": {"name": "cosine", "user_based": True}, "verbose": False}
PEERS = {
    "user_item_avg": lambda: surprise.BaselineOnly(verbose=False),
    "user_knn": lambda: surprise.KNNBasic(**COSINE),
    "user_knn_avg": lambda: surprise.KNNWithMeans(**COSINE),
    "nmf": lambda: surprise.NMF(random_state=0),
}


def fitted(kind, ratings, rng=None, **settings):
    predictor = resolve_name(RECOMMENDERS[kind])(**settings)
    predictor.fit(ratings, Training(rng or np.random.default_rng(0)))
    return predictor


def fitted_peer(kind, ratings):
    values = ratings.values
    table = pd.DataFrame({"user": rows_of(values), "item": values.indices, "rating": values.data})
    data = surprise.Dataset.load_from_df(table, surprise.Reader(rating_scale=ratings.scale))
    return PEERS[kind]().fit(data.build_full_trainset())


def peers_predictions(peer, wanted):
    return np.array(
        [peer.predict(*cell).est for cell in zip(rows_of(wanted), wanted.indices, strict=True)]
    )


def range_over_ties(peer, user, item, centred):
    """The least and greatest estimate that any choice among equally similar neighbours gives."""
    train = peer.trainset
    user, raters = train.to_inner_uid(user), train.ir[train.to_inner_iid(item)]
    by_similarity = defaultdict(list)
    for other, rating in raters:
        by_similarity[round(peer.sim[user, other], 8)].append(
            rating - (peer.means[other] if centred else 0)
        )
    for downwards in (False, True):
        ordered = [
            (s, r)
            for s in sorted(by_similarity)[::-1]
            for r in sorted(by_similarity[s], reverse=downwards)
        ]
        weights, ratings = np.array(ordered[:40]).T
        yield np.clip(
            np.average(ratings, weights=weights) + (peer.means[user] if centred else 0), 1, 1000
        )


@pytest.fixture(scope="module")
def lastfm(real_data):
    """One split's training ratings, and its held-out ones."""
    real_data("lastfm")
    simulation = Simulation(Scenario.load("music_quotas"))
    simulation.step()
    cells = simulation.world.table("ratings", None)
    held = cells["held_out"]
    places = cells["user"].places[held], cells["item"].places[held]
    return simulation.graph, csr_array(
        (cells["rating"][held], places), simulation.graph.values.shape
    )


@pytest.mark.parametrize("kind", ["user_item_avg", "user_knn", "user_knn_avg"])
def test_on_lastfm_predictions_are_surprises_apart_from_ties(lastfm, kind):
    ratings, held_out = lastfm
    users, items = rows_of(held_out), held_out.indices
    assert (ratings.item_degree[items] == 0).any() and (ratings.degree[users] == 0).any()
    assert (ratings.degree == 1).any() and (
        ratings.values.max(axis=1).toarray()[ratings.degree > 1] == 1
    ).any()
    peer = fitted_peer(kind, ratings)
    ours, theirs = fitted(kind, ratings).predict(held_out), peers_predictions(peer, held_out)
    differing = np.flatnonzero(np.abs(ours - theirs) > 1e-4)
    assert len(differing) <= (kind != "user_item_avg") * 0.1 * len(ours)
    for cell in differing:
        least, most = range_over_ties(peer, users[cell], items[cell], kind == "user_knn_avg")
        assert (
            least - 1e-4
            <= min(ours[cell], theirs[cell])
            < max(ours[cell], theirs[cell])
            <= most + 1e-4
        )


def test_on_lastfm_nmf_has_surprises_error(lastfm):
    ratings, held_out = lastfm
    ours, theirs = (
        fitted("nmf", ratings).predict(held_out),
        peers_predictions(fitted_peer("nmf", ratings), held_out),
    )
    assert np.abs(ours - held_out.data).mean() == pytest.approx(
        np.abs(theirs - held_out.data).mean(), rel=0.02
    )


@st.composite
def small_ratings(draw):
    """With room for unseen users and items, users with one item, and equal ratings."""
    cells = draw(
        st.dictionaries(
            st.tuples(st.integers(0, 5), st.integers(0, 6)), st.integers(1, 5), min_size=1
        )
    )
    return Ratings.from_triples(*zip(*cells, strict=True), list(cells.values()), (7, 8))


@pytest.mark.parametrize("kind", PEERS)
@given(small_ratings())
def test_every_prediction_on_small_tables_is_surprises(kind, ratings):
    peer, rng = fitted_peer(kind, ratings), None
    if kind == "nmf":  # from Surprise's own random start
        start, train, starts = np.random.RandomState(0), peer.trainset, []
        for count, own, raw in [
            (7, train.all_users(), train.to_raw_uid),
            (8, train.all_items(), train.to_raw_iid),
        ]:
            starts.append(np.ones((count, 15)))
            starts[-1][list(map(raw, own))] = start.uniform(0, 1, (len(own), 15))
        rng = SimpleNamespace(uniform=lambda *args: starts.pop(0))
    predictor, everything = fitted(kind, ratings, rng), csr_array(np.ones((7, 8)))
    expected = peers_predictions(peer, everything)
    assert predictor.predict(everything) == pytest.approx(expected)
    assert predictor.score(np.array([6, 2, 0])) == pytest.approx(expected.reshape(7, 8)[[6, 2, 0]])


@given(st.lists(st.integers(0, 30), min_size=1), st.integers(1, 8))
def test_the_quickselect_finds_what_sorting_finds(priorities, most):
    positive = sorted(filter(None, priorities), reverse=True)
    found = _least_priority(
        np.arange(len(priorities)), np.array(priorities), most, np.empty(len(priorities), np.int64)
    )
    assert found == (positive[most - 1] if len(positive) > most else 1)


def test_equally_similar_neighbours_are_chosen_at_random_and_not_by_position():
    users, ratings = [0, *range(1, 6), *range(1, 6)], [3, *[7] * 5, *range(1, 6)]
    data = Ratings.from_triples(users, [0] * 6 + [1] * 5, ratings, (6, 2))
    chosen = [
        fitted("user_knn", data, np.random.default_rng(seed), neighbors=1).score(np.array([0]))[
            0, 1
        ]
        for seed in range(500)
    ]
    assert np.bincount(np.rint(chosen).astype(int))[1:] / 500 == pytest.approx([0.2] * 5, abs=0.06)
