import itertools

import numpy as np
import pandas as pd
import pytest
from helpers import finished, frame, links, links_of, scenario, snapshots
from hypothesis import given
from hypothesis import strategies as st

from simulation import InputError, limits

PEOPLE = frame("id,group a,F b,M c,M d,M e,F")
EDGES = frame("source,target,time a,b,2001 b,c,2001 c,d,2002 d,e,2003")


def test_edges_without_times_are_one_network_of_everyone_listed():
    (network,) = snapshots(edges=EDGES[:1], people=PEOPLE, columns={"time": None})
    assert (network["people"], network["links"]) == (list("abcde"), links("ab"))


def test_a_person_joins_with_their_first_link_or_when_they_joined():
    people = PEOPLE.assign(joined=["2003", "", "1990", "2001", "2002"])
    taken = snapshots(edges=EDGES, people=people, every="year")
    assert ["".join(each["people"]) for each in taken] == ["abcd", "abcde", "abcde"]


def test_years_as_joined_are_years_however_the_links_times_are_written():
    edges = EDGES.assign(time=[1_000_000_000, 1_000_000_000, 1_030_000_000, 1_060_000_000])
    network = {"edges": edges, "people": PEOPLE.assign(joined=[2001] * 4 + [2003]), "minority": "F"}
    taken = snapshots(**network, every="year", time_format="unix")
    assert ["".join(each["people"]) for each in taken] == ["abcd", "abcd", "abcde"]
    with pytest.raises(InputError, match="years as joined, but the links' times are other numbers"):
        snapshots(**network, every=30_000_000)


def test_coming_back_to_an_event_renews_its_links_and_an_event_called_na_is_pointed_out(caplog):
    seats = frame("event,id,time x,a,1 x,b,1 x,c,1 x,a,2 NA,d,2 NA,e,2")
    network = {"memberships": seats, "people": PEOPLE, "every": 1, "minority": "F"}
    simulation = finished(
        network={"kind": "replay", "link_when": "any_time", "window": 1, **network}
    )
    assert links_of(simulation) == links("ab", "ac", "de")
    assert "has an event called 'NA'" in caplog.text


def test_the_minority_is_the_smaller_group_unless_that_changes():
    people = PEOPLE.assign(group=["x", "Y", " y", "Y", "X "])
    assert snapshots(edges=EDGES, people=people, every="year")[-1]["minority"] == ["a", "e"]
    network = {"edges": EDGES, "people": PEOPLE.assign(group=list("FMMFF")), "every": "year"}
    with pytest.raises(
        InputError, match=r"network.minority: required.* 1 to 2, 3 to 2 in the first and last"
    ):
        snapshots(**network)
    assert snapshots(**network, minority="m")[-1]["minority"] == ["b", "c"]
    assert snapshots(**network, majority="M")[-1]["minority"] == ["a", "d", "e"]
    arms = {"early": {"network.last": 1}, "late": {"network.first": 3}}
    with pytest.raises(InputError, match="smaller group in some runs"):
        scenario(network={"kind": "replay", **network}, arms=arms)


def test_more_than_two_groups_can_be_sorted_into_sides():
    network = {
        "edges": EDGES,
        "people": PEOPLE.assign(group=["F", "M", "X", "M", "NA"]),
        "every": "year",
    }
    with pytest.raises(InputError, match=r"'NA' as group.*both `minority` and `majority`"):
        snapshots(**network, minority="F")
    last = snapshots(**network, minority=["F", "X"], majority="M")[-1]
    assert (last["minority"], last["links"]) == (["a", "c"], links("ab", "bc", "cd"))
    with pytest.raises(InputError, match="nobody is in group 'W'"):
        snapshots(**network, minority="W", majority="M")


