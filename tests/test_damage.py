"""Stored results under damage, under --overwrite, and in the post."""

import itertools
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, frame, on_ratings, scenario, written
from pandas.testing import assert_frame_equal

from models.untrained.baselines import Random
from simulation import InputError, audit, load_results
from simulation.cli import main
from simulation.study.executors import workers

ARMS = {"control": {}, "quota": {"rerank": "group_quota"}}


def without_rows(content, rows=slice(-2, None)):
    lines = content.splitlines(keepends=True)
    del lines[rows]
    return b"".join(lines)


DAMAGES = {
    "rows deleted": without_rows,
    "cut": lambda content: content[:-3],
    "empty": lambda content: b"",
    "changed": lambda content: content.replace(b"0", b"1", 9),
}


def damage(path, change):
    whole = Path(path).read_bytes()
    Path(path).write_bytes(change(whole))
    return whole


@pytest.fixture
def executed(monkeypatch):
    """The runs that were made. After `stop_after` more of them, the next is interrupted."""

    class Runs(list):
        stop_after = None

    keys, execute = Runs(), workers.execute

    def counted(job):
        if keys.stop_after == len(keys):
            keys.stop_after = None
            raise KeyboardInterrupt
        keys.append(job.key)
        return execute(job)

    monkeypatch.setattr(workers, "execute", counted)
    return keys


@pytest.fixture
def study():
    return scenario(arms=ARMS, steps=2, k=5, save="lists")


@pytest.mark.parametrize("how", DAMAGES)
def test_damaged_metrics_are_named_refused_and_made_again(run, study, how, caplog, capsys):
    run(study, "out")
    whole = damage("out/metrics.csv", DAMAGES[how])
    with pytest.raises(InputError, match=r"out/metrics\.csv (was changed or cut|is empty)"):
        load_results("out")
    assert main(["report", "out"]) == 2 and "metrics.csv" in capsys.readouterr().err
    run(study, "out")
    assert Path("out/metrics.csv").read_bytes() == whole and "out/metrics.csv" in caplog.text


def test_any_other_file_is_made_again_without_a_run_or_refused(run, study, executed, caplog):
    first = run(study, "out")
    for name, again in itertools.product(["effects.csv", "correlations.csv", "report.html"], "ab"):
        whole = damage(f"out/{name}", without_rows)
        assert_frame_equal(load_results("out").effects, first.effects, check_dtype=False)
        caplog.clear()
        assert main(["report", "out"]) == 0 if again == "a" else run(study, "out")
        assert Path("out", name).read_bytes() == whole and f"out/{name}" in caplog.text
    damage("out/scenario.yaml", DAMAGES["changed"])
    assert main(["report", "out"]) == 2 and run(study, "out") and main(["report", "out"]) == 0
    assert len(executed) == 4
    damage("out/lists.parquet", DAMAGES["changed"])
    with pytest.raises(InputError, match=r"lists\.parquet was changed"):
        load_results("out").saved("lists")
    assert len(run(study, "out").saved("lists")) == 4 * 2 * 200 * 100


def test_a_saved_table_that_is_away_costs_nothing_else(run, study, executed):
    first = run(study, "out")
    Path("out/lists.parquet").rename("away")
    executed.stop_after = len(executed) + 1
    with pytest.raises(KeyboardInterrupt):
        run(study, "out")
    assert load_results("out").metrics.equals(first.metrics) and main(["report", "out"]) == 0
    Path("away").rename("out/lists.parquet")
    assert len(load_results("out").saved("lists")) == 4 * 2 * 200 * 100


def test_line_ends_that_git_changed_are_no_damage(run, study):
    first = run(study, "out")
    for name in ("metrics.csv", "effects.csv", "manifest.json"):
        damage(f"out/{name}", lambda content: content.replace(b"\n", b"\r\n"))
    assert load_results("out").metrics.equals(first.metrics)


