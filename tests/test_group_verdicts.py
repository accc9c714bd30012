"""What a reader is told of many groups."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, scenario

import simulation
from simulation import audit, load_results
from simulation.cli import main

SHARES = {"north": 0.5, "east": 0.3, "$x_1$ <b>": 0.18, "tiny": 0.02}
HOMOPHILY = {"north": 0.9, "east": 0.9, "$x_1$ <b>": 0.1, "tiny": 0.0}
NETWORK = bba(minority_ratio=None, groups=SHARES, homophily_ratio=HOMOPHILY, nodes=400)
QUOTA = {"control": {}, "quota": {"rerank": "group_quota"}}


def text_of(folder):
    return " ".join(
        html.unescape(re.sub("<[^>]*>", " ", (folder / "report.html").read_text())).split()
    )


def test_the_report_names_the_group_that_is_worst_off_and_the_one_too_small():
    study = scenario(network=NETWORK, arms=QUOTA, feedback="top", replicates=3, k=5)
    results = simulation.run(study, "out", workers=1, progress=False)
    own = results.groups.query("arm == 'control' and group == '$x_1$ <b>'")
    told = (
        'Worst off in lists of 5 over the run is "$x_1$ <b>" in control, with '
        f"{own['visibility'].mean():.1%} of places for 18.0% of people"
    )
    for text in (text_of(results.path), " ".join(results.verdict.answer)):
        assert told in text and "is established to be below its share in quota" in text
        assert 'With fewer than 30 people, "tiny" (8) is too small to judge' in text
        assert "quota was fairer" in text and "undefined" not in text
    assert {"figures/groups.svg", "figures/proportion.svg"} < set(results.manifest["files"])
    assert {"tvd", "impact_ratio"} < set(results.summary()) and "vd" not in results.summary()


def test_lists_drawn_by_lot_leave_no_group_behind(run):
    network = NETWORK | {"homophily_ratio": 0.3}
    answer = str(run(scenario(network=network, recommenders="random"), False).verdict)
    assert "is established to be below its share" in " ".join(answer.split())
    assert "Worst off" not in answer


@pytest.mark.report
def test_two_groups_have_the_section_too_and_a_small_minority_a_note(run):
    results = run(scenario(network=bba(nodes=60, homophily_ratio=0.2)), "out")
    assert "With fewer than 30 people, the minority (18) is too small" in results.verdict.notes[0]
    assert "Who is worst off" in text_of(results.path)


def test_a_sweep_and_a_goal_without_a_minority():
    study = scenario(
        network=NETWORK | {"nodes": 200},
        steps=1,
        sweep={"network.edges_per_node": [2, 3], "rerank.method": ["systematic", "sampled"]},
        rerank="group_quota",
        goal={"measure": "tvd", "at_most": 0.08},
    )
    results = simulation.run(study, "out", workers=1, progress=False)
    assert results.choice["rerank.method"].item() == "systematic"
    assert {"figures/phase.svg", "figures/frontier.svg"} < set(results.manifest["files"])


def test_an_audit_follows_the_group_that_is_worst_off(capsys):
    rng, ids = np.random.default_rng(0), np.arange(400)
    people = pd.DataFrame({"id": ids, "gender": "F", "age": np.where(ids % 2, "old", "young")})
    people.loc[200:, "gender"] = "M"
    weeks = []
    for week, weight in enumerate([1, 0.6, 0.3], 1):
        odds = np.where((ids < 200) & (ids % 2 == 1), weight, 1.0)
        items = [rng.choice(400, 5, False, odds / odds.sum()) for _ in ids]
        entries = {"user": ids.repeat(5), "item": np.ravel(items), "rank": np.tile(range(5), 400)}
        weeks.append(pd.DataFrame(entries).assign(week=week))
    pd.concat(weeks).to_csv("lists.csv", index=False)
    people.to_csv("people.csv", index=False)
    words = "--lists lists.csv --people people.csv --groups gender --groups age --by week --out a"
    assert main(["audit", *words.split()]) == 0
    told = " ".join(capsys.readouterr().out.split())
    assert 'Worst off in lists of 5 is "F & old" in week 3' in told
    assert re.search(r'The share of "F & old" in lists of 5 fell from 2.\..% \(week 1\) to ', told)
    expected = audit("lists.csv", people, groups=["gender", "age"], by="week", per_group=True)
    pd.testing.assert_frame_equal(load_results("a").groups, expected, check_dtype=False)


def test_the_picture_and_a_list_name_each_group():
    sim = finished(network=NETWORK | {"directed": True}, steps=1)
    figure = sim.plot()
    legend = [text.get_text() for text in figure.subfigs[0].legends[0].get_texts()]
    assert {"north", "east", "tiny"} < set(legend) and "followers" in figure.axes[0].get_title()
    assert figure.axes[1].get_title("left") == "Distance from proportion (TVD)"
    assert set(sim.recommendations(0)["after_group"]) <= set(SHARES)


@pytest.mark.parametrize(
    ("network", "unfair"),
    [(bba(minority_ratio=0.15), 0), (NETWORK, dict.fromkeys(SHARES, 0) | {"north": 1})],
)
def test_a_short_list_is_not_called_fairer_for_leaving_a_small_group_out(run, network, unfair):
    arms = {"unfair": {"rerank.target": unfair}, "quota": {}}
    study = scenario(network=network, rerank="group_quota", arms=arms, k=1, replicates=3)
    results = run(study, False)
    assert results.overall.query("arm == 'quota' and measure == 'tvd'")["effect"].item() > 0.03
    told = " ".join(str(results.verdict).split())
    assert "leaves a small group out" in told and "Relative disparity" not in told
    assert "TVD" not in told and "fairer" in told


def test_the_lowest_group_is_named_even_where_only_a_larger_one_is_established(run):
    groups, homophily = {"a": 0.6, "b": 0.3, "c": 0.1}, {"a": 0.7, "b": 0.8, "c": 0.3}
    network = NETWORK | {"nodes": 500, "groups": groups, "homophily_ratio": homophily}
    results = run(scenario(network=network, seed=3, steps=1, replicates=3, k=5), False)
    told = " ".join(results.verdict.answer)
    assert 'Lowest in lists of 5 is "c", with' in told and "that is unsettled" in told
    assert 'Established to be below its share: "a" (0.78)' in told and "No group" not in told


def test_arms_that_measure_otherwise_say_so_first(run):
    halves = {"network.groups": {"x": 0.4, "y": 0.6}, "network.homophily_ratio": 0.5}
    arms = {"four": {}, "two": halves | {"network.directed": True}}
    first, second, *_ = run(scenario(network=NETWORK, arms=arms, steps=1), False).verdict.answer
    assert "into different groups" in first and "Some settings have direction" in second


def audited(weights_by_part, people, by):
    """Lists of 5 by lot, in which each group has a weight."""
    rng, parts = np.random.default_rng(0), []
    for part, weights in weights_by_part.items():
        own = people[people[by] == part] if by in people else people
        ids, odds = own["id"].to_numpy(), own["group"].map(weights).fillna(1).to_numpy()
        items = [rng.choice(ids, 5, False, odds / odds.sum()) for _ in ids]
        entries = {"user": ids.repeat(5), "item": np.ravel(items), by: part}
        parts.append(pd.DataFrame(entries | {"rank": np.tile(range(5), len(ids))}))
    audit(pd.concat(parts), people, by=by, out="out")
    return " ".join(str(load_results("out").verdict).split())


def test_each_audited_system_is_judged_by_its_own_lowest_group(quickly):
    people = pd.DataFrame({"id": range(300), "group": np.resize(list("abc"), 300)})
    told = audited({"A": {"c": 0.4}, "B": {"b": 0.4}}, people, "system")
    assert "Below system A, group c" in told and "Below system B, group b" in told
    assert "Above" not in told


def test_an_audit_leaves_out_the_years_before_a_group_existed(quickly):
    people = pd.DataFrame({"id": range(300), "group": np.resize(list("abc"), 300)})
    years = [people[people["group"] != "c"].assign(year=2018)]
    years += [people.assign(year=year) for year in (2019, 2020)]
    told = audited({year: {"c": 0.4} for year in (2018, 2019, 2020)}, pd.concat(years), "year")
    assert 'gave "c" less than its share in every part' in told and "(year 2018)" not in told


def test_an_audit_judges_no_group_that_is_too_small(quickly):
    people = pd.DataFrame({"id": range(100), "group": np.resize(list("abcde"), 100)})
    told = audited({"A": {}, "B": {}}, people, "system")
    assert "too small to judge" in told and "gave" not in told