def test_one_person_with_two_groups_is_refused_unless_both_are_on_one_side():
    network = {
        "edges": EDGES,
        "people": pd.concat([PEOPLE, frame("id,group a,X")]),
        "every": "year",
    }
    with pytest.raises(InputError, match=r"gives 'a' two groups: 'F' in row 1 and 'X' in row 6"):
        snapshots(**network, minority="F", majority=["M", "X"])
    assert snapshots(**network, minority=["F", "X"], majority="M")[0]["minority"] == ["a"]


@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("abcde"), st.integers(1, 3))))
def test_memberships_link_whom_plain_python_links(seats):
    seats = [("w", "a", 1), ("w", "b", 1), ("w", "b", 3), *seats]
    network = {
        "memberships": pd.DataFrame(seats, columns=["event", "id", "time"]),
        "people": PEOPLE,
        "every": 1,
        "minority": "F",
    }
    for link_when in ("same_time", "any_time"):
        for now, taken in enumerate(snapshots(**network, link_when=link_when), 1):
            assert taken["links"] == {
                frozenset([one[1], other[1]])
                for one, other in itertools.combinations(seats, 2)
                if one[0] == other[0] and one[1] != other[1] and max(one[2], other[2]) <= now
                if link_when == "any_time" or one[2] == other[2]
            }
    with pytest.raises(
        InputError, match=r"link_when: required, because .* event 'w' at several times"
    ):
        snapshots(**network)


def test_an_event_that_would_make_too_many_links_is_refused_by_name():
    ids = np.arange(20_000)
    seats, people = (
        pd.DataFrame({"event": "all hands", "id": ids}),
        pd.DataFrame({"id": ids, "group": ids % 3 > 0}),
    )
    with pytest.raises(
        InputError, match=f"199,990,000 links; the limit is {limits.ROWS:,}.*'all hands'"
    ):
        snapshots(memberships=seats, people=people)


def test_features_from_categories_numbers_and_words_as_of_each_snapshot():
    people = PEOPLE.assign(
        team=["red", "Red ", "blue", "", "green"], age=["20", "30,0", "40", "", "1000"]
    )
    edges = EDGES.assign(subject=["Big news!", "a NEWS-item", "Später", "news"])
    kinds = {"team": "auto", "age": "auto", "subject": "text"}
    first, second, _ = snapshots(edges=edges, people=people, every="year", feature_columns=kinds)
    z = 1.5**0.5
    #                   age  big item news blue red
    expected = np.array([[-z, 1, 0, 1, 0, 1], [0, 1, 1, 1, 0, 1], [z, 0, 1, 1, 1, 0]])
    assert np.allclose(first["features"], expected)
    later = np.pad(expected, (0, 1))
    later[2:, -1] = 1  # später
    assert np.allclose(second["features"], later)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"feature_columns": ["teem"]}, "a column 'teem' among .* did you mean 'team'"),
        ({"feature_columns": ["age"]}, r"holds numbers, but also 'old' in row 5"),
        ({"feature_columns": ["weight"]}, "numbers about links"),
        ({"feature_columns": {"weight": "category"}, "holdout": 0.2}, "give the hidden links away"),
        ({"columns": {"sorce": "a"}}, r"network.columns.sorce: unknown key; did you mean 'source'"),
        ({"columns": {"joined": "since"}}, "no column 'since'"),
        (
            {"memberships": EDGES},
            "one of dataset, edges and memberships, not edges and memberships",
        ),
        ({"people": None}, "network.people: required"),
        ({"people": "staff.csv"}, r"network.people: there is no file .*staff.csv"),
        ({"edges": [1, 2]}, "should be a file, a pandas DataFrame, a graph of NetworkX or PyG"),
    ],
)
def test_settings_that_do_not_fit_the_tables_are_refused(settings, message):
    people = PEOPLE.assign(team="red", age=["1", "2", "3", "NA", "old"])
    with pytest.raises(InputError, match=message):
        snapshots(**{"edges": EDGES.assign(weight=1), "people": people, "every": "year"} | settings)
