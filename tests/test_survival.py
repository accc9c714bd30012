"""Sweeps on real processes and a real Dask cluster, disturbed in every way.

The cluster's tests share it, and the last one destroys it.
"""

import errno
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import ROOT, scenario

import simulation
from simulation import InputError, Scenario, load_results
from simulation.cli import main
from simulation.study.executors import local, parcel, resources, workers
from simulation.study.executors.one_run import Job

PARTS = """
import os, time
from pathlib import Path
from models.untrained.baselines import Random
from survival_helper import PAUSE

class Slow(Random):
    def fit(self, graph, training):
        time.sleep(PAUSE)
        super().fit(graph, training)

class Deadly(Random):
    def fit(self, graph, training):
        if not Path("spared").exists():
            os._exit(9)
        super().fit(graph, training)
"""
SWEEP = """
replicates: 2
k: 5
network: {kind: replay, edges: links.csv, people: people.csv, every: year}
recommenders: [adamic_adar, "survival_parts:Slow"]
feedback: top
rerank: group_quota
sweep: {rerank.target: [0.1, 0.3, 0.5], feedback.rate: [0.5, 1]}
arms: {control: {rerank: null}, quota: {}}
save: lists
"""
RUNS = (2 + 6) * 2 * 2
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT), "no_proxy": "127.0.0.1"}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """A scenario with its own data and classes, and beside it what one worker makes of it."""
    folder, rng = tmp_path_factory.mktemp("project"), np.random.default_rng(0)
    links = np.c_[rng.integers(80, size=(300, 2)), rng.integers(2001, 2003, 300)]
    np.savetxt(folder / "links.csv", links, "%d", ",", header="source,target,time", comments="")
    (folder / "people.csv").write_text(
        "id,group\n" + "".join(f"{i},{'FMM'[i % 3]}\n" for i in range(80))
    )
    (folder / "survival_parts.py").write_text(PARTS)
    (folder / "survival_helper.py").write_text("PAUSE = 0.05")
    (path := folder / "sweep.yaml").write_text(SWEEP)
    assert main([str(path), "--workers=1", f"--out={folder / 'undisturbed'}"]) == 0
    return path


def assert_undisturbed(sweep, folder="out"):
    for name in ("metrics.csv", "effects.csv", "lists.parquet"):
        assert Path(folder, name).read_bytes() == (sweep.parent / "undisturbed" / name).read_bytes()


def command(*words):
    words = [sys.executable, ROOT / "run.py", *words, "--out=out"]
    return subprocess.Popen(
        words,
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        text=True,
    )


def kept():
    return {path.name: path.stat().st_mtime_ns for path in Path("out").glob("**/runs/*")}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_killed_at_random_moments_a_sweep_resumes_to_the_same_tables(sweep):
    rng, before = np.random.default_rng(0), {}
    for sign, goal in [
        (signal.SIGKILL, 0),
        (signal.SIGINT, 6),
        (signal.SIGKILL, 17),
        (signal.SIGKILL, RUNS),
    ]:
        process = command(sweep, "--workers=2")
        wait_until(lambda goal=goal: Path("out").exists() and len(kept()) >= goal)
        if goal == 6:
            with pytest.raises(InputError, match="another fairloop command"):
                simulation.run(sweep, "out", overwrite=True)
        time.sleep(rng.uniform(0, 0.1))
        children = psutil.Process(process.pid).children(recursive=True)
        (os.killpg if sign == signal.SIGINT else os.kill)(process.pid, sign)
        printed = process.communicate()[1]  # which ends only when no worker holds the pipe
        assert process.returncode == (130 if sign == signal.SIGINT else -9)
        assert "Traceback" not in printed
        assert sign != signal.SIGINT or f"Kept {len(kept())} of {RUNS} runs" in printed
        wait_until(lambda children=children: not any(map(is_alive, children)))
        assert kept().items() >= before.items()
        before = kept()
    process = command(sweep, "--workers=2")
    assert f"Kept {RUNS} of {RUNS} runs" in process.communicate()[1] and process.returncode == 0
    assert_undisturbed(sweep)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_full_disk_at_any_write_loses_no_finished_run(quickly, monkeypatch):
    study = scenario(steps=1, sweep={"network.nodes": [30, 40]}, save="networks", replicates=1)
    expected = simulation.run(study, "whole", progress=False).metrics
    executed, execute = [], workers.execute
    monkeypatch.setattr(workers, "execute", lambda job: executed.append(job.key) or execute(job))
    for full_at in itertools.count():
        writes, out = itertools.count(), f"out{full_at}"
        executed.clear()

        def fsync(file, writes=writes, full_at=full_at):
            if next(writes) == full_at:
                file.truncate(3)
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        try:
            simulation.run(study, out, workers=1, progress=False)
            break
        except OSError as error:
            assert "No space left on device" in str(error) and "resumes" in str(error)
        assert simulation.run(study, out, workers=1, progress=False).metrics.equals(expected)
        assert len(executed) <= 2 + 1  # only a run whose own write failed is made twice
    assert full_at > 12


