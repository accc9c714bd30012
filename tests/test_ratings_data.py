"""Reading tables of ratings."""

import hashlib
from pathlib import Path

import pytest
from helpers import finished, frame, on_ratings, plays, written
from pandas.testing import assert_frame_equal

from simulation import InputError, Scenario, Simulation


def test_a_headerless_movielens_file():
    rows = written("ratings.dat", "1::10::5::978300760\n1::20::3::978302109\n2::10::4::978301968\n")
    assert on_ratings(rows, {"header": False}).arm().network.plays.counts.toarray().tolist() == [
        [5, 3],
        [4, 0],
    ]


def test_ids_that_look_alike_are_pointed_out(caplog):
    finished(on_ratings(frame("user,item,rating a,Muse,1 b,muse,2 b,Blur,1")))
    assert "ids that look alike, but count as two: ['Muse', 'muse']" in caplog.text


def test_repeats_and_single_plays_need_saying():
    events = frame("user,item a,x a,x a,y b,x ,y")

    def counts(table, **network):
        return on_ratings(table, network).arm().network.plays.counts.toarray().tolist()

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
    unscaled = finished(
        on_ratings(rated, {"repeats": "sum", "scale": False, "holdout": None})
    ).graph
    assert (unscaled.values.data.tolist(), unscaled.scale) == ([5, 0, 2], (0, 5))


def test_own_ratings_are_taken_as_they_are_and_counted_plays_are_scaled():
    stars = frame("user,item,rating a,x,5 a,y,5 b,x,2 b,y,4")

    def values(table, **network):
        return finished(on_ratings(table, network | {"holdout": None})).graph.values.data.tolist()

    assert values(stars) == [5, 5, 2, 4] and values(stars, scale=True) == [1, 1, 1, 1000]
    assert values(frame("user,item a,x a,x a,y"), columns={"rating": None}) == [1000, 1]


def test_nmf_on_negative_ratings_is_refused_before_any_run():
    ratings = frame("user,item,rating a,x,5 a,y,-2 b,x,2")
    with pytest.raises(InputError, match="nmf needs ratings of 0 or more, and the lowest is -2"):
        on_ratings(ratings, recommenders=["user_knn", "nmf"])
    with pytest.raises(InputError, match="nmf needs ratings of 0 or more"):
        Simulation(on_ratings(ratings), "nmf")
    assert len(on_ratings(ratings, {"scale": True}, recommenders="nmf").runs()) == 2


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
    load_report = results.manifest["inputs"]["lfm1b"]
    assert load_report["rows_dropped_for"] == {"a user in no group": (table["user"] == "44").sum()}
    assert (
        load_report["sha256"]["user_events.txt"]
        == hashlib.sha256(Path("lfm/user_events.txt").read_bytes()).hexdigest()
    )
    own = run(
        on_ratings(table.query("user != '44'"), {"scale": True}, replicates=1, save="networks")
    ).saved("ratings")
    columns = ["user", "item", "rating", "held_out"]
    assert_frame_equal(results.saved("ratings", arm="quota")[columns], own[columns])
    for name, message in [
        ("user_events", "should have user, artist"),
        ("low_main_users", "no column 'user_id'"),
    ]:
        written(f"lfm/{name}.txt", "1\t2\n")
        with pytest.raises(InputError, match=message):
            Scenario.load("music_quotas_lfm1b", changes)
