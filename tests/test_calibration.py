from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, frame, scenario, stepped

from metrics.rates import fitted_rates
from simulation import InputError, Scenario, Simulation, calibrate, load_results
from simulation.data.offers.log import read_log
from simulation.data.offers.settings import LogSettings
from simulation.scenario.yaml_text import to_yaml

NETWORK = bba(nodes=3000, minority_ratio=None, groups={"F": 0.3, "M": 0.7}, homophily_ratio=0.6)
RATES = {"cross_group_rate": 0.5, "stranger_rate": 0.4, "active_share": 1}


@cache
def simulated():
    """A platform's three tables, and each offer's mutual friends as the simulation had them."""
    feedback = {"kind": "position_biased", "rate": 0.6, **RATES}
    study = scenario(network=NETWORK, recommenders="popularity", feedback=feedback, steps=4, k=5)
    offers, edges = [], []
    for step, each in enumerate(stepped(Simulation(study))):
        made, graph = each.feedback_loop.offers, each.graph
        columns = {"accepted": made.accepted[made.made], "friends": made.mutual_friends[made.made]}
        rows = pd.DataFrame(made.pairs(made.made), columns=["user", "item"])
        offers.append(rows.assign(rank=made.made.nonzero()[1] + 1, time=step + 1, **columns))
        edges.append(pd.DataFrame(graph.links(), columns=["source", "target"]).assign(time=step))
    people = pd.DataFrame({"id": graph.ids, "group": graph.groups.names})
    return pd.concat(offers, ignore_index=True), people, pd.concat(edges)


def rates_of(done):
    return done.estimates.set_index("applies_to")


def test_it_recovers_a_simulations_settings_within_its_intervals():
    offers, people, edges = simulated()
    done = calibrate(offers, people, edges)
    attention = 1 / np.log2(np.arange(3) + 2)
    true = done.estimates["setting"].map(RATES).fillna(1.0)
    true[:3] = 0.6 * attention / attention.sum()
    assert (done.log.mutual_friends == offers["friends"]).all()
    assert len(true) >= 8 and true.between(done.estimates["low"], done.estimates["high"]).all()
    assert done.held_out["log_loss"].is_monotonic_decreasing
    assert "offers across groups were less welcome" in done.verdict.answer[0]


def test_the_intervals_cover_even_if_some_people_accept_far_more_than_others():
    rng, covered = np.random.default_rng(0), []
    people, levels = np.repeat(np.arange(80), 30), np.zeros((2400, 2), int)
    levels[:, 1] = np.where(people % 2, 1, -1)
    for _ in range(200):
        chances = 0.3 * np.where(people % 2, 0.5, 1) * rng.uniform(0, 2, 80)[people]
        rates = fitted_rates(levels, rng.random(2400) < chances, people)
        covered.append((rates["low"] <= [0.3, 0.5]) & (rates["high"] >= [0.3, 0.5]))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


def test_a_scenario_takes_the_file_and_then_accepts_as_the_log_did():
    offers, people, edges = simulated()
    done = calibrate(offers, people, edges, out="fit")
    study = scenario(network=NETWORK, recommenders="popularity", steps=4, k=5)
    by_name = study.override({"feedback": "fit/feedback.yaml", "feedback.active_share": 1})
    base = to_yaml({"steps": 1, "network": NETWORK, "recommenders": "random"})
    Path("pasted.yaml").write_text(base + Path("fit/feedback.yaml").read_text())
    for each in (Scenario.load("pasted.yaml"), by_name):
        assert each.resolved()["feedback"].items() >= done.feedback.items()
    rows = finished(by_name).metrics
    assert rows["accepted"].sum() == pytest.approx(offers["accepted"].sum(), rel=0.06)
    with pytest.raises(InputError, match="holds a calibration"):
        load_results("fit")


def test_by_rank_multiplies_its_rates():
    rates = {"group_rate": {"F": 0.5}, "mutual_friends_rate": [1, 2], **RATES}
    feedback = {"kind": "by_rank", "acceptance": [0.4, 0.1], **rates}
    loop = finished(
        network=NETWORK | {"nodes": 200}, recommenders="random", feedback=feedback
    ).feedback_loop
    offers, friends = loop.offers, loop.offers.mutual_friends
    expected = np.array([0.4, 0.1, 0.1]) * np.select([friends == 0, friends == 1], [0.4, 1], 2)
    expected *= np.where(offers.same_group, 1, 0.5)
    expected *= np.where(offers.graph.groups.names[offers.users, None] == "F", 0.5, 1)
    assert loop.feedback.probabilities(offers, None) == pytest.approx(expected)


