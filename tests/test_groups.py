"""Any number of groups: where they come from, and their measures."""

import itertools
import logging

import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, frame, on_ratings, plays, scenario, written
from scipy.stats import entropy

from metrics.catalog import OF_THE_MINORITY
from simulation import InputError, audit, load_results

PEOPLE = frame(
    "id,group,age a,F,young b,F,old c,M,young d,M,old e,M,old f,X,young g,,old h,m,young"
)
EDGES = frame("source,target a,b a,c b,d c,d d,e e,f f,g g,h h,z")
SHARES = {"a": 0.5, "b": 0.3, "c": 0.15, "d": 0.05}
FOUR = bba(minority_ratio=None, groups=SHARES)


def replayed(**network):
    network = {"kind": "replay", "edges": EDGES, "people": PEOPLE, **network}
    return finished(network=network, steps=None)


def groups_of(**network):
    """The ids in each group, and those of the minority."""
    graph = replayed(**network).graph
    members = {name: "".join(graph.ids[graph.groups.names == name]) for name in graph.groups.labels}
    return members, "".join(graph.ids[graph.minority])


@pytest.mark.parametrize(
    ("settings", "members", "minority"),
    [
        ({}, {"F": "ab", "M": "cdeh", "X": "f"}, ""),
        ({"minority": ["f", "X"]}, {"F": "ab", "M": "cdeh", "X": "f"}, "abf"),
        ({"majority": "M"}, {"F": "ab", "M": "cdeh", "X": "f"}, "abf"),
        ({"minority": "F", "majority": "M"}, {"M": "cdeh", "F": "ab"}, "ab"),
        (
            {"minority": "F", "majority": "M", "others": "keep"},
            {"M": "cdeh", "F": "ab", "others": "fgz"},
            "ab",
        ),
        (
            {"groups": {"group": ["M", "F"]}, "others": "keep"},
            {"M": "cdeh", "F": "ab", "others": "fgz"},
            "ab",
        ),
        ({"groups": "age", "minority": "old"}, {"young": "acfh", "old": "bdeg"}, "bdeg"),
        (
            {"groups": {"group": ["F", "M"], "Age": None}, "minority": "F"},
            {"F & old": "b", "F & young": "a", "M & old": "de", "M & young": "ch"},
            "ab",
        ),
        (
            {"groups": ["group", "age"], "minority": "F & Old", "majority": "M"},
            {"F & old": "b", "M & old": "de", "M & young": "ch"},
            "b",
        ),
    ],
)
def test_who_is_in_which_group(settings, members, minority):
    assert groups_of(**settings) == (members, minority)


def test_kept_others_keep_their_links_and_are_told_of(caplog):
    with caplog.at_level(logging.INFO, "fairloop"):
        sim = replayed(minority="F", majority="M", others="keep")
    assert (sim.rows[0]["edges"], sim.rows[0]["mr"]) == (9, 2 / 9)
    assert sim.rows[0]["hr"] == 4 / 9  # ab, cd, de and fg
    assert "'M' (4), 'F' (2), 'others' (3)" in caplog.text and "1 people of" in caplog.text
    assert [person.attributes["age"] for person in sim.people[-2:]] == ["young", ""]


@pytest.mark.parametrize(
    ("network", "problem"),
    [
        ({"groups": ["group", "height"]}, "no column 'height'"),
        ({"groups": {"group": ["F", "Q"]}}, "groups.group: nobody is in group 'Q'"),
        ({"minority": "Q"}, "minority: nobody is in group 'Q'"),
        ({"minority": ["F", "M", "X"]}, "needs a minority and a majority"),
        ({"people": PEOPLE.replace("X", "NA")}, r"'NA' as group.*groups: \{group: \[F, M\]\}"),
        ({"people": pd.DataFrame({"id": range(101), "group": range(101)})}, "the limit is 100"),
        ({"people": frame("id,group 1,F 2,M 3,M"), "others": "keep"}, "nobody who has a link"),
    ],
)
def test_unreadable_groups_are_refused(network, problem):
    with pytest.raises(InputError, match=problem):
        replayed(**network)


