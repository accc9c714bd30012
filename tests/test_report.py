import html
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import MR, ROOT, bba, frame, on_ratings, scenario

import simulation
from simulation.cli import main

pytestmark = pytest.mark.report

HOSTILE = "<img src=x onerror=alert(1)>&{{7*7}}"
QUOTA_FROM_4 = {"kind": "group_quota", "target": "parity", "start": 4}
RISING = bba(
    mode="regenerate", nodes=150, minority_ratio=0.5, homophily_ratio={"start": 0.5, "end": 0.95}
)


def text_of(folder):
    page = re.sub(r"<(style|pre)>.*?</\1>", "", Path(folder, "report.html").read_text(), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def timed_links():
    pairs = np.random.default_rng(0).integers(60, size=(400, 2))
    rows = (f"{a},{b},{2000 + i % 7}" for i, (a, b) in enumerate(pairs))
    return frame("source,target,time " + " ".join(rows))


def test_the_page_is_whole_offline_and_users_names_stay_text(browser):
    people = frame("id,group " + " ".join(f"{i},M" for i in range(60)))
    people.loc[::3, "group"] = HOSTILE
    edges = timed_links()
    study = scenario(
        network={"kind": "replay", "edges": edges, "people": people, "every": "year"},
        steps=None,
        arms={"plain": {}, "quota": {"rerank": "group_quota"}},
    )
    folder = simulation.run(study, "out", workers=1, progress=False).path
    shutil.copy(folder / "report.html", "alone.html")
    browser.goto(Path("alone.html").resolve().as_uri())
    assert browser.errors == browser.outside == []
    assert HOSTILE in browser.inner_text("body") and not browser.query_selector_all("script")
    widths = browser.eval_on_selector_all("img", "all => all.map(each => each.naturalWidth)")
    assert len(widths) == len(list(folder.glob("figures/*.svg"))) == 8 and min(widths) > 400
    browser.set_viewport_size({"width": 390, "height": 800})
    assert browser.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_findings_state_the_tables_own_numbers(run):
    arms = {"flat": {"network.homophily_ratio": 0.5}, "rising": {}}
    recommenders = ["random", "adamic_adar"]
    results = run(
        scenario(network=RISING, steps=5, replicates=4, arms=arms, recommenders=recommenders)
    )
    text = text_of(results.path)
    vd = results.metrics.query("k == 20 and recommender == 'adamic_adar'")
    vd = vd.groupby(["arm", "step"])["vd"].mean()
    assert f"rose from {vd['rising', 0]:.3f} to {vd['rising', 4]:.3f} under adamic_adar" in text
    assert (
        f"Over the run, visibility disparity in lists of 20 rose from {vd['flat'].mean():.3f}"
        in text
    )
    assert "homophily_ratio from 0.5 to 0.95" in text and "saw different lists" in text
    assert "The scenario varies the homophily ratio" in text and "power-law" not in text
    assert "Left out as flat or undefined: 3 of 4 series" in text
    assert "of 1 case where the disparity is not flat" in text
    is_flat = results.forecast(k=20).groupby(["arm", "recommender"])["flat"].all()
    assert list(is_flat.index[~is_flat]) == [("rising", "adamic_adar")]
    pairs = results.correlations().query("network_measure == 'hr' and list_measure == 'vd'")
    assert set(pairs.query("not flat")[["arm", "recommender"]].itertuples(False, None)) == {
        ("rising", "adamic_adar")
    }


def test_without_a_schedule_correlations_are_counted_where_nothing_is_flat(run):
    results = run(
        scenario(steps=8, feedback={"kind": "top", "active_share": 1}, rerank=QUOTA_FROM_4)
    )
    levels = results.correlations().query(
        "k == 20 and list_measure == 'vd' and series == 'levels' and not flat and "
        "network_measure in"
        "['mr', 'hr', 'deg', 'deg_mr', 'pe', 'pe_mr', 'cc', 'cc_mr', 'ed_intra', 'ed_inter']"
    )["spearman_p"]
    assert f"over time, {(levels < 0.05).sum()} of {levels.count()} are" in text_of(results.path)


@pytest.mark.parametrize(
    ("settings", "sentences"),
    [
        ({"steps": 2}, ["need at least 3 steps, and this study has 2", "needs at least 5 steps"]),
        ({"steps": 5}, ["There are no correlations", "There is no forecast"]),
        (
            {"replicates": 1, "arms": {"a": {}, "b": {"rerank": "group_quota"}}},
            ["With one replicate there are no intervals", "cannot be judged with one replicate"],
        ),
        ({"steps": 5, "feedback": "top", "replicates": 1}, ["changes cannot be judged"]),
        ({"network": bba(nodes=2, edges_per_node=1)}, ["there were no lists to measure"]),
        ({"arms": {"a": {}, "b": {"recommenders": "random"}}}, ["There are no effects"]),
        ({"arms": {"a": {}, "b": {}}}, ["The arm b had no effect"]),
    ],
)
def test_too_little_to_go_on_gives_a_sentence(run, settings, sentences):
    text = text_of(run(scenario(**settings)).path)
    assert all(sentence in text for sentence in sentences) and not re.search(r"\bnan\b", text)


def test_each_number_stands_under_its_own_arm_and_step(run):
    arms = {"default": {"rerank": None, "steps": 2}, "long": {}}
    rerank = {"kind": "group_quota", "target": "parity"}
    results = run(scenario(steps=4, arms=arms, rerank=rerank, sweep={"rerank.target": [0.8]}))
    text = text_of(results.path)
    assert "From default to long (target 0.8)" in text
    shared = results.metrics.query("arm == 'default' and k == 20")["mv"].mean()
    assert f"in lists of 20 rose from {shared:.1%} to 80.0%" in text
    assert "default, from the first step" in text
    assert "target parity" not in text
    legend = results.figures()["visibility"].legends[0]
    assert "default" in [each.get_text() for each in legend.get_texts()]


def test_a_replay_is_judged_where_it_last_has_a_future_and_shows_no_folders(run):
    timed_links().to_csv("links.csv", index=False)
    frame("id,group " + " ".join(f"{i},{'FMM'[i % 3]}" for i in range(60))).to_csv("people.csv")
    network = {"kind": "replay", "edges": "links.csv", "people": "people.csv", "every": "year"}
    arms = {"plain": {}, "quota": {"rerank": "group_quota"}}
    results = run(scenario(network=network, steps=None, arms=arms, k=20))
    recall = results.metrics.query("arm == 'plain' and k == 20").groupby("step")["recall"].mean()
    text = text_of(results.path)
    assert f"Recall at 20, last known at 2005, was {recall[5]:.2%}" in text
    assert re.search(rf"Recall at 20 \(known at 6 of 7 steps\) \w+ from {recall.mean():.2%}", text)
    assert str(Path.cwd()) not in (results.path / "report.html").read_text()


def test_a_large_sweep_is_told_by_its_extremes(run):
    sweep = {MR: [0.1, 0.2, 0.3, 0.4], "network.homophily_ratio": [0.2, 0.5, 0.8]}
    results = run(scenario(steps=1, replicates=1, network=bba(nodes=60), sweep=sweep))
    excess = results.metrics.query("k == 20").set_index(list(sweep))["rvd_excess"]
    worst = "minority_ratio {}, homophily_ratio {}".format(*excess.idxmax())
    assert f"worst, at {excess.max():.3f}, with {worst}" in text_of(results.path)


def test_ratings_are_told_in_their_own_terms(run):
    results = run(on_ratings(arms={"top": {}, "quota": {"rerank": "cluster_quota"}}))
    text, table = text_of(results.path), results.metrics.query("k == 5 and user_group == 'all'")
    assert "From top to quota" in text and "Popularity lift" in text and "inority" not in text
    assert f"The error of all predicted ratings was {table['mae'].mean():.2f}" in text


def test_when_every_run_fails_the_page_says_why(run):
    results = run(scenario(recommenders={"kind": "bpr", "learning_rate": 1e30, "epochs": 3}))
    assert "Failed runs: 2" in (text := text_of(results.path)) and "not finite" in text


@pytest.mark.parametrize("name", ["arms", "sweep", "audit"])
def test_a_stored_folder_gets_a_report_and_keeps_its_tables(name, quickly):
    shutil.copytree(ROOT / "tests/format_1" / name, "out")
    before = {p: p.read_bytes() for p in Path("out").iterdir() if p.name != "manifest.json"}
    assert main(["report", "out"]) == 0
    assert "What the words mean" in text_of("out")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert "report.html" in simulation.load_results("out").manifest["files"]


def test_the_command_makes_the_same_page_again_but_spares_a_users_own(run, capsys):
    page = run(scenario(), "out").path / "report.html"
    first = page.read_text()
    page.unlink()
    assert main(["report", "out"]) == 0 and page.read_text() == first
    shutil.copytree(ROOT / "tests/format_1/arms", "old")
    Path("old/report.html").write_text("mine")
    assert main(["report", "old"]) == main(["report", "nowhere"]) == 2
    assert "report.html is not fairloop's" in capsys.readouterr().err
    assert Path("old/report.html").read_text() == "mine"


def test_the_tables_open_even_if_the_report_is_interrupted(run, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("simulation.views.report.page.report_page", lambda results: 1 / 0)
        run(scenario(), "out", overwrite=True)
    stored = simulation.load_results("out")
    again = run(scenario(), "out")
    assert again.manifest["timings"] == stored.manifest["timings"] and "How fair" in text_of("out")
