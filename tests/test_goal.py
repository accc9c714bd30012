"""Which policy to ship, where the costs are planted and so the answer is known."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import TARGET, bba, on_ratings, scenario
from pytest import approx

import simulation
from simulation import InputError
from simulation.cli import main
from simulation.scenario.yaml_text import to_yaml

# Each of 200 people is shown one offer a step, and accepts it at their arm's rate.
PLANTED = {"weak": (0.2, 0.9), "dear": (0.4, 0.5), "cheap": (0.5, 0.7), "dearest": (0.6, 0.3)}
CHOOSY = {"kind": "top", "cross_group_rate": 0.5}
GOAL = {"measure": "mv", "at_least": 0.4, "cost": "accepted"}


def planted(rates=PLANTED, **settings):
    arms = {
        name: {"rerank": {"kind": "group_quota", "target": target}, "feedback.rate": rate}
        for name, (target, rate) in rates.items()
    }
    usual = {
        "steps": 2,
        "replicates": 5,
        "k": 10,
        "recommenders": "random",
        "feedback": {"kind": "top", "active_share": 1},
        "arms": {"control": {}, **arms},
        "goal": GOAL,
    }
    return scenario(**usual | settings)


@pytest.fixture(scope="module")
def results():
    return simulation.run(planted(), False, workers=1, progress=False)


def asking(results, **goal):
    settings = results.settings() | {"goal": {"cost": "accepted", "k": 10} | goal}
    return replace(
        results, in_memory=results.in_memory | {"scenario.yaml": to_yaml(settings).encode()}
    )


def answer(results):
    return " ".join(results.verdict.answer)


def test_policies_rank_by_their_planted_costs_and_the_goal_picks_the_cheapest_that_meets_it(
    results,
):
    costs = results.overall.query("measure == 'accepted' and arm != 'control'").set_index("arm")
    assert list(costs.sort_values("effect", ascending=False).index) == [
        "weak",
        "cheap",
        "dear",
        "dearest",
    ]
    assert costs["effect"].to_dict() == approx(
        {n: 400 * (r - 1) for n, (_, r) in PLANTED.items()}, abs=15
    )
    (row,) = results.choice.itertuples()
    assert (row.arm, row.meeting, row.runner_up, row.separated) == ("cheap", 3, "dear", True)
    assert (row.value, row.cost_value) == approx((0.5, costs.at["cheap", "value"]))
    assert "Choose cheap: it gives 50.0%, and is the cheapest of 3" in answer(results)
    assert f"cheap cost {-costs.at['cheap', 'effect'] / 400:.1%}" in answer(results)


def test_an_upper_bound_a_band_and_a_baseline_that_is_good_enough(results):
    assert asking(results, measure="mv", at_most=0.25).choice["arm"].item() == "weak"
    assert asking(results, measure="mv", at_least=0.35, at_most=0.45).choice["arm"].item() == "dear"
    assert "Choose control" in answer(asking(results, measure="mv", at_least=0.25))


def test_a_mean_that_meets_the_goal_is_not_enough(results):
    mean = results.overall.query("measure == 'mv' and arm == 'control'")["value"].item()
    narrowly = asking(results, measure="mv", at_least=mean - 1e-4)
    assert narrowly.choice["arm"].item() == "cheap"
    assert "might show that control, which is cheaper, meets it too" in answer(narrowly)


def test_it_says_when_none_meets_the_goal(results):
    hopeless = asking(results, measure="mv", at_least=0.7)
    assert hopeless.choice["arm"].isna().all() and hopeless.choice["meeting"].item() == 0
    assert "None meets the goal; dearest comes nearest, with 60.0%" in answer(hopeless)


def test_it_says_when_the_replicates_cannot_separate_the_best_two(run):
    close = run(planted({"one": (0.4, 0.7), "other": (0.5, 0.7)}), False)
    assert not close.choice["separated"].item()
    assert "The replicates cannot separate it from" in answer(close)
    assert "one replicate gives no interval" in answer(run(planted({}, replicates=1), False))


def test_a_sweep_has_a_choice_for_each_recommender_and_another_goal_needs_no_runs(run, caplog):
    settings = {
        "recommenders": ["random", "adamic_adar"],
        "network": bba(homophily_ratio=0.9),
        "feedback": {"kind": "top", "active_share": 1, "cross_group_rate": 0.2},
        "rerank": "group_quota",
        "sweep": {TARGET: [0.8, 0.5, 0.2]},
        "arms": {"control": {"rerank": None}, "quota": {}},
        "replicates": 3,
    }
    first = run(planted(**settings, goal=GOAL | {"at_least": 0.5}), "out")
    expected = [["random", "quota", 0.5], ["adamic_adar", "quota", 0.5]]
    assert first.choice[["recommender", "arm", TARGET]].to_numpy().tolist() == expected
    second = run(planted(**settings, goal=GOAL | {"at_least": 0.6}), "out")
    assert (
        "Kept all 24 runs" in caplog.text
        and second.manifest["timings"] == first.manifest["timings"]
    )
    assert pd.read_csv("out/choice.csv")[TARGET].tolist() == [0.8, 0.8]
    assert run(planted(**settings, goal=None), "out").choice is None
    assert not Path("out/choice.csv").exists()


@pytest.mark.parametrize(
    ("goal", "problem"),
    [
        ("mv", "goal: should be such as"),
        ({"measure": "mv"}, "needs `at_least` or `at_most`"),
        ({"measure": "vm", "at_least": 0.3}, "goal.measure: no measure is called 'vm'"),
        ({"measure": "mv", "atleast": 0.3}, "did you mean 'at_least'"),
        ({"measure": "mv", "at_least": "30%"}, "goal.at_least: should be a valid number"),
        ({"measure": "mv", "at_least": 0.4, "at_most": 0.3}, "is above at_most"),
        (GOAL | {"k": 7}, r"goal.k: lists are measured only at \[5, 20\]"),
        (GOAL, "goal.cost: 'accepted' needs `feedback`"),
        (GOAL | {"cost": "recall"}, "goal.cost: 'recall' needs a ground truth"),
        (GOAL | {"cost": "mr"}, "neither more nor less of 'mr' is better"),
    ],
)
def test_a_goal_that_could_not_be_answered_is_refused(goal, problem):
    with pytest.raises(InputError, match=problem):
        scenario(goal=goal)


def test_the_cost_has_a_default_and_the_command_can_change_a_goal(capsys):
    plain = {"measure": "kept", "at_least": 1}
    studies = [
        scenario(goal=plain, **own)
        for own in ({"feedback": "top"}, {"feedback": CHOOSY}, {"network": bba(holdout=0.1)})
    ]
    assert [each.goal.cost for each in [*studies, on_ratings(goal=plain)]] == [
        "kept",
        "accepted",
        "recall",
        "recall",
    ]
    assert main(["choose_quota", "--set", "goal.k=3", "--dry-run"]) == 2
    assert "add 3 to the scenario's k" in capsys.readouterr().err


def test_a_cost_that_cannot_differ_chooses_nothing_and_of_equals_the_mildest_wins(run):
    sweep = {"rerank": "group_quota", "sweep": {TARGET: [0.9, 0.5, 0.7]}, "arms": None}
    blind = run(planted(**sweep, replicates=2), False)
    assert "the goal is met by" in answer(blind).lower() and "Choose" not in answer(blind)
    assert blind.choice[TARGET].item() == 0.5 and not blind.choice["separated"].item()


def test_the_choice_comes_with_what_people_are_offered_and_a_met_bound_excuses_no_harm(results):
    offers = results.overall.query("measure == 'offered_minority' and arm == 'cheap'")["value"]
    assert f"the share of the minority in offers is {offers.item():.1%}" in answer(results)
    labels = {}
    for goal in ({"at_least": 0.1}, {"at_least": 0.55}):
        accounts = dict(asking(results, measure="mv", **goal).verdict.accounts)
        labels[goal["at_least"]] = accounts["From control to dearest, whose target is 0.6"][0].label
    assert labels == {0.1: "Harmed", 0.55: "Improved"}


def test_the_figure_draws_the_goal_on_its_own_measure(results):
    ax = asking(results, measure="accepted", at_least=250, cost="kept").figures()["verdict"].axes[0]
    assert ax.get_title("left") == "Accepted offers" and list(ax.lines[-1].get_xdata()) == [
        250,
        250,
    ]
