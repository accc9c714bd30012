import json
import os
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock
from helpers import bba, finished, scenario, stepped
from pandas.testing import assert_frame_equal
from pytest import approx

import simulation
from models.untrained.baselines import Random
from simulation import InputError, Scenario, Simulation, load_results
from simulation.study.executors import workers
from simulation.study.storage.fingerprint import fingerprint
from simulation.views.over_time import figures_over_time

ARMS = {"NA": {"feedback": None}, "007": {"rerank": "group_quota"}}


def run(study, out="out", **options):
    return simulation.run(study, out, progress=False, device="cpu", **options)


@pytest.fixture
def executed(monkeypatch, quickly):
    keys, execute = [], workers.execute
    monkeypatch.setattr(workers, "execute", lambda job: keys.append(job.key) or execute(job))
    return keys


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_folder_holds_what_the_simulations_give():
    study = scenario(name="study", feedback="top", arms=ARMS, save=["lists", "networks"])
    results = run(study, None)
    assert results.path == Path("results", f"study-{results.manifest['fingerprint']}")
    tables = [finished(study, arm, replicate).metrics for arm in ARMS for replicate in range(2)]
    assert_frame_equal(results.metrics, pd.concat(tables, ignore_index=True), check_exact=True)
    assert_frame_equal(load_results(results.path).metrics, results.metrics)
    visible = {
        str(path.relative_to(results.path))
        for path in contents(results.path)
        if path.name[0] != "."
    }
    assert (
        visible
        == {"manifest.json", *results.manifest["files"]}
        > {"figures/visibility.png", "figures/feedback.svg"}
    )
    assert "figures/accuracy.png" not in visible
    assert (
        pd.read_csv(results.path / "metrics.csv", dtype=str, keep_default_na=False)["recall"]
        .eq("")
        .all()
    )

    edges = results.metrics.query("k == 5 and step == 2").groupby("arm")["edges"].mean()
    effect = results.effects.query("k == 5 and step == 2 and measure == 'edges'")
    assert effect[["arm", "effect", "pairs"]].to_numpy().tolist() == [
        ["007", edges["007"] - edges["NA"], 2]
    ]
    assert results.summary().loc[("007", "adamic_adar"), "mv"] == approx(0.3)

    for step, state in enumerate(stepped(Simulation(study, arm="007", replicate=1))):
        lists, links, people = (
            results.saved(name).query(
                "arm == '007' and replicate == 1 and step == @step", local_dict={"step": step}
            )
            for name in ("lists", "edges", "people")
        )
        assert (
            lists.pivot(index="user", columns="rank", values="item")[[1, 100]]
            == state.lists.items[:, [0, 99]]
        ).all(axis=None)
        assert links[["source", "target"]].to_numpy().tolist() == state.graph.links().tolist()
        assert (
            people["minority"].dtype == bool
            and people["minority"].tolist() == state.graph.minority.tolist()
        )


def test_figures_show_means_and_ranges_over_replicates():
    table = pd.concat([finished(replicate=replicate).metrics for replicate in range(3)])
    panel = dict(figures_over_time(table, "study"))["visibility"].axes[0]
    vd = table[table["k"] == 20].groupby("step")["vd"]
    assert panel.lines[0].get_ydata().tolist() == approx(vd.mean().tolist())
    assert set(panel.collections[0].get_paths()[0].vertices[:, 1]) == {*vd.min(), *vd.max()}


def test_any_number_of_workers_and_the_resolved_scenario_give_the_same_bytes(quickly):
    recommenders = ["adamic_adar", {"kind": "gcn", "epochs": 5}, {"kind": "neumf", "epochs": 1}]
    study = scenario(network=bba(nodes=400), recommenders=recommenders, feedback="top", arms=ARMS)
    one, two = (
        run(study, "one", workers=1),
        run(Scenario.load("one/scenario.yaml"), "two", workers=2),
    )
    assert one.manifest["fingerprint"] == two.manifest["fingerprint"]
    for name in ("metrics.csv", "effects.csv", "scenario.yaml"):
        assert Path("one", name).read_bytes() == Path("two", name).read_bytes()


