"""Computers unlike this one: with GPUs, Windows, containers, and a user's files in the way."""

import os
import platform
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import psutil
import pytest
import torch
from helpers import ROOT, scenario, written

from models import allocator as allocator
from models import device
from simulation import InputError, machine
from simulation.loop import serving
from simulation.study.executors import gpus, processes, resources, workers
from simulation.study.executors.one_run import jobs_of

CARD = 80e9


@pytest.fixture
def sixteen_cores(monkeypatch):
    monkeypatch.setattr(resources.loky, "cpu_count", lambda: 16)
    monkeypatch.setattr(resources, "free_memory", lambda: 1e12)


def test_workers_are_as_many_as_cores_and_memory_allow(sixteen_cores, monkeypatch):
    study = scenario(replicates=20, sweep={"network.nodes": [100, 1_000_000]})
    for free, count in [(1e12, 16), (8e9, 3), (7e9, 2), (1e9, 1)]:
        monkeypatch.setattr(resources, "free_memory", lambda free=free: free)
        assert resources.plan_workers(study, study.runs(), {}) == [None] * count


@pytest.mark.parametrize(
    ("cards", "asked", "expected"),
    [
        ({"0": CARD}, None, ["0"] * 12 + [None] * 4),
        ({"0": 4e9}, None, ["0"] * 2 + [None] * 6),
        ({"0": 4e9, "1": 1e9}, None, ["0", "1", "0"] + [None] * 6),
        ({"3": 1e9, "5": 1e9}, 4, ["3", "5", "3", "5"]),
    ],
)
def test_workers_share_each_card_and_the_other_cores_make_what_does_not_train(
    sixteen_cores, cards, asked, expected
):
    study = scenario(recommenders=["random", "gcn", "bpr"], replicates=6)
    assert resources.plan_workers(study, study.runs(), cards, asked) == expected


def test_a_run_that_trains_gets_a_worker_with_one_gpu_and_one_thread(monkeypatch):
    def work(parcel, histories):
        return os.environ.get("CUDA_VISIBLE_DEVICES"), os.environ["OMP_NUM_THREADS"]

    monkeypatch.setattr(processes, "_work", work)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    study = scenario(recommenders=["gcn", "random"], replicates=9)
    training = set(study.runs()[:9])
    with processes.Processes(["3", None, "5"], study, print) as pool:
        in_turn = pool.as_workers_come_free(study.runs(), training)
        seen = dict(pool.outcomes(jobs_of(study, in_turn, "cuda", {})))
    assert {seen[key] for key in training} == {("3", "1"), ("5", "1")}
    assert len(seen) == 18 and (None, "1") in seen.values()


def test_a_clusters_workers_take_the_cards_in_turn(monkeypatch, tmp_path):
    monkeypatch.setattr(gpus.tempfile, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(gpus, "gpu_fault", lambda card: "too old" * (card == 1))
    monkeypatch.setattr(torch.cuda, "set_device", (taken := []).append)
    turns = [gpus._turn.__wrapped__() for _ in range(4)]  # as four processes would
    for turn in turns:
        monkeypatch.setattr(gpus, "_turn", lambda turn=turn: turn)
        gpus.take_a_gpu()
    assert taken == [0, 2, 2, 0]


def test_a_card_that_torch_has_no_kernels_for_is_not_used(monkeypatch, caplog):
    def ones(*size, device):
        raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, ...")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert serving.choose_device("auto", trains=True) == "cpu"
    assert "Using the CPU" in caplog.text and "no kernel image is available." in caplog.text
    with pytest.raises(InputError, match="no kernel image"):
        serving.choose_device("cuda", trains=True)


@pytest.mark.real_gpu
def test_a_working_card_is_used():
    assert device.gpu_fault() is None and min(gpus.usable_gpus().values()) > 0


def failing(error):
    def fail(*arguments):
        raise error

    return fail


def test_what_can_raise_on_windows(monkeypatch):
    monkeypatch.setattr(psutil, "swap_memory", failing(RuntimeError("no performance counters")))
    assert machine.free_memory(swap=True) > 0
    monkeypatch.setattr(platform, "libc_ver", failing(OSError("a Store alias")))
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(allocator, "is_ours", True)
    with allocator.keeping_freed_memory():
        pass


def test_waiting_for_a_run_wakes_up_to_hear_ctrl_c(monkeypatch):
    timeouts = []

    class Queue(workers.SimpleQueue):
        def get(self, timeout=None):
            timeouts.append(timeout)
            return super().get(timeout=timeout)

    class Slow(workers.Workers):
        def submit(self, job):
            threading.Timer(0.3, (future := Future()).set_result, ["done"]).start()
            return future

    monkeypatch.setattr(workers, "SimpleQueue", Queue)
    study = scenario(replicates=1)
    assert [*dict(Slow().outcomes(jobs_of(study, study.runs(), "cpu", {}))).values()] == ["done"]
    assert timeouts and None not in timeouts


def test_a_job_that_lost_workers_never_answer_fails():
    class Lost(workers.Workers):
        def submit(self, job):
            return Future()

        def are_lost(self):
            return True

    study = scenario(replicates=1)
    ((_, outcome),) = Lost().outcomes(jobs_of(study, study.runs(), "cpu", {}))
    assert outcome.error.startswith("CancelledError")


@pytest.mark.parametrize(
    ("groups", "file"),
    [
        ("0::/jobs/7\n", "jobs/memory.max"),
        ("5:cpu,cpuacct:/\n4:memory:/jobs/7\n0::/\n", "memory/jobs/7/memory.limit_in_bytes"),
        ("4:memory:/docker/not-mounted\n", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_containers_memory_limit_counts(groups, file, monkeypatch):
    Path(file).parent.mkdir(parents=True)
    written(file, f"{psutil.Process().memory_info().rss + 10**8}\n")
    monkeypatch.setattr(machine, "_OWN_GROUPS", Path(written("cgroup", groups)))
    monkeypatch.setattr(machine, "_GROUPS", Path())
    assert machine.free_memory() == pytest.approx(1e8, rel=0.2)


def python(code):
    script = written("script.py", code)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)


def test_without_a_writable_folder_numba_compiles_afresh():
    done = python(
        "import tempfile\n"
        "def read_only(*a, **k): raise PermissionError(13, 'Permission denied')\n"
        "tempfile.TemporaryFile = read_only\n"
        "import numpy, metrics.popularity as lifts, models, simulation.model\n"
        "print(lifts.kept(numpy.array([[1, 2]]), numpy.array([[2, 3]])))"
    )
    assert done.stdout == "0.5\n", done.stderr


@pytest.mark.parametrize("name", ["models.py", "metrics.py", "models/__init__.py"])
def test_a_users_namesake_of_a_package_is_named_with_the_remedy(name, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    Path(name).parent.mkdir(exist_ok=True)
    written(name, "def mine(): pass")
    told = f"{Path(name.removesuffix('/__init__.py')).resolve()} has the name of fairloop's package"
    message = python("from simulation import run").stderr.splitlines()[-1]
    assert told in message and "Rename yours" in message
    written("namesake_parts.py", f"from {Path(name).parts[0].removesuffix('.py')} import mine")
    with pytest.raises(InputError, match="Rename yours"):
        scenario(recommenders="namesake_parts:Mine")
