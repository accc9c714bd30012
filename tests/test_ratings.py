"""Ratings as a network: reading, measures, feedback and the results folder."""

import hashlib
import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, frame, scenario, stepped, written
from pandas.testing import assert_frame_equal
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import minmax_scale

import simulation
from models import Predictor, Reranker
from simulation import Feedback, InputError, Item, Person, Scenario, Simulation
from simulation.experiment import outputs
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


def plays(seed=0, users=45, items=120):
    rng = np.random.default_rng(seed)
    appeal = 1 / np.arange(1, items + 1)
    rows = [
        (f"u{user}", f"a{item}", int(rng.integers(1, 400)))
        for user in range(users)
        for item in rng.choice(items, rng.integers(1, 40), replace=False, p=appeal / appeal.sum())
    ]
    return pd.DataFrame(
        [*rows, ("flat", "a0", 5), ("flat", "a1", 5)], columns=["user", "item", "rating"]
    )


def study(table=None, network=None, **settings):
    network = {"kind": "ratings", "ratings": plays() if table is None else table, **(network or {})}
    return scenario(
        **{"network": network, "steps": None, "recommenders": "user_knn", "k": [3, 5]} | settings
    )


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(outputs, "figures_of", lambda *args: [])
    return lambda each, **options: simulation.run(
        each, **{"workers": 1, "progress": False, "device": "cpu"} | options
    )


def test_scaling_splitting_and_groups(run):
    table = plays()
    saved = run(study(save="networks")).saved("ratings")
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
    results = run(study(save=["lists", "networks"], replicates=1, **settings))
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
    done = finished(study(recommenders=[kind], candidates=candidates))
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
    done = finished(study(recommenders="popularity"))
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
        study(steps=2, feedback=feedback, recommenders="popularity", agent=Listener)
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
    everything |= {*zip(running.snapshot.ids, running.world.item_ids[firsts], strict=True)}
    assert after.popularity.sum() == len(everything) < len(plays()) + len(firsts)
    assert isinstance(seen[0], Item) and seen[0].popularity > 1
    table = running.metrics.query("k == 3")
    assert table["accepted"].tolist() == table["users"].tolist() == [15, 16, 15, 46] * 2
    assert table["recall"].notna().tolist() == [True] * 4 + [False] * 4


def test_a_simulation_can_be_pickled_and_exported():
    running = Simulation(study(steps=2, feedback="top"))
    running.step()
    copy = pickle.loads(pickle.dumps(running))
    assert running.to_networkx().number_of_edges() == running.graph.values.nnz
    running.step(), copy.step()
    assert_frame_equal(running.metrics, copy.metrics)


def test_the_order_of_rows_the_way_of_saving_and_the_workers_change_nothing(run):
    settings = {"recommenders": KINDS[3:], "feedback": "top", "steps": 2, "rerank": "cluster_quota"}
    table = plays().assign(rating=lambda t: t["rating"] / 4)
    table[::-1].rename(columns=str.upper).to_csv("plays.csv", sep=";", decimal=",", index=False)
    one, two = run(study(table, **settings)), run(study("plays.csv", **settings), workers=2)
    assert (one.path / "metrics.csv").read_bytes() == (two.path / "metrics.csv").read_bytes()


def test_a_headerless_movielens_file():
    rows = written("ratings.dat", "1::10::5::978300760\n1::20::3::978302109\n2::10::4::978301968\n")
    assert study(rows, {"header": False}).arm().network.plays.counts.toarray().tolist() == [
        [5, 3],
        [4, 0],
    ]


class Alternating(Reranker):
    works_on = ("ratings",)

    def classify(self, graph):
        return graph.items % 2

    def rerank(self, shortlists, draws):
        return shortlists.best()


def test_classes_that_are_no_intervals_of_popularity_are_counted_as_they_are(run):
    table = run(study(rerank=Alternating(), replicates=1)).saved("popularity")
    assert (
        table.groupby("cluster")["items"].sum().tolist()
        == np.bincount(np.arange(plays()["item"].nunique()) % 2).tolist()
    )


def test_an_error_that_some_replicate_lacks_is_no_mean_and_shifts_no_column(run):
    results = run(study(candidates="test"))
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


def test_ids_that_look_alike_are_pointed_out(caplog):
    finished(study(frame("user,item,rating a,Muse,1 b,muse,2 b,Blur,1")))
    assert "ids that look alike, but count as two: ['Muse', 'muse']" in caplog.text


