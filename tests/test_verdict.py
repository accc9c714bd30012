"""Studies that once led their readers astray, and what their verdicts must say."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, TARGET, bba, frame, on_ratings, scenario, written

import simulation
from models import Groups, Recommender
from simulation import NetworkModel, Scenario, Snapshot
from simulation.cli import main
from simulation.views.verdict.evidence import evidence_of
from simulation.views.verdict.moves import established

CHOOSY = {"kind": "position_biased", "stranger_rate": 0.5, "cross_group_rate": 0.2}


def quota(target, **more):
    return {"control": {}, "quota": {"rerank": {"kind": "group_quota", "target": target, **more}}}


def in_memory(study):
    return simulation.run(study, False, workers=1, progress=False)


def told(results):
    return " ".join(results.verdict.text(10_000).split())


def lines(results, label):
    return " ".join(s for _, own in results.verdict.accounts for each, s in own if each == label)


def row_of(results, measure, k=20, arm="quota"):
    return results.overall.set_index(["arm", "k", "measure"]).loc[arm, k, measure]


def assert_numbers_are_the_tables(results):
    """Whole numbers, such as k and steps, are checked where they are told."""
    table = results.overall
    values = table.select_dtypes("number").to_numpy(float).ravel()
    relative = table[["effect", "low", "high"]].div(table["baseline_value"], axis="index")
    by_step = results.metrics.groupby(
        [*results.keys, "k", "step", *results.schema.parts], dropna=False
    )
    ends = by_step.mean(numeric_only=True).to_numpy(float).ravel()
    of_steps = results.effects[["low", "high"]].to_numpy().ravel()
    known = np.abs(np.concatenate([values, relative.to_numpy().ravel(), ends, of_steps]))
    numbers = re.findall(r"\d[\d,]*\.(\d+)", text := told(results).replace(",", ""))
    assert len(numbers) > 10
    for written_as in re.findall(r"\d+\.\d+", text):
        half = 0.5000001 * 10.0 ** -len(written_as.partition(".")[2])
        misses = np.abs(np.concatenate([known, 100 * known]) - float(written_as))
        assert np.nanmin(misses) <= half, written_as


@pytest.fixture(scope="module")
def parity():
    network = bba(nodes=500, holdout=0.1)
    return in_memory(
        scenario(
            network=network,
            steps=8,
            replicates=3,
            k=[20, 100],
            feedback=CHOOSY,
            arms=quota("parity"),
        )
    )


def test_a_quota_that_loses_a_quarter_of_accepted_offers_is_told_with_that_cost(parity):
    totals = parity.metrics.query("k == 20").groupby("arm")["accepted"].sum() / 3
    loss, row = 1 - totals["quota"] / totals["control"], row_of(parity, "accepted")
    ends = " to ".join(f"{-100 * row[end] / totals['control']:.1f}" for end in ("high", "low"))
    assert (
        0.2 < loss < 0.35
        and f"cost {loss:.1%} ({ends}) of accepted offers" in parity.verdict.answer[0]
    )
    assert f"fell from {totals['control']:.0f} to {totals['quota']:.0f}" in lines(parity, "Cost")
    assert re.search(r"Recall at 20 \(known at 1 of 8 steps\).*a loss of", lines(parity, "Cost"))
    assert "no clear difference" not in told(parity) and "significant" not in told(parity)
    assert_numbers_are_the_tables(parity)


def test_with_feedback_it_leads_with_offers_and_not_with_lists_that_nobody_sees(parity):
    row = row_of(parity, "offered_minority")
    moved = f"in offers rose from {row['baseline_value']:.1%} to {row['value']:.1%}, further above"
    assert (
        moved in parity.verdict.answer[0] and moved in parity.verdict.accounts[0].lines[0].sentence
    )
    assert "lists of 100" not in told(parity) and "relative degree of the minority" in told(parity)
    assert "The stranger_rate had next to no effect" in told(parity)


def test_a_quota_that_takes_from_the_minority_says_so():
    feedback = {"kind": "position_biased", "stranger_rate": 0.5, "active_share": 0.5}
    results = in_memory(
        scenario(
            network=bba(nodes=500),
            steps=8,
            replicates=4,
            feedback=feedback,
            arms=quota("proportional"),
        )
    )
    offers, degree = (row_of(results, name, 5) for name in ("offered_minority", "deg_mr"))
    text = told(results)
    assert f"in offers fell from {offers['baseline_value']:.1%} to {offers['value']:.1%}" in text
    assert (
        f"degree of the minority fell from {degree['baseline_value']:.3f} to {degree['value']:.3f}"
        in text
    )
    assert "had more than its share, so a fairer share is a loss for it" in text
    assert "The stranger_rate had no effect" in text
    assert (
        "Nothing in this scenario could give a quota a cost" in text and "cost nothing" not in text
    )
    assert_numbers_are_the_tables(results)


def test_a_sweep_is_not_free_because_its_last_step_happens_to_be():
    arms = {"control": {"rerank": None}, "quota": {}}
    study = scenario(
        steps=4,
        replicates=3,
        feedback=CHOOSY | {"active_share": 1},
        rerank="group_quota",
        arms=arms,
    )
    results = in_memory(study.override({"sweep": {TARGET: [0.1, 0.2, 0.3, 0.5]}}))
    table = results.metrics
    lucky = (table["step"] == 3) & (table[TARGET] == 0.3)
    control = table.query("step == 3 and arm == 'control'")["accepted"].to_numpy()
    table.loc[lucky, "accepted"] = control + 2
    results = replace(results, metrics=table).against("control")
    totals = table.query("k == 5").groupby(TARGET, dropna=False)["accepted"].sum() / 3
    loss = 1 - totals[0.3] / totals[np.nan]
    assert re.search(rf"target 0.3\) did most for fairness.*It cost {loss:.1%}", told(results))
    summary = results.summary().xs(0.3, level=TARGET)
    assert summary["accepted"].item() == totals[0.3] and summary["accepted_high"].item() < 0
    (frontier,) = results.figures()["frontier"].axes
    assert frontier.lines[0].get_ydata() == pytest.approx(totals.to_numpy()[:4])
    assert len(frontier.collections[0].get_segments()) == 5


@pytest.mark.parametrize(
    ("after", "label", "words"),
    [
        (-12, "Harmed", "from +6.0% to -12.0%, overshooting"),
        (-3, "Improved", "from +6.0% to -3.0%, overshooting"),
        (2, "Improved", "from +6.0% to +2.0%, nearer to"),
        (-6, "Moved", "from +6.0% to -6.0%, overshooting"),
        (9, "Harmed", "from +6.0% to +9.0%, further above"),
    ],
)
def test_a_move_is_judged_against_the_fair_value(music, after, label, words):
    table = music.metrics
    noise = 0.2 * (table["replicate"] - 1) * (table["arm"] == "quota")
    lifts = table["arm"].map({"top": 6, "quota": after}).astype(float) + noise
    results = replace(music, metrics=table.assign(delta_gap=lifts)).against("top")
    assert words in lines(results, label).replace("\N{MINUS SIGN}", "-") and words in told(results)


@pytest.fixture(scope="module")
def music():
    arms = {"top": {}, "quota": {"rerank": "cluster_quota"}}
    return in_memory(on_ratings(arms=arms, candidates="test", replicates=3, k=2))


def test_on_ratings_it_speaks_of_accuracy(music):
    assert "That is selection" in lines(music, "Accuracy")
    assert "Nothing in this scenario could give a quota a cost" in told(music)
    assert_numbers_are_the_tables(music)


class Salted(Recommender):
    """Mutual friends, with noise. The salt changes the noise, and nothing in distribution."""

    salt: int = 0

    def fit(self, graph, training):
        noise = np.random.default_rng([self.salt, training.rng.integers(2**30)])
        self._scores = (graph.adjacency @ graph.adjacency).toarray() + noise.random(
            (graph.size,) * 2
        ) * 3

    def score(self, users):
        return self._scores[users]


def test_with_no_planted_effect_about_19_verdicts_in_20_claim_none():
    seeds, arms = 40, {name: {"recommenders": Salted(salt=salt)} for salt, name in enumerate("ab")}
    network = bba(nodes=80, holdout=0.1)
    results = in_memory(
        scenario(network=network, steps=2, k=5, replicates=3 * seeds, feedback=CHOOSY, arms=arms)
    )
    manifest, claims, naive = results.manifest | {"seeds": {"seed": 0, "replicates": 3}}, 0, 0
    for _, table in results.metrics.groupby(results.metrics["replicate"] // 3):
        study = replace(results, metrics=table, manifest=manifest)
        moves = evidence_of(study).effects
        claims += bool(len(established(moves)))
        naive += (moves["low"] * moves["high"] > 0).any()
    assert claims <= 5 and naive >= 2 * max(claims, 3)  # 5 of 40 is passed in 1.4% of draws at 5%
    text = told(study)
    assert (
        "b showed no established difference in fairness" in text and "cannot be ruled out" in text
    )
    assert not lines(study, "Improved") and not lines(study, "Harmed")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"arms": quota("parity", start=9)}, "The arm quota had no effect"),
        ({"sweep": {"warm_start": [False, True]}}, "The setting warm_start had no effect"),
        ({"steps": 1, "feedback": "top"}, "Feedback had no effect on the network"),
        ({"arms": quota("parity")}, "could give a quota a cost: nobody responds to the lists"),
        ({"arms": quota("parity", stop=1), "feedback": "top"}, "off from step 1. At the last step"),
        (
            {"feedback": {"kind": "top", "start": 9}},
            "Feedback had no effect: it applied at no step",
        ),
        (
            {"arms": quota("parity"), "sweep": {"feedback": ["top", CHOOSY]}},
            "In 1 setting people accept as much whatever they are shown",
        ),
        (
            {"feedback": "top", "arms": {"a": {}, "b": {"feedback.active_share": 0.4}}},
            "Not all arms made as many offers, which moves the accepted ones too: 720 in b",
        ),
        (
            {"arms": quota("parity", start=2), "feedback": "top"},
            "began at step 2. At the last step",
        ),
        ({}, "the recommendations showed no established difference"),
    ],
)
def test_it_says_what_did_nothing(settings, words):
    assert words in told(in_memory(scenario(**settings)))


@pytest.mark.parametrize(
    ("every", "words"),
    [("year", "ends at 2001, and from step 2 the"), (None, "is one snapshot, and from step 1 the")],
)
def test_it_says_when_the_network_was_held_still_and_uses_the_groups_names(every, words):
    edges = frame(
        "source,target,time " + " ".join(f"{i},{i * 7 % 31},{2000 + i % 2}" for i in range(1, 30))
    )
    people = frame("id,group " + " ".join(f"{i},{'men' if i % 3 else 'women'}" for i in range(31)))
    edges = edges if every else edges.drop(columns="time")
    network = {"kind": "replay", "edges": edges, "people": people, "every": every}
    text = told(in_memory(scenario(network=network, steps=4, feedback="top")))
    assert f"{words} network was held still" in text and 'the share of "women" in lists' in text
    assert ("step 3 (2 beyond the data)" in text) == bool(every)
    assert "held still" not in told(in_memory(scenario(network=network, steps=None)))


class Ring(NetworkModel):
    def snapshot(self, step, rng):
        groups = Groups.from_labels(["old", "old", "young"] * 10, "young")
        return Snapshot(groups=groups, links=[(i, (i + 1) % 30) for i in range(30)])


def test_a_users_network_names_its_groups_too(run):
    assert 'share of "young" in lists' in told(run(scenario(network=Ring(), steps=1)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_question_is_the_files_first_comment_or_its_own_setting(encoding):
    body = "steps: 1\r\nnetwork: {kind: bba, nodes: 50}\r\nrecommenders: random\r\n"
    asked = Scenario.load(written("a.yaml", f"# Är det rättvist?\r\n{body}".encode(encoding)))
    assert asked.question == "Är det rättvist?"
    assert asked.override({"question": "Is it?"}).resolved()["question"] == "Is it?"
    assert Scenario.load(written("b.yaml", f"# a note\r\n{body}".encode(encoding))).question is None


def test_the_readme_shows_its_examples_own_verdict_first(quickly, capsys, monkeypatch):
    readme = (ROOT / "README.md").read_text("utf-8")
    example, shown = (
        re.search(f"```{kind}\n(.*?)```", readme, re.S)[1] for kind in ("yaml", "text")
    )
    monkeypatch.setenv("COLUMNS", "100")
    assert main([written("quota.yaml", example), "--out=out", "--workers=1"]) == 0
    assert capsys.readouterr().out.strip().startswith(shown.strip())
    cost = pd.read_csv(Path("out/overall.csv")).query("arm == 'quota' and measure == 'accepted'")
    assert (cost["high"] < -0.05 * cost["baseline_value"]).all()


def test_two_small_counts_that_happen_to_differ_alike_establish_nothing():
    results = in_memory(scenario(steps=1, feedback=CHOOSY, arms={"control": {}, "quota": {}}))
    table = results.metrics.eval("accepted = accepted - 2 * (arm == 'quota')")
    assert "It may cost up to" in told(replace(results, metrics=table).against("control"))


def test_among_many_recommenders_a_gain_does_not_stand_for_a_loss():
    names = ["random", "popularity", "adamic_adar"]
    results = in_memory(
        scenario(
            steps=1,
            replicates=3,
            recommenders=names,
            feedback=CHOOSY,
            arms={"control": {}, "quota": {}},
        )
    )
    table = results.metrics
    change = table["recommender"].map(dict(zip(names, [0, 40, -15], strict=True))) + 20 * (
        table["replicate"] - 1
    )
    table = table.assign(accepted=100 + change * (table["arm"] == "quota"))
    results = replace(results, metrics=table).against("control")
    assert re.match(
        r"Accepted offers went from 100 to 85 .* under adamic_adar", lines(results, "Cost")
    )
    assert re.search(r"may cost up to \S+ of accepted offers under adamic_adar", told(results))


def test_without_a_baseline_it_tells_all_that_the_settings_move():
    sweep = {"network.homophily_ratio": [0.5, 0.95]}
    results = in_memory(
        scenario(network=bba(minority_ratio=0.5), replicates=3, feedback="top", sweep=sweep)
    )
    worst = results.overall.query("measure == 'rvd' and k == 5")["value"].max()
    assert f"was worst, at {worst:.3f}, with homophily_ratio 0.95" in told(results)
    apart = in_memory(scenario(replicates=3, arms={"old": {}, "new": {"recommenders": "random"}}))
    assert "was worst" in told(apart) and "with old under adamic_adar" in told(apart)


def test_runs_of_other_lengths_say_so_wherever_their_totals_stand():
    results = in_memory(scenario(feedback="top", arms={"control": {}, "long": {"steps": 5}}))
    assert "Runs have from 3 to 5 steps" in told(results)
    assert results.summary()["run_steps"].tolist() == [3, 5]
    assert results.table("accepted").index.get_level_values("run_steps").tolist() == [3, 5]


def test_a_share_that_was_off_between_two_fair_ends_is_told_at_a_k_that_can_show_it():
    results = in_memory(scenario(network=bba(nodes=90), steps=4, k=[10, 80], recommenders="random"))
    table = results.metrics.eval("mv = mr - 0.1 * (0 < step < 3) + 0.001 * replicate")
    text = told(replace(results, metrics=table))
    assert re.search(r"had less than its share. The share .* in lists of 10 was 25.[01]%", text)