@pytest.mark.parametrize("how", DAMAGES)
def test_a_damaged_manifest_is_named(run, study, how, executed):
    first = run(study, "out")
    damage("out/manifest.json", DAMAGES[how])
    for attempt in (lambda: load_results("out"), lambda: run(study, "out")):
        with pytest.raises(InputError, match=r"manifest\.json was changed or cut"):
            attempt()
    executed.stop_after = len(executed) + 1
    with pytest.raises(KeyboardInterrupt):
        run(study, "out", overwrite=True)
    assert run(study, "out").metrics.equals(first.metrics)


def test_a_damaged_stored_run_is_run_again(run, study, executed, caplog):
    executed.stop_after = 3
    with pytest.raises(KeyboardInterrupt):
        run(study, "out")
    assert "Kept 3 of 4 runs" in caplog.text
    one, other, _ = Path("out").glob(".*/runs/*")
    shutil.copy(one / "metrics", other / "metrics")
    resumed = run(study, "out")
    assert "is damaged" in caplog.text and "Kept 2 of 4 runs from before; making 2" in caplog.text
    assert resumed.metrics.equals(run(study, "whole").metrics)


@pytest.mark.parametrize("name", ["arms", "sweep", "audit"])
def test_a_folder_without_checksums_is_held_to_its_manifests_runs(name):
    shutil.copytree(ROOT / "tests/format_1" / name, "old")
    rows = [slice(-1, None), slice(-2, None), slice(1, 2), slice(1, None), slice(2, None, 2)]
    changes = [lambda content, own=own: without_rows(content, own) for own in rows]
    changes += [DAMAGES["cut"], DAMAGES["empty"], lambda text: text + text.splitlines(True)[-1]]
    for change in changes:
        whole = damage("old/metrics.csv", change)
        with pytest.raises(InputError, match=r"old/metrics\.csv"):
            load_results("old")
        Path("old/metrics.csv").write_bytes(whole)


def test_an_older_folders_effects_are_held_to_its_metrics(quickly):
    shutil.copytree(ROOT / "tests/format_1/arms", "old")
    before = load_results("old").effects
    damage("old/effects.csv", without_rows)
    assert main(["report", "old"]) == 0
    assert_frame_equal(load_results("old").effects, before)
    damage("old/metrics.csv", lambda content: content.replace(b",12,", b",13,", 1))
    with pytest.raises(InputError, match="one of the two was changed"):
        load_results("old")


class Reading(Random):
    """Its results follow a file that the fingerprint cannot see."""

    def score(self, users):
        sign = int(Path("sign.txt").read_text())
        return sign * self.degree[None].repeat(len(users), axis=0)

    def fit(self, graph, training):
        self.degree = graph.degree


@pytest.fixture
def reading():
    def with_sign(sign):
        written("sign.txt", str(sign))
        return scenario(recommenders=Reading(), steps=1, k=5, replicates=3)

    return with_sign


def signs(results):
    return (results.metrics["delta_gap"] > 0).tolist()


def test_overwrite_keeps_the_results_until_the_new_ones_are_whole(run, reading, executed, caplog):
    run(reading(1), "out")
    assert len(run(reading("broken"), "out", overwrite=True).failed) == 3
    assert signs(load_results("out")) == [True] * 3 and "still holds the earlier" in caplog.text
    executed.stop_after = len(executed) + 2
    with pytest.raises(KeyboardInterrupt):
        run(reading(-1), "out", overwrite=True)
    assert signs(load_results("out")) == [True] * 3 and "has not finished" in caplog.text
    executed.clear()
    assert signs(run(reading(-1), "out")) == [False] * 3 and len(executed) == 1
    assert not [path for path in Path("out").glob(".*") if path.is_dir()]