def test_the_way_a_log_is_written_does_not_matter():
    offers, people, edges = simulated()
    words = offers.assign(
        accepted=np.where(offers["accepted"], "Yes", "no"), rank=offers["rank"] - 1
    )
    dated = (t.assign(time=[f"2020-0{n + 1}-15" for n in t["time"]]) for t in (words, edges))
    other = calibrate(next(dated).sample(frac=1, random_state=0), people, next(dated))
    pd.testing.assert_frame_equal(other.estimates, calibrate(offers, people, edges).estimates)


def test_a_small_group_that_accepts_less_is_not_taken_to_prefer_its_own():
    rng, people = (
        np.random.default_rng(0),
        pd.DataFrame({"id": range(2000), "group": list("fmmmmmmmmm" * 200)}),
    )
    users, ranks = np.arange(2000).repeat(5), np.tile(np.arange(1, 6), 2000)
    accepted = rng.random(10_000) < 0.4 / ranks * np.where(users % 10, 1, 0.5)
    offers = pd.DataFrame({"user": users, "item": rng.integers(2000, size=10_000), "rank": ranks})
    done = calibrate(offers.assign(accepted=accepted), people)
    assert done.feedback["group_rate"]["f"] == pytest.approx(0.5, abs=0.1)
    assert list(done.feedback["cross_group_rate"]) == ["m"]
    assert "less welcome" not in repr(done) and 'Users of "f" were offered their own' in repr(done)


def test_a_link_that_is_dated_by_day_is_not_older_than_the_offer_that_made_it():
    offers = frame("user,item,rank,accepted a,b,1,1 a,c,2,0").assign(time="2024-01-05 10:00")
    edges = frame("source,target,time a,b,2024-01-05 b,c,2023-01-01")
    people = frame("id,group a,F b,M c,M")
    assert not read_log(LogSettings(offers=offers, people=people, edges=edges)).mutual_friends.any()


def test_without_times_the_links_that_offers_made_are_no_ones_mutual_friends():
    offers = frame("user,item,rank,accepted a,b,1,1 a,c,2,0 d,b,1,0")
    people, edges = frame("id,group a,F b,M c,M d,M"), frame("source,target b,a b,c c,d")
    for directed, expected in {False: [0, 0, 1], True: [0, 0, 0]}.items():
        log = read_log(LogSettings(offers=offers, people=people, edges=edges, directed=directed))
        assert list(log.mutual_friends) == expected


def test_what_a_log_cannot_show_is_left_alone_and_what_it_never_shows_is_near_0():
    offers, people, _ = simulated()
    group = people.set_index("id")["group"]
    across = group[offers["user"]].to_numpy() != group[offers["item"]].to_numpy()
    assert "cross_group_rate" not in calibrate(offers[~across], people).feedback
    never = rates_of(calibrate(offers.assign(accepted=offers["accepted"] & ~across), people))
    assert never.loc['users of "M" offered "F"', ["low", "high"]].between(0, 0.01).all()
    only = calibrate(offers.assign(accepted=offers["accepted"] & across), people).estimates
    assert only["held_out_predicted"][0] == pytest.approx(only["held_out_accepted"][0], rel=0.15)
    together = calibrate(offers[across == (offers["rank"] == 1)], people)
    assert "cannot tell the rate of" in " ".join(together.verdict.answer)
    deep = pd.concat([offers, offers.head(50).assign(rank=40)])
    assert calibrate(deep, people).feedback["shown"] == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"accepted": 0}, "has no acceptances among"),
        ({"accepted": 1}, "only accepted offers"),
        ({"accepted": "maybe"}, "'maybe' as accepted in row 1, which says neither"),
        ({"accepted": 2}, "neither yes nor no"),
        ({"accepted": ""}, "declined or unknown"),
        ({"rank": 0.5}, "no place in a list"),
        ({"rank": 7}, "no rank below 7"),
        ({"rank": lambda t: t["rank"].mask(t.index == 0, 0)}, "rank 0 in 1 rows and rank 1 in 999"),
        ({"user": 1}, "of only 1 users"),
        ({"time": -5}, "no link from before any offer"),
        ({"item": "nobody"}, "no row that can be used"),
    ],
)
def test_refusals(change, message):
    offers, people, edges = simulated()
    with pytest.raises(InputError, match=message):
        calibrate(offers.head(3000).assign(**change), people, edges.head(3000), out="out")
    assert not Path("out").exists()