def test_a_worker_that_dies_fails_its_own_run_alone_and_the_next_call_tries_again(
    sweep, quickly, capsys
):
    deadly = "arms.control.recommenders=[random, 'survival_parts:Deadly']"
    words = [
        str(sweep),
        "--out=out",
        "--set=replicates=1",
        f"--set={deadly}",
        "--set=sweep.feedback.rate=[1]",
    ]
    for workers_option in (["--workers=2"], []):  # the second is small, but must not run here
        assert main(words + workers_option) == 1
        assert (
            "feedback.rate = 1, recommender Deadly, replicate 0: its worker process died"
            in capsys.readouterr().err
        )
        (failure,) = json.loads(Path("out/manifest.json").read_text())["failed_runs"]
        assert (failure["arm"], failure["recommender"], failure["feedback.rate"]) == (
            "control",
            "Deadly",
            1,
        )
        assert len(load_results("out").summary()) == len(kept()) == 7
    Path("spared").touch()
    assert main([*words, "--workers=1"]) == 0 and len(load_results("out").summary()) == 8


def test_a_small_job_starts_no_process_unless_it_proves_long(quickly, monkeypatch):
    started = []

    class Pretended(workers.ThisProcess, ExitStack):
        def __init__(self, gpus, modules, on_step):
            workers.ThisProcess.__init__(self, on_step)
            ExitStack.__init__(self)
            started.append(len(gpus))

        def as_workers_come_free(self, keys, training):
            return keys

    monkeypatch.setattr(local, "Processes", Pretended)
    monkeypatch.setattr(resources.loky, "cpu_count", lambda: 8)
    for seconds_a_run in (0, 3):
        clock = itertools.count(0, seconds_a_run)
        monkeypatch.setattr(local, "perf_counter", lambda clock=clock: next(clock))
        assert not simulation.run(
            scenario(replicates=4), f"out{seconds_a_run}", progress=False
        ).failed
    assert started == [3]


def test_a_worker_with_other_code_makes_no_run():
    study = scenario()
    packed = parcel.Packer(study).pack(Job(study, study.runs()[0], "cpu"))
    assert parcel.unpack_and_execute(packed, {}).error is None
    other = packed._replace(versions=packed.versions | {"fairloop_code": "0"})
    assert "its worker has fairloop_code" in parcel.unpack_and_execute(other, {}).error


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address, and its processes, which share no folder with the project."""
    folder = tmp_path_factory.mktemp("cluster")
    shared = [
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        "--scheduler-file=s.json",
    ]
    roles = [["scheduler", "--port=0"], *[["worker", "--nthreads=1", "--no-nanny"]] * 2]
    options = {"cwd": folder, "env": ENVIRONMENT, "stderr": subprocess.DEVNULL}
    started = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], **options)
        for role in roles
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=folder / "s.json", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, started
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_same_tables(sweep, cluster, quickly):
    assert main([str(sweep), "--out=out", f"--scheduler={cluster[0]}"]) == 0
    assert_undisturbed(sweep)


def test_a_cluster_takes_a_client_and_a_class_that_no_file_holds(cluster, quickly):
    from distributed import Client

    from models.untrained.baselines import Random

    class Mine(Random):
        pass

    study = scenario(recommenders=Mine())
    with Client(cluster[0], set_as_default=False) as client:
        results = simulation.run(study, "there", scheduler=client, progress=False)
        assert client.status == "running"
    assert results.metrics.equals(simulation.run(study, "here", progress=False).metrics)


def test_a_run_that_kills_dask_workers_takes_no_other_down_with_it(sweep, quickly):
    from distributed import LocalCluster

    study = Scenario.load(sweep, {"sweep": None, "arms": None, "replicates": 1})
    study = study.override({"recommenders": ["survival_parts:Deadly", "random", "jaccard"]})
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, scheduler_kwargs={"allowed_failures": 1}, **places
    ) as one:
        results = simulation.run(study, scheduler=one, progress=False)
    assert [failure["recommender"] for failure in results.failed] == ["Deadly"]
    assert set(results.metrics["recommender"]) == {"random", "jaccard"}


def test_losing_a_worker_changes_nothing_and_losing_the_scheduler_loses_no_run(sweep, cluster):
    address, (scheduler, _, worker) = cluster
    process = command(sweep, f"--scheduler={address}")
    wait_until(lambda: len(kept()) >= 5)
    worker.kill()
    assert "Failed" not in process.communicate()[1] and process.returncode == 0
    assert_undisturbed(sweep)

    process = command(sweep, f"--scheduler={address}", "--overwrite")
    wait_until(lambda: len(kept()) >= 5)
    scheduler.kill()
    assert "the scheduler" in process.communicate()[1] and process.returncode == 1
    before = kept()
    assert len(load_results("out/.fairloop-next").failed) == RUNS - len(before)
    assert not load_results("out").failed
    assert not simulation.run(Scenario.load(sweep), "out", workers=1, progress=False).failed
    assert_undisturbed(sweep)
