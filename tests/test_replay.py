import numpy as np
import pandas as pd
import pytest
from helpers import finished, links, links_of, scenario, stepped

from simulation import InputError, Simulation


def replay(rows, groups, **settings):
    """A replay of rows of (event, id, year), whose features are its events."""
    return {
        "kind": "replay",
        "memberships": pd.DataFrame(rows, columns=["event", "id", "time"]),
        "people": pd.DataFrame(groups.items(), columns=["id", "group"]),
        "link_when": "same_time",
        "feature_columns": ["event"],
        "every": "year",
        "last": 3,
        "minority": "F",
        **settings,
    }


MEETINGS = {
    2001: ["db", "bc", "xy"],
    2002: ["ad", "cd"],
    2003: ["ac", "ez?", "db"],
    2004: ["ab", "cx"],
}
ROWS = [
    (event, person, year)
    for year, events in MEETINGS.items()
    for event in events
    for person in event
]
GROUPS = dict.fromkeys("ac", "F") | dict.fromkeys("bdexyz", "M")


def networks(network, steps=3, **settings):
    return list(
        map(links_of, stepped(Simulation(scenario(network=network, steps=steps, **settings))))
    )


def test_a_snapshot_is_the_union_so_far_and_later_steps_hold_the_last():
    first = links("db", "bc", "xy")
    second = first | links("ad", "cd")
    third = second | links("ac", "ez")
    assert networks(replay(ROWS, GROUPS), steps=4) == [first, second, third, third]


def test_window_and_largest_component():
    assert networks(replay(ROWS, GROUPS, window=2))[2] == links("ad", "cd", "ac", "ez", "db")
    assert networks(replay(ROWS, GROUPS, largest_component=True))[0] == links("db", "bc")


def test_people_are_ordered_by_first_link_and_then_id():
    simulation = finished(network=replay(ROWS, GROUPS))
    assert "".join(person.id for person in simulation.people) == "bcdxyaez"
    assert [person.id for person in simulation.agents if person.minority] == ["c", "a"]


def test_someone_without_a_group_is_left_out_and_counted():
    (load_report,) = scenario(network=replay(ROWS, GROUPS)).inputs().values()
    assert (
        load_report["rows_read"],
        load_report["rows_dropped"],
        load_report["people_without_group"],
    ) == (
        21,
        1,
        1,
    )


def test_ground_truth_is_new_links_among_those_present_within_a_whole_horizon():
    table = finished(network=replay(ROWS, GROUPS), k=20).metrics
    assert table["time"].tolist() == ["2001", "2002", "2003"]
    assert table["future_links"].tolist() == [1, 1, 2]
    assert table["recall"].tolist() == [1, 1, 1]
    table = finished(network=replay(ROWS, GROUPS, horizon=2), k=20).metrics
    assert table["future_links"].tolist()[:2] == [1, 3]
    assert table.loc[2, ["future_links", "hits", "recall"]].isna().all()


def test_first_and_last_can_be_dates():
    table = finished(
        network=replay(ROWS, GROUPS, first="2002-06", last="2003-01-31"), steps=None, k=5
    ).metrics
    assert table["time"].tolist() == ["2002", "2003"]
    with pytest.raises(InputError, match=r"network.last: 9 is outside the data.* 4 \(2004\)"):
        scenario(network=replay(ROWS, GROUPS, last=9))


def test_features_are_as_of_the_snapshot_unless_all_time():
    as_of, all_time = (
        finished(network=replay(ROWS, GROUPS, features=f), steps=1).graph
        for f in ("as_of", "all_time")
    )
    assert as_of.features.toarray().tolist() == [
        [1, 1, 0],
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
        [0, 0, 1],
    ]
    assert all_time.features.sum(axis=1).tolist() == [3, 4, 3, 2, 1]


def test_holdout_on_a_replay_leaves_no_features_to_give_links_away():
    simulation = finished(network=replay(ROWS, GROUPS, holdout=0.3, features="none"))
    assert simulation.graph.features is None
    assert simulation.metrics[["edges", "future_links"]].iloc[-1].tolist() == [5, 2]


def test_someone_who_leaves_and_returns_is_the_same_agent():
    simulation = Simulation(scenario(network=replay(ROWS, GROUPS, window=1), retrain_every=3, k=5))
    present = [{agent.id: agent for agent in s.agents} for s in stepped(simulation)]
    assert [set(each) for each in present] == [set("bcdxy"), set("acd"), set("abcdez")]
    assert (present[0]["x"].degree, present[0]["x"].friends) == (0, [])
    assert present[0]["b"] is present[2]["b"]
    assert simulation.metrics["cold_users"].tolist() == [0, 1, 3]


def random_rows(seed, years, people):
    rng = np.random.default_rng(seed)
    return [
        (f"e{rng.integers(40 * seed, 40 * seed + 70)}", f"p{rng.choice(people)}", year)
        for year in years
        for _ in range(90)
    ]


@pytest.mark.parametrize("kind", ["random", "adamic_adar", "gcn", "bpr"])
def test_neither_the_future_nor_the_order_of_rows_changes_a_list(kind):
    groups = {f"p{i}": "MF"[i % 3 == 0] for i in range(300)}
    past = random_rows(1, [2001, 2002], range(100, 220))
    recommender = {"kind": kind, "epochs": 3} if kind in ("gcn", "bpr") else kind

    def lists(rows):
        study = scenario(network=replay(rows, groups), recommenders=recommender, feedback="top")
        return [
            s.graph.ids[s.lists.items].tolist() for s in stepped(Simulation(study, device="cpu"))
        ]

    # The other future has other links, new people whose ids sort first, and new features.
    one = lists(past + random_rows(1, [2003, 2004], range(100, 220)))
    other = lists((past + random_rows(0, [2003, 2004], range(300)))[::-1])
    assert one[:2] == other[:2] and one[2] != other[2]


def test_feedback_adds_to_snapshots_and_a_dropped_link_stays_dropped():
    groups = {f"p{i}": "MF"[i % 3 == 0] for i in range(120)}
    network = replay(random_rows(1, range(2001, 2005), range(120)), groups)
    real = networks(network)
    feedback = {"kind": "top", "stop": 1, "active_share": 0.5}
    grown, rewired = (
        networks(network, feedback=feedback | {"rewire": flag}) for flag in (False, True)
    )
    added = grown[1] - real[1]
    assert added and grown[2] == real[2] | added
    dropped = real[1] - rewired[1]
    assert dropped and dropped <= real[0] and real[2] - rewired[2] == dropped
    table = finished(network=network, feedback=feedback, k=5).metrics
    assert table["recall"].notna().tolist() == [True, False, False]