def test_the_fingerprint_follows_what_decides_results():
    marks = {str(fingerprint(scenario(), "cuda"))}
    marks |= {
        str(fingerprint(scenario(**each), "cpu"))
        for each in ({}, {"seed": 1}, {"feedback": "top"}, {"k": 5})
    }
    assert len(marks) == 5 and str(fingerprint(scenario(retrain_every=1), "cpu")) in marks


def test_finished_results_are_reused_and_missing_ones_made_again(executed):
    table = run(scenario()).metrics
    assert run(scenario()).metrics.equals(table) and len(executed) == 2
    Path("out/metrics.csv").unlink()
    assert run(scenario()).metrics.equals(table)


def test_an_interrupted_command_resumes(executed, monkeypatch):
    with monkeypatch.context() as patch:
        execute = workers.execute

        def interrupted(job):
            if job.key.replicate == 1:
                raise KeyboardInterrupt
            return execute(job)

        patch.setattr(workers, "execute", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run(scenario())
    with pytest.raises(InputError, match="not finished"):
        load_results("out")
    resumed = run(scenario(), workers=1)
    assert [key.replicate for key in executed] == [0, 1]
    assert resumed.metrics.equals(run(scenario(), "whole").metrics)


def test_runs_left_in_an_emptied_folder_are_not_taken_for_another_scenarios(quickly):
    diverging = {"kind": "bpr", "learning_rate": 1e30, "epochs": 3}
    assert run(scenario(recommenders=["adamic_adar", diverging])).failed
    for visible in Path("out").glob("[!.]*"):
        visible.unlink()
    assert run(scenario(seed=1)).metrics.equals(run(scenario(seed=1), "clean").metrics)


def test_other_results_need_overwrite_which_spares_the_users_files():
    run(scenario(save="lists", feedback="top"))
    for name in ("notes.txt", "figures/mine.png", "effects.csv"):
        Path("out", name).write_text("mine")
    before = contents("out")
    with pytest.raises(InputError, match="--overwrite"):
        run(scenario())
    with pytest.raises(InputError, match=r"effects\.csv is not fairloop's"):
        run(scenario(arms=ARMS), overwrite=True)
    assert contents("out") == before
    run(scenario(), overwrite=True)
    assert list(contents("out").values()).count(b"mine") == 3
    assert not Path("out/lists.parquet").exists() and not Path("out/figures/feedback.png").exists()


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json"])
def test_a_strangers_folder_is_never_written_into(name):
    Path("out").mkdir()
    Path("out", name).write_text("{}")
    with pytest.raises(InputError, match="not fairloop's"):
        run(scenario(), overwrite=True)
    assert contents("out") == {Path("out", name): b"{}"}


def test_two_commands_cannot_share_a_folder():
    Path("out").mkdir()
    with (
        FileLock("out/.fairloop.lock"),
        pytest.raises(InputError, match="another fairloop command"),
    ):
        run(scenario())


class Unlucky(Random):
    def fit(self, graph, training):
        if graph.minority.tolist() == json.loads(os.environ.get("UNLUCKY", "[]")):
            raise ArithmeticError("bad luck")
        super().fit(graph, training)


def test_a_failed_run_is_named_left_out_of_means_and_tried_again(executed, monkeypatch):
    monkeypatch.setenv("UNLUCKY", json.dumps(finished(replicate=1).graph.minority.tolist()))
    study = scenario(recommenders=["random", Unlucky()], arms={"a": {}, "b": {}})
    results = run(study, workers=1)
    assert [(f["arm"], f["recommender"], f["replicate"], f["error"]) for f in results.failed] == [
        (arm, "Unlucky", 1, "ArithmeticError: bad luck") for arm in "ab"
    ]
    assert len(results.metrics) == 6 * 3 * 2
    assert (
        set(results.effects["recommender"])
        == set(results.summary().reset_index()["recommender"])
        == {"random"}
    )
    monkeypatch.delenv("UNLUCKY")
    assert not run(study, workers=1).failed and len(executed) == 8 + 2