@pytest.mark.parametrize("has_results", [False, True])
def test_a_second_overwrite_starts_afresh(run, reading, executed, has_results):
    if has_results:
        run(reading(1), "out")
    executed.stop_after = len(executed) + 2
    with pytest.raises(KeyboardInterrupt):
        run(reading(1), "out", overwrite=True)
    assert signs(run(reading(-1), "out", overwrite=True)) == [False] * 3


def test_killed_at_any_move_an_overwrite_leaves_the_old_results_or_the_new(
    run, executed, monkeypatch
):
    old, new = (
        scenario(steps=1, k=5, replicates=1, **own) for own in ({"save": "lists"}, {"seed": 1})
    )
    expected, move = [run(old, "old").metrics, run(new, "new").metrics], Path.replace
    for killed_at in itertools.count(1):  # after the first, there is something to resume
        moves, out = itertools.count(), shutil.copytree("old", f"out{killed_at}")

        def replace(path, target, moves=moves, killed_at=killed_at):
            if next(moves) == killed_at:
                raise KeyboardInterrupt
            return move(path, target)

        monkeypatch.setattr(Path, "replace", replace)
        executed.clear()
        try:
            run(new, out, overwrite=True)
            break
        except KeyboardInterrupt:
            pass
        if json.loads(Path(out, "manifest.json").read_text())["status"] == "complete":
            assert load_results(out).metrics.equals(expected[0])
        assert run(new, out).metrics.equals(expected[1]) and len(executed) <= 2
        assert not Path(out, "lists.parquet").exists()
    assert killed_at > 12


def test_a_refusal_says_what_changed(run):
    network = {"kind": "replay", "edges": written("e.csv", "source,target\na,b\n")}
    network["people"] = frame("id,group a,F b,M c,M")
    run(scenario(network=network), "out")
    with pytest.raises(InputError, match="changed is the setting seed, the setting steps"):
        run(scenario(network=network, seed=1, steps=2), "out")
    written("e.csv", "source,target\na,c\n")
    with pytest.raises(InputError, match=r"changed is the data of e\.csv"):
        run(scenario(network=network), "out")


PEOPLE = frame("id,group a@x.org,F b@x.org,M c@x.org,M d@x.org,M shy@x.org,")
EDGES = frame("source,target a@x.org,b@x.org shy@x.org,c@x.org c@x.org,d@x.org")


class Nosy(Random):
    def fit(self, graph, training):
        raise KeyError(PEOPLE["id"][0])


def files_with_ids(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return [path.name for path in files if b"x.org" in path.read_bytes().lower()]


@pytest.mark.report
def test_only_the_terminal_names_people(run, caplog):
    network = {"kind": "replay", "edges": EDGES, "people": PEOPLE}
    results = run(scenario(network=network, recommenders=["random", Nosy()], steps=1), "out/a")
    assert results.failed[0]["error"] == "KeyError: 'a@x.org'"
    assert "in fit" in load_results("out/a").failed[0]["traceback"]
    run(on_ratings(frame("user,item,rating a@x.org,i,1 A@x.org,i,2 a@x.org,j,3")), "out/b")
    audit(EDGES.set_axis(["item", "user"], axis=1).assign(rank=1), PEOPLE, EDGES, out="out/c")
    assert files_with_ids("out") == []
    assert "such as 'shy@x.org'" in caplog.text and "['A@x.org', 'a@x.org']" in caplog.text
    assert "1 people in no group" in Path("out/a/report.html").read_text()


@pytest.mark.report
def test_a_report_made_again_takes_ids_out_of_an_older_folder():
    shutil.copytree(ROOT / "tests/format_1/audit", "old")
    manifest = json.loads(Path("old/manifest.json").read_text())
    manifest["inputs"]["lists"] |= {
        "people_without_group": 1,
        "people_without_group_such_as": ["shy@x.org"],
    }
    written("old/manifest.json", json.dumps(manifest))
    assert main(["report", "old"]) == 0 and files_with_ids("old") == []
    assert load_results("old").manifest["inputs"]["lists"]["people_without_group"] == 1
