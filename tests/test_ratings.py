"""Ratings as a network: measures, feedback and the results folder."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, on_ratings, plays, stepped
from pandas.testing import assert_frame_equal
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import minmax_scale

import simulation
from models import Predictor, Reranker
from simulation import Feedback, InputError, Item, Person, Scenario, Simulation
from simulation.views.listening import listening_figures

KINDS = [
    "random",
    "popularity",
    {"kind": "bpr", "epochs": 2},
    "user_item_avg",
    "user_knn",
    "user_knn_avg",
    "nmf",
]


def test_scaling_splitting_and_groups(run):
    table = plays()
    saved = run(on_ratings(network={"scale": True}, save="networks")).saved("ratings")
    first, second = (
        saved[saved["replicate"] == n].merge(table, on=["user", "item"], suffixes=("", "_raw"))
        for n in (0, 1)
    )
    scaled = first.groupby("user")["rating_raw"].transform(minmax_scale, feature_range=(1, 1000))
    assert len(first) == len(table) and np.allclose(first["rating"], scaled)
    assert first["held_out"].sum() == second["held_out"].sum() == -(-len(table) // 5)
    assert set(first.query("held_out")["item"]) != set(second.query("held_out")["item"])
    counts = table.pivot(index="user", columns="item", values="rating").fillna(0)
    cosine = pd.Series(cosine_similarity(counts, [counts.sum()])[:, 0], counts.index)
    groups = first.groupby("user")["user_group"].first()[cosine.sort_values().index]
    assert groups.tolist() == ["low"] * 15 + ["medium"] * 16 + ["high"] * 15


class ForPeople(Feedback):
    def chances(self, offers, draws):
        return offers.graph.degree[offers.candidates] > 3


class Constant(Predictor):
    def learn(self, ratings, training):
        pass

    def estimate(self, users, wanted):
        wanted.data *= 300  # which must neither show nor spoil the held-out ratings
        return wanted.data


@pytest.mark.parametrize("candidates", ["test", "all"])
def test_measures_are_those_of_plain_pandas_on_the_saved_tables(run, candidates):
    settings = {"recommenders": Constant(), "rerank": "cluster_quota", "candidates": candidates}
    results = run(on_ratings(save=["lists", "networks"], replicates=1, **settings))
    rated, lists = results.saved("ratings"), results.saved("lists")
    popularity = rated["item"].value_counts() / rated["user"].nunique()
    held_out = rated.query("held_out")[["user", "item", "user_group", "rating"]]
    listed_pairs = set(zip(lists["user"], lists["item"], strict=True))
    assert not listed_pairs & set(
        map(tuple, rated.query("not held_out")[["user", "item"]].to_numpy())
    )
    assert (listed_pairs == set(map(tuple, held_out[["user", "item"]].to_numpy()))) == (
        candidates == "test"
    )
    for row in results.metrics.itertuples():
        own = rated if row.user_group == "all" else rated[rated["user_group"] == row.user_group]
        top, tested = (
            lists[(lists["rank"] <= row.k) & lists["user"].isin(own["user"])],
            held_out[held_out["user"].isin(own["user"])],
        )
        of_lists, of_profiles = (
            t["item"].map(popularity).groupby(t["user"]).mean()[top["user"].unique()].mean()
            for t in (top, own)
        )
        found = tested.merge(top, on=["user", "item"])
        times = top["item"].value_counts().reindex(popularity.index, fill_value=0).to_numpy()
        assert (
            row.delta_gap,
            row.mae,
            row.mae_listed,
            row.coverage,
            row.exposure_gini,
        ) == pytest.approx(
            (
                100 * (of_lists / of_profiles - 1),
                (tested["rating"] - 300).abs().mean(),
                (found["rating"] - 300).abs().mean(),
                (times > 0).mean(),
                np.abs(times - times[:, None]).mean() / (2 * times.mean()),
            ),
            nan_ok=True,
        )
        recall = (found["user"].value_counts() / tested["user"].value_counts()).fillna(0).mean()
        assert row.recall == pytest.approx(recall if candidates == "all" else np.nan, nan_ok=True)
    by_popularity = results.saved("popularity").set_index("listeners")
    expected = lists.query("rank <= 5")["item"].map(rated["item"].value_counts()).value_counts()
    assert by_popularity["recommended"][lambda times: times > 0].to_dict() == expected.to_dict()
    assert by_popularity["cluster"].is_monotonic_increasing and by_popularity["items"].sum() == len(
        popularity
    )


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("candidates", ["test", "all"])
def test_every_recommender_ranks_by_its_scores_and_only_predictors_have_errors(kind, candidates):
    done = finished(on_ratings(recommenders=[kind], candidates=candidates))
    scores = done.recommender.score(done.graph.people)
    scores = scores if isinstance(scores, np.ndarray) else scores.toarray()
    for own, items in zip(scores, done.lists.items, strict=True):
        assert (np.diff(own[items[items >= 0]]) <= 1e-6).all()
    assert (
        done.metrics["mae"].notna().all()
        == (kind in KINDS[3:])
        == done.metrics["mae"].notna().any()
    )
    assert done.metrics["user_group"].tolist() == ["low", "medium", "high", "all"] * 2


def test_no_recommender_learns_from_held_out_ratings():
    done = finished(on_ratings(recommenders="popularity"))
    assert (
        done.recommender.score(np.array([0]))[0].tolist()
        == done.graph.adjacency.sum(axis=0).tolist()
    )
    assert done.graph.popularity.sum() == len(plays()) > done.graph.values.nnz


def test_an_accepted_item_takes_the_users_median_and_shifts_popularity():
    seen = []

    class Listener(Person):
        def accepts(self, offer):
            seen.append(offer.candidate)
            assert offer.candidate not in self.friends and len(self.friends) == self.degree
            return super().accepts(offer)

    feedback = {"kind": "top", "active_share": 1}
    running = Simulation(
        on_ratings(steps=2, feedback=feedback, recommenders="popularity", agent=Listener)
    )
    states = [(s.graph, s.lists.items[:, 0].copy()) for s in stepped(running)]
    (before, firsts), (after, _) = states
    old, new = before.values.toarray(), after.values.toarray()
    for user, item in enumerate(firsts):
        old[user, item] = np.median(
            old[user][old[user] > 0] if before.degree[user] else before.values.data
        )
    assert (old == new).all()
    everything = {*zip(plays()["user"], plays()["item"], strict=True)}
    everything |= {*zip(running.graph.ids, running.world.item_ids[firsts], strict=True)}
    assert after.popularity.sum() == len(everything) < len(plays()) + len(firsts)
    assert isinstance(seen[0], Item) and seen[0].popularity > 1
    table = running.metrics.query("k == 3")
    assert table["accepted"].tolist() == table["users"].tolist() == [15, 16, 15, 46] * 2
    assert table["recall"].notna().tolist() == [True] * 4 + [False] * 4


def test_a_simulation_can_be_pickled_and_exported():
    running = Simulation(on_ratings(steps=2, feedback="top"))
    running.step()
    copy = pickle.loads(pickle.dumps(running))
    assert running.to_networkx().number_of_edges() == running.graph.values.nnz
    running.step(), copy.step()
    assert_frame_equal(running.metrics, copy.metrics)


def test_the_order_of_rows_the_way_of_saving_and_the_workers_change_nothing(run):
    settings = {"recommenders": KINDS[3:], "feedback": "top", "steps": 2, "rerank": "cluster_quota"}
    table = plays().assign(rating=lambda t: t["rating"] / 4)
    table[::-1].rename(columns=str.upper).to_csv("plays.csv", sep=";", decimal=",", index=False)
    one, two = (
        run(on_ratings(table, **settings)),
        run(on_ratings("plays.csv", **settings), workers=2),
    )
    assert (one.path / "metrics.csv").read_bytes() == (two.path / "metrics.csv").read_bytes()


class Alternating(Reranker):
    works_on = ("ratings",)

    def classify(self, graph):
        return graph.items % 2

    def rerank(self, shortlists, draws):
        return shortlists.best()


def test_classes_that_are_no_intervals_of_popularity_are_counted_as_they_are(run):
    table = run(on_ratings(rerank=Alternating(), replicates=1)).saved("popularity")
    assert (
        table.groupby("cluster")["items"].sum().tolist()
        == np.bincount(np.arange(plays()["item"].nunique()) % 2).tolist()
    )


def test_an_error_that_some_replicate_lacks_is_no_mean_and_shifts_no_column(run):
    results = run(on_ratings(candidates="test"))
    table = results.metrics
    table.loc[
        (table["user_group"] == "medium") & (table["replicate"] == 0), ["mae", "mae_listed"]
    ] = np.nan
    assert results.summary()["mae"].isna().tolist() == [False, True, False, False]
    figure = dict(listening_figures(table, results.saved("popularity"), "study"))["mae"]
    cells = [figure.axes[0].tables[0][1, column].get_text().get_text() for column in range(2, 7)]
    means = (
        table.query("k == 5")
        .groupby("user_group")[["mae_listed", "mae"]]
        .mean()
        .round(1)
        .astype(str)
    )
    assert cells == [
        means.loc["low", "mae_listed"],
        "-",
        means.loc["high", "mae_listed"],
        *means.loc["all"],
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recommenders": "jaccard"}, "recommenders: jaccard works only on a network of people"),
        ({"rerank": "group_quota"}, "rerank: group_quota works only on a network of people"),
        (
            {"feedback": ForPeople},
            "ForPeople works only on a network of people, unless its `works_on`",
        ),
        ({"network": {"columns": {"rating": None}, "repeats": "mean"}}, "each row is one play"),
        ({"candidates": "two_hop"}, "candidates: 'two_hop' is for a network of people"),
        ({"candidates": "test", "feedback": "top"}, "candidates: 'test' needs a ground truth"),
        (
            {"feedback": {"kind": "top", "rewire": True}},
            "feedback.rewire: is for a network of people",
        ),
        (
            {"arms": {"a": {}, "b": {"network": bba(), "steps": 1}}},
            "user_knn works only on ratings",
        ),
        (
            {"arms": {"a": {}, "b": {"network": bba(), "steps": 1}}, "recommenders": "random"},
            "ratings in some runs",
        ),
        ({"network": {"dataset": "lastfm"}}, "needs one of dataset and ratings"),
        (
            {"network": {"dataset": "enron", "ratings": None}},
            "needs a network of the kind 'replay'",
        ),
        (
            {"network": {"dataset": "lfm1b", "ratings": None, "folder": "."}},
            "lacks user_events.txt, low_",
        ),
    ],
)
def test_what_does_not_fit_ratings_is_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        on_ratings(**settings)


def test_on_lastfm_quotas_lower_delta_gap_for_all_four_and_change_no_prediction(real_data):
    real_data("lastfm")
    results = simulation.run(
        Scenario.load("music_quotas", {"replicates": 2}), workers=1, progress=False
    )
    load_report = results.manifest["inputs"]["lastfm"]
    assert (load_report["users"], load_report["items"], load_report["ratings"]) == (
        1_892,
        17_632,
        92_834,
    )
    effects = results.effects.set_index("measure")
    assert len(effects.loc["delta_gap"]) == 4 * 4 and (effects.loc["delta_gap", "effect"] < 0).all()
    assert (effects.loc["mae", "effect"] == 0).all()
    figures = {path.stem for path in (results.path / "figures").iterdir()}
    assert figures == {"clusters", "delta_gap", "effects", "frequency", "mae", "verdict"}


def test_a_sweep_with_feedback_on_ratings_has_its_figures():
    sweep = {"rerank.clusters": [2, 3], "feedback.rate": [0.5, 1]}
    settings = {"rerank": "cluster_quota", "feedback": "top", "steps": 2, "replicates": 1}
    results = simulation.run(on_ratings(sweep=sweep, **settings), workers=1, progress=False)
    figures = {path.stem for path in (results.path / "figures").iterdir()}
    assert figures == {
        "phase",
        "sweep",
        "frontier",
        "verdict",
        "clusters",
        "delta_gap",
        "frequency",
        "popularity_bias",
        "feedback",
    }
    assert len(results.summary()) == 4 * 4
