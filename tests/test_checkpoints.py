"""A run that is cut short goes on from its saved steps, to the same bytes."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from helpers import LEARNED, ON_PEOPLE, ROOT, bba, dpah, on_ratings, papers, scenario

import simulation
from simulation import Person, Simulation
from simulation.study import progress
from simulation.study.executors import checkpoints

TABLES = ["*.parquet", "metrics.csv", "groups.csv"]
LOOP = {"replicates": 1, "rerank": "group_quota", "save": ["lists", "networks"]}
LOOP |= {"feedback": {"kind": "position_biased", "rewire": True}}
QUICK = {kind: {"epochs": 2} for kind in LEARNED} | {"node2vec": {"walks": 2, "walk_length": 8}}


class Forgetful(Person):
    """Has state of its own, refers to other agents, and draws from Mesa's stream."""

    last = None

    def accepts(self, offer):
        before, self.last, self.known = self.last, offer.candidate, self.friends
        return self.random.random() < (0.5 if before is None or before.minority else 0.1)


class Locked(Person):
    def step(self):
        self.lock = threading.Lock()


def replay(**settings):
    return {"kind": "replay", "every": "year", **papers(per_year=(30,) * 8), **settings}


STUDIES = {
    "every recommender": lambda: scenario(
        network=bba(nodes=[40, 50, 60, 70]),
        steps=4,
        recommenders=[{"kind": kind, **QUICK.get(kind, {})} for kind in ON_PEOPLE],
        retrain_every=2,
        warm_start=True,
        **LOOP,
    ),
    "shared trainings": lambda: scenario(
        network=bba(mode="regenerate", holdout=0.1),
        recommenders={"kind": "bpr", "epochs": 2},
        replicates=1,
        arms={"control": {}, "quota": {"rerank": "fa_ir"}},
    ),
    "own agents": lambda: scenario(network=dpah(nodes=600, density=0.01), agent=Forgetful, **LOOP),
    "a projection": lambda: scenario(network=replay(project=3), steps=None, **LOOP),
    "a counterfactual": lambda: scenario(
        network=replay(relabel={"minority_ratio": 0.4}), steps=None, **LOOP
    ),
    "ratings": lambda: on_ratings(
        steps=3, replicates=1, feedback="top", rerank="cluster_quota", save=["lists", "networks"]
    ),
}


@pytest.fixture(autouse=True)
def after_every_step(monkeypatch):
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)


@pytest.fixture
def steps(monkeypatch):
    """Each step that is made. One that is in `cuts` is interrupted instead, the first time."""

    class Steps(list):
        cuts = ()

    made, cut, step = Steps(), set(), Simulation.step

    def watched(sim):
        which = sim.study.seed, sim.settings.name, sim.recommender_name, sim.steps_done
        if sim.steps_done in made.cuts and which not in cut:
            cut.add(which)
            raise KeyboardInterrupt
        made.append(which)
        step(sim)

    monkeypatch.setattr(Simulation, "step", watched)
    return made


def tables(folder):
    return {file.name: file.read_bytes() for name in TABLES for file in Path(folder).glob(name)}


def saved_steps(folder="out"):
    return [file for file in Path(folder).glob(".*/steps/*") if not file.suffix]


def interrupted(run, study, steps, folder="out"):
    steps.cuts = [2]
    with pytest.raises(KeyboardInterrupt):
        run(study, folder)
    steps.clear()
    (file,) = saved_steps(folder)
    return file


@pytest.mark.parametrize("name", STUDIES)
def test_cut_again_and_again_a_run_repeats_no_step_and_gives_the_same_bytes(
    name, run, steps, monkeypatch
):
    study = STUDIES[name]()
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "SECONDS_BETWEEN", 1e9)
        assert not run(study, "whole").failed
    expected, steps.cuts = sorted(steps), [1, 2, 6, 9]
    steps.clear()
    while True:
        try:
            assert not run(study, "out").failed
            break
        except KeyboardInterrupt:
            assert len(saved_steps()) == 1
    assert sorted(steps) == expected
    assert tables("out") == tables("whole") and not saved_steps()