def test_repeats_and_single_plays_need_saying():
    events = frame("user,item a,x a,x a,y b,x ,y")

    def counts(table, **network):
        return study(table, network).arm().network.plays.counts.toarray().tolist()

    with pytest.raises(InputError, match=r"no column 'rating'.*each row is one play"):
        counts(events)
    assert counts(events, columns={"rating": None}) == [[2, 1], [1, 0]]
    rated = events.assign(rating=[1, 4, 0, 2, 9])
    with pytest.raises(InputError, match=r"network.repeats: required.* rows 1 and 2"):
        counts(rated)
    assert (counts(rated, repeats="sum"), counts(rated, repeats="mean")) == (
        [[5, 0], [2, 0]],
        [[2.5, 0], [2, 0]],
    )
    unscaled = finished(study(rated, {"repeats": "sum", "scale": False, "holdout": None})).graph
    assert (unscaled.values.data.tolist(), unscaled.scale) == ([5, 0, 2], (0, 5))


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
        study(**settings)


def test_lfm1b_from_a_local_folder(run):
    table = plays().assign(rating=lambda t: t["rating"] % 7 + 1).query("user != 'flat'")
    table = table.assign(user=table["user"].str[1:], item=table["item"].str[1:])
    events = table.loc[table.index.repeat(table["rating"])].sample(frac=1, random_state=0)
    Path("lfm").mkdir()
    events[["user", "item"]].assign(album=1, track=2, time=3).to_csv(
        "lfm/user_events.txt", sep="\t", header=False, index=False
    )
    for place, group in enumerate(["low", "medium", "high"]):
        lines = ["user_id,M_global_R_APC", *(f"{user},0.1" for user in range(place, 44, 3))]
        written(f"lfm/{group}_main_users.txt", ("\r\n" if place else "\n").join(lines))
    changes = {"network.folder": "lfm", "recommenders": "nmf", "replicates": 1, "save": "networks"}
    results = run(Scenario.load("music_quotas_lfm1b", changes))
    assert results.metrics["users"].tolist() == [15, 15, 14, 44] * 2
    account = results.manifest["inputs"]["lfm1b"]
    assert account["rows_dropped_for"] == {"a user in no group": (table["user"] == "44").sum()}
    assert (
        account["sha256"]["user_events.txt"]
        == hashlib.sha256(Path("lfm/user_events.txt").read_bytes()).hexdigest()
    )
    own = run(study(table.query("user != '44'"), replicates=1, save="networks")).saved("ratings")
    columns = ["user", "item", "rating", "held_out"]
    assert_frame_equal(results.saved("ratings", arm="quota")[columns], own[columns])
    for name, message in [
        ("user_events", "should have user, artist"),
        ("low_main_users", "no column 'user_id'"),
    ]:
        written(f"lfm/{name}.txt", "1\t2\n")
        with pytest.raises(InputError, match=message):
            Scenario.load("music_quotas_lfm1b", changes)


def test_on_lastfm_quotas_lower_delta_gap_for_all_four_and_change_no_prediction(real_data):
    real_data("lastfm")
    results = simulation.run(
        Scenario.load("music_quotas", {"replicates": 2}), workers=1, progress=False
    )
    account = results.manifest["inputs"]["lastfm"]
    assert (account["users"], account["items"], account["ratings"]) == (1_892, 17_632, 92_834)
    effects = results.effects.set_index("measure")
    assert len(effects.loc["delta_gap"]) == 4 * 4 and (effects.loc["delta_gap", "effect"] < 0).all()
    assert (effects.loc["mae", "effect"] == 0).all()
    figures = {path.stem for path in (results.path / "figures").iterdir()}
    assert figures == {"clusters", "delta_gap", "frequency", "mae"}


def test_a_sweep_with_feedback_on_ratings_has_its_figures():
    sweep = {"rerank.clusters": [2, 3], "feedback.rate": [0.5, 1]}
    settings = {"rerank": "cluster_quota", "feedback": "top", "steps": 2, "replicates": 1}
    results = simulation.run(study(sweep=sweep, **settings), workers=1, progress=False)
    figures = {path.stem for path in (results.path / "figures").iterdir()}
    assert figures == {
        "phase",
        "sweep",
        "frontier",
        "clusters",
        "delta_gap",
        "frequency",
        "popularity_bias",
        "feedback",
    }
    assert len(results.summary()) == 4 * 4