@pytest.mark.parametrize(
    ("groups", "sizes", "hr", "assortativity"),
    [
        ("department", [25, 60, 69], 0.50693, 0.22838),
        (["gender", "seniority"], [16, 26, 54, 58], 0.40433, 0.11322),
    ],
)
def test_enron_in_more_groups(real_data, groups, sizes, hr, assortativity):
    real_data("enron")
    network = {"kind": "replay", "dataset": "enron", "groups": groups, "first": "2002-01"}
    sim = finished(network=network, steps=None, k=5)
    (row,) = sim.rows
    assert sorted(sim.groups["people"]) == sizes and row["edges"] == 1803
    assert (row["hr"], row["assortativity"]) == pytest.approx((hr, assortativity), abs=1e-5)
    assert sim.metrics.filter(OF_THE_MINORITY).isna().all(axis=None)


def test_a_case_worked_on_paper():
    people = frame("id,group a,A b,A c,A d,B e,B f,C")
    lists = frame("user,item,rank a,b,1 a,d,2 f,a,1 f,b,2 d,f,1")
    (row,) = audit(lists, people, k=2).to_dict("records")
    groups = audit(lists, people, k=2, per_group=True)
    # The lists are (1/2, 1/2, 0), (1, 0, 0) and (0, 0, 1), and people (1/2, 1/3, 1/6).
    assert row["tvd"] == pytest.approx((1 / 6 + 1 / 2 + 5 / 6) / 3)
    assert list(groups["visibility"]) == pytest.approx([1 / 2, 1 / 6, 1 / 3])
    assert (row["impact_ratio"], row["same_group"]) == pytest.approx((1 / 2, 1 / 6))
    assert list(groups["exposure_gini"]) == pytest.approx([4 / 9, 1 / 2, 0])


def test_every_column_in_plain_python():
    network = FOUR | {"nodes": 40, "edges_per_node": 2, "holdout": 0.3, "directed": True}
    sim = finished(network=network, steps=1, k=3, feedback={"kind": "uniform", "active_share": 1})
    names, lists, offers = sim.graph.groups.names, sim.lists.items[:, :3], sim.feedback_loop.offers
    follows, truth = sim.graph.adjacency.toarray(), sim.world.truth.toarray()
    pools = [[v for v in range(40) if v != u and not follows[u, v]] for u in range(40)]
    weights, people = 1 / np.log2([2, 3, 4]), np.array(list(SHARES.values()))

    def shares(some):
        return np.array([np.mean(names[list(some)] == label) for label in SHARES])

    def tvd(some):
        return np.abs(shares(some) - people).sum() / 2

    for row in sim.group_rows:
        own = names == row["group"]
        eligible = np.flatnonzero(own & truth.any(axis=1))
        expected = {
            "people": own.sum(),
            "share": SHARES[row["group"]],
            "visibility": own[lists].mean(),
            "visibility_random": np.mean([own[pool].mean() for pool in pools]),
            "visibility_error": own[lists].mean(axis=1).std(ddof=1) / 40**0.5,
            "exposure": (own[lists] @ weights).mean() / weights.sum(),
            "degree": follows[:, own].sum(axis=0).mean(),
            "hit_rate": pd.Series([truth[u, lists[u]].any() for u in eligible], dtype=float).mean(),
            "offered": own[offers.candidates].sum(),
            "accepted": own[offers.candidates][offers.accepted].sum(),
            "offered_to": 3 * own.sum(),
            "accepted_by": offers.accepted[own].sum(),
        }
        assert {name: row[name] for name in expected} == pytest.approx(expected, nan_ok=True)
    prefixes = [[entropy(shares(each[:n]), people) for n in (1, 2, 3)] for each in lists]
    assert sim.rows[0]["ndkl"] == pytest.approx(np.mean(prefixes @ weights) / weights.sum())
    assert sim.rows[0]["tvd"] == pytest.approx(np.mean(list(map(tvd, lists))))


def test_the_distance_of_random_lists_by_enumeration():
    sim = replayed(others="keep")
    names, people = sim.graph.groups.names, sim.graph.groups.shares
    expected = [
        np.mean(
            [
                np.abs(
                    [np.mean(names[list(some)] == g) for g in sim.graph.groups.labels] - people
                ).sum()
                for some in itertools.combinations(np.flatnonzero(row == 0), 5)
            ]
        )
        for row in sim.graph.excluded.toarray()
    ]
    assert sim.rows[0]["tvd_random"] == pytest.approx(np.mean(expected) / 2)