def test_workers_that_are_killed_lose_no_saved_step(run):
    Path("slow.py").write_text(
        "import time\nfrom pathlib import Path\nfrom simulation import Person\n"
        "class Slow(Person):\n"
        "    def step(self):\n"
        "        if self.row == 0:\n"
        "            Path(f'{self.model.replicate} {self.model.steps_done}.step').touch()\n"
        "            time.sleep(200 * (self.model.steps_done == 2 and Path('hang').exists()))\n"
    )
    Path("slow.yaml").write_text(
        "{steps: 4, replicates: 2, network: {kind: bba, mode: grow, nodes: 60}, feedback: top,"
        " recommenders: jaccard, agent: 'slow:Slow', save: lists}"
    )
    script = (
        "import simulation; from simulation.study.executors import checkpoints;"
        "checkpoints.SECONDS_BETWEEN = 0; simulation.run('slow.yaml', 'out', workers=2)"
    )
    Path("hang").touch()
    with Path("printed").open("w") as printed:
        environment = os.environ | {"PYTHONPATH": str(ROOT), "TQDM_MININTERVAL": "0"}
        process = subprocess.Popen([sys.executable, "-c", script], env=environment, stderr=printed)
    deadline = time.monotonic() + 120
    try:
        while "4/8" not in Path("printed").read_text() or len(list(Path().glob("* 2.step"))) < 2:
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.05)
    finally:
        process.kill()
        process.wait()
    assert "0 of 2 runs" in Path("printed").read_text()
    for file in [Path("hang"), *Path().glob("*.step")]:
        file.unlink()
    try:
        run("slow.yaml", "out")
        assert {file.stem for file in Path().glob("*.step")} == {"0 2", "0 3", "1 2", "1 3"}
        run("slow.yaml", "whole")
    finally:
        sys.modules.pop("slow", None)
    assert tables("out") == tables("whole")


@pytest.mark.parametrize("fault", ["a bit", "cut", "empty", "another's", "of other settings"])
def test_saved_steps_that_are_not_just_what_was_written_are_never_unpickled(
    fault, run, steps, monkeypatch, caplog, tmp_path
):
    study = scenario(**LOOP)
    file = interrupted(run, study, steps)
    content = file.read_bytes()
    if fault == "another's":
        monkeypatch.setattr(checkpoints, "cache_folder", lambda name: tmp_path / "elsewhere")
    elif fault == "of other settings":
        content = interrupted(run, scenario(seed=5, **LOOP), steps, "other").read_bytes()
    flipped = content[:99] + bytes([content[99] ^ 1]) + content[100:]
    file.write_bytes({"a bit": flipped, "cut": content[:-5], "empty": b""}.get(fault, content))
    monkeypatch.setattr(checkpoints, "load_whole", pytest.fail)
    run(study, "out")
    assert len(steps) == 3 and "damaged or someone else's" in caplog.text


def test_saved_steps_show_no_id(run, steps):
    tables = papers(per_year=(30,) * 4)
    for table in tables.values():
        table["id"] = "secret" + table["id"].astype(str)
    study = scenario(
        network={"kind": "replay", "every": "year", **tables}, steps=None, replicates=1
    )
    interrupted(run, study, steps)
    assert not any(b"secret" in f.read_bytes() for f in Path("out").rglob("*") if f.is_file())


def test_overwrite_starts_afresh(run, steps):
    interrupted(run, study := scenario(**LOOP), steps)
    run(study, "out", overwrite=True)
    assert len(steps) == 3


def test_a_run_that_cannot_be_saved_says_so_and_ends(run, caplog):
    assert not run(scenario(agent=Locked, replicates=1), "out").failed
    assert "so a kill would lose them: cannot pickle" in caplog.text


def test_the_bar_counts_each_step_of_each_run_once(quickly, monkeypatch):
    counts = []
    monkeypatch.setattr(progress.tqdm, "update", lambda bar, more: counts.append(more))
    simulation.run(scenario(steps=4), False, workers=1)
    assert counts == [1] * 8
