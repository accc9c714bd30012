"""An audit's lists by score, with ties, a row per user, and of users who have no group."""

import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import frame, two_groups, written
from pandas.testing import assert_frame_equal
from pytest import approx

from simulation import InputError, audit

PEOPLE, _RNG = two_groups(range(30)), np.random.default_rng(0)
RANKED = pd.DataFrame(
    [
        (user, item, rank)
        for user in range(20)
        for rank, item in enumerate(_RNG.choice(30, 12, replace=False), 1)
    ],
    columns=["user", "item", "rank"],
)
WIDE = RANKED.pivot(index="user", columns="rank", values="item").add_prefix("rec")


def scored(column="score"):
    return RANKED.assign(**{column: 13 - RANKED["rank"]}).drop(columns="rank")


@pytest.mark.parametrize(
    ("lists", "settings"),
    [
        (scored().sample(frac=1, random_state=0), {}),
        (scored().assign(score=lambda table: np.log(table["score"] / 13)), {}),
        (scored("mutual"), {"columns": {"score": "mutual"}}),
        (scored(), {"columns": {"rank": "score"}}),
        (RANKED.assign(score=RANKED["rank"]), {}),
        (RANKED.rename(columns={"rank": "nr"}), {"columns": {"rank": "nr"}}),
        (WIDE.sort_index(axis="columns"), {}),
        (WIDE.rename_axis("member"), {"layout": "lists"}),
        (RANKED.groupby("user")["item"].agg(list).to_frame("items"), {"layout": "lists"}),
    ],
)
def test_every_form_gives_what_ranks_give(lists, settings):
    expected = audit(RANKED, PEOPLE, k=[1, 3, 12])
    for given in (lists, written("l.csv", lists.to_csv())):
        assert_frame_equal(audit(given, PEOPLE, k=[1, 3, 12], **settings), expected)


@pytest.mark.parametrize(
    ("lists", "settings"),
    [
        (scored("mutual"), {}),
        (
            scored("n").assign(n=lambda t: t["n"] // 6).sort_values("item"),
            {"columns": {"rank": "n"}},
        ),
        (scored("pagerank_score").sort_values("item"), {"columns": {"rank": "pagerank_score"}}),
        (scored("mutual"), {"columns": {"rank": "mutual"}}),
        (scored().sample(frac=1, random_state=0), {"columns": {"rank": "score"}}),
        (scored().set_axis(range(3), axis="columns"), {"header": False}),
    ],
)
def test_scores_are_never_read_upside_down(lists, settings):
    with pytest.raises(InputError, match=r"`columns: {score: "):
        audit(lists, PEOPLE, **settings)


@pytest.mark.parametrize("method", ["min", "max", "dense", "average", "score"])
def test_ties_are_broken_by_lot_whatever_the_order_of_rows(method, caplog):
    """Everyone's top is a tie of one minority and three majority people, before a fifth."""
    scores = {0: 2, 27: 2, 28: 2, 29: 2, 1: 1}
    rows = [(f"u{user}", *entry) for user in range(2000) for entry in scores.items()]
    lists = pd.DataFrame(rows, columns=["user", "item", "score"])
    if method != "score":
        lists["rank"] = lists.pop("score").groupby(lists["user"]).rank(method, ascending=False)
    table = audit(lists, PEOPLE, k=[1, 4, 5])
    assert table["mv"].tolist() == [approx(0.25, abs=0.03), 0.25, approx(0.4)]
    assert "8,000 entries in the lists table are tied" in caplog.text
    assert_frame_equal(audit(lists[::-1], PEOPLE, k=[1, 4, 5]), table)


def test_two_weeks_are_not_taken_for_ties_or_for_one_list_of_scores():
    first, second = RANKED[RANKED["rank"] <= 6], RANKED[RANKED["rank"] > 6]
    both = pd.concat([first.assign(batch=1), second.assign(batch=2, rank=second["rank"] - 6)])
    by_score = both.rename(columns={"rank": "score", "batch": "week"})
    uneven = both[(both["batch"] == 1) | (both["rank"] <= 2)].drop(columns="batch")
    for lists in (
        uneven,
        both[both["rank"] == 1],
        both,
        both.drop(columns="batch"),
        by_score,
        pd.concat([scored(), scored()]),
    ):
        with pytest.raises(InputError, match="--by"):
            audit(lists, PEOPLE)
    assert audit(both, PEOPLE, k=12, one_list=True)["mv"][0] == approx((RANKED["item"] < 10).mean())


def test_arrays_in_cells_matrices_of_scores_and_users_in_another_spelling():
    arrays = RANKED.groupby("user")["item"].agg(lambda items: str(items.to_numpy()))
    assert_frame_equal(
        audit(arrays.to_frame(), PEOPLE, layout="lists", k=1), audit(RANKED, PEOPLE, k=1)
    )
    with pytest.raises(InputError, match="has no column 'item'"):
        audit(scored().pivot(index="user", columns="item", values="score"), PEOPLE)
    with pytest.raises(InputError, match="has the user '000', and people has '0'"):
        audit(RANKED.assign(user=RANKED["user"].map("{:03}".format)), PEOPLE)


def test_users_of_neither_group_have_lists_but_are_not_among_the_people():
    people = frame("id,group a,F b,F c,M d,M e,M x,")
    lists = frame("user,item,rank a,c,1 a,b,2 x,a,1 x,b,2 y,c,1")
    edges = frame("source,target x,c c,d c,a y,x")

    def by_chance(candidates, length):
        draws = itertools.combinations(candidates, length)
        return np.mean([abs(1 - 2 * np.isin(draw, ["a", "b"]).mean()) for draw in draws])

    for candidates, pools in {
        "all": [("bde", 2), ("abde", 2), ("abcde", 1)],
        "two_hop": [("d", 1), ("ad", 2), ("abcde", 1)],
    }.items():
        (row,) = audit(lists, people, edges, k=2, candidates=candidates).to_dict("records")
        assert row["vd_random"] == approx(np.mean([by_chance(*pool) for pool in pools]))
    expected = {"nodes": 5, "mr": 0.4, "lists": 3, "mv": 0.5, "same_group": 0.5, "edges": 2}
    assert {name: row[name] for name in expected} == approx(expected)
    assert np.isnan(row["mv_majority_users"])