def test_for_two_groups_the_new_measures_are_the_papers(run):
    results = run(scenario(feedback="top"), "out")
    table, groups = results.metrics, load_results("out").groups
    minority = groups[groups["group"] == "minority"].reset_index()
    pairs = {"visibility": "mv", "share": "mr", "visibility_error": "mv_error"}
    assert np.allclose(minority[[*pairs, "exposure"]], table[[*pairs.values(), "exposure"]])
    assert np.allclose(table[["tvd", "tvd_random"]], table[["rvd", "rvd_random"]])
    assert np.allclose(minority["offered"], table["offered"] * table["offered_minority"])
    pd.testing.assert_frame_equal(groups, run(scenario(feedback="top"), False).groups)


def test_the_papers_measures_set_the_minority_against_everyone_else():
    lists = frame("user,item,rank a,c,1 a,f,2 c,b,1 f,a,1 f,b,2 d,f,1")
    three = audit(lists, PEOPLE, EDGES, k=2, minority="F")
    two = audit(lists, PEOPLE, EDGES, k=2, minority="F", majority=["M", "X"])
    pd.testing.assert_frame_equal(three.filter(OF_THE_MINORITY), two.filter(OF_THE_MINORITY))
    assert three["hr"].item() < two["hr"].item()


def test_bba_takes_shares_and_homophily_by_name():
    homophily = {"d": 0.2, "a": 0.9, "b": 0.5, "c": 0.7}
    network = FOUR | {"nodes": {"start": 1001, "end": 4000}, "homophily_ratio": homophily}
    sim = finished(network=network, recommenders="random", k=5)
    assert (sim.groups["people"] - sim.groups["group"].map(SHARES) * 4000)[-4:].abs().max() < 1
    target, newcomer = sim.graph.groups.names[sim.graph.links()].T
    stayed = pd.Series(target == newcomer).groupby(newcomer).mean()
    assert stayed.to_dict() == pytest.approx(homophily, abs=0.04)


def test_two_named_groups_are_a_minority_and_a_majority():
    named = finished(network=bba(minority_ratio=None, groups={"men": 0.7, "women": 0.3}))
    pd.testing.assert_frame_equal(named.metrics, finished().metrics)


@pytest.mark.parametrize(
    ("network", "problem"),
    [
        ({"groups": {"a": 0.5, "b": 0.3}}, "network.groups: the shares must sum to 1, not 0.8"),
        ({"minority_ratio": 0.3}, "network.minority_ratio: cannot stand beside `groups`"),
        ({"minority": "e"}, "network.minority: there is no group 'e'"),
        ({"homophily_ratio": {"a": 0.5}}, "network.homophily_ratio: the group 'b' needs a value"),
    ],
)
def test_unreadable_shares_are_refused(network, problem):
    with pytest.raises(InputError, match=problem):
        scenario(network=FOUR | network)


def test_ratings_take_their_users_groups_from_a_people_table(run):
    users = plays()["user"].unique()
    labels = np.resize(["007", "=EU", "US"], len(users))
    text = pd.DataFrame({"id": users, "region": labels})[1:].to_csv(index=False)
    network = {"people": written("people.csv", text), "groups": "region", "others": "keep"}
    results = run(on_ratings(network=network, feedback="top"), "out")
    sizes = {"007": 15, "=EU": 15, "US": 15, "others": 1}
    assert results.groups.groupby("group")["people"].max().to_dict() == sizes
    keys = ["replicate", "k", "user_group"]
    both = results.metrics.merge(results.groups.rename(columns={"group": "user_group"}), on=keys)
    assert len(both) == 2 * 2 * 4 and both["visibility"].isna().all()
    assert np.allclose(both["degree"], both["ratings"] / both["users"])
    assert (both["accepted_by"] == both["accepted_x"]).all()
    assert "too small to judge" in str(results.verdict)
    with pytest.raises(InputError, match=r"network.groups: needs a `people` table"):
        on_ratings(network={"groups": "region"})


def test_a_missing_id_in_the_links_is_not_one_of_the_others():
    edges = pd.concat([EDGES, frame("source,target a,NA b,NA")])
    assert groups_of(edges=edges, others="keep")[0]["others"] == "gz"
