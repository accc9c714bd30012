import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from helpers import ROOT

from simulation import load_results
from simulation.cli import main

SMALL = ["--set", "network.nodes=100", "--set", "steps=2", "--set", "recommenders=[random]"]


def test_a_run_ends_with_a_table_and_the_folder(capsys):
    assert main(["mr_decrease", *SMALL, "--out", "here"]) == 0
    printed = capsys.readouterr()
    assert "12/12" in printed.err and "6 of 6 runs" in printed.err
    assert printed.out.endswith("Results: here\n")
    assert "mr_decrease random 0.100" in " ".join(printed.out.split())


def test_a_dry_run_prints_the_runs_and_writes_nothing(capsys):
    assert main(["hr_increase", "--dry-run"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 19 and lines[0] == "arm neutral, recommender random, replicate 0: 9 steps"
    assert not list(Path().iterdir())


def test_help_imports_no_numeric_library():
    words = [sys.executable, "-X", "importtime", ROOT / "run.py", "--help"]
    imported = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert "simulation.cli" in imported and "numpy" not in imported


def test_list(capsys):
    assert main(["list"]) == 0
    assert {"hr_increase", "norwegian", "gcn,", "fa_ir"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.yaml"], "there is no file missing.yaml"),
        (["hr_increse"], "did you mean 'hr_increase'?"),
        (["."], "is a folder"),
        (
            ["hr_increase", "--set", "network.node=9"],
            "network.node: unknown key; did you mean 'nodes'?",
        ),
        (
            ["hr_increase", "--set", "replicates=0"],
            "replicates: should be greater than or equal to 1",
        ),
        (["hr_increase", "--set", "steps"], "--set needs KEY=VALUE"),
        (["hr_increase", "--set", "k=[1"], "--set k"),
        (["hr_increase", "--workers", "0"], "workers: should be at least 1"),
        (["hr_increase", "--out", __file__], "cannot write to"),
        (["hr_increase", "--device", "cuda"], "torch finds no GPU"),
    ],
)
def test_bad_input_is_one_line_and_status_2(arguments, message, capsys, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and message in line
    assert not list(Path().iterdir())


def test_auto_takes_a_gpu_only_for_something_to_train(capsys, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("simulation.loop.serving.gpu_fault", lambda: None)
    card = SimpleNamespace(total_memory=8e9)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: card)
    main(["hr_increase", "--dry-run"])
    assert capsys.readouterr().out.endswith("on cuda\n")
    main(["switch_off", "--dry-run"])
    assert capsys.readouterr().out.endswith("on cpu\n")


@pytest.mark.parametrize("others", ["", "random, "])
def test_failed_runs_give_status_1(others, capsys):
    diverging = f"recommenders=[{others}{{kind: bpr, learning_rate: 1e30, epochs: 3}}]"
    assert main(["hr_increase", *SMALL, "--set", diverging, "--set", "replicates=1"]) == 1
    for printed in capsys.readouterr():
        assert "arm neutral, recommender bpr, replicate 0: ValueError" in printed


def test_a_mistake_in_a_learned_model_is_reported_without_importing_torch():
    command = ["hr_increase", "--set", "recommenders.bpr.epoch=3"]
    code = f"import sys, simulation.cli as cli; print(cli.main({command}), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2 False\n"


def test_untrained_recommenders_do_not_import_torch():
    command = ["hr_increase", *SMALL]
    code = f"import sys, simulation.cli as cli; cli.main({command}); print('torch' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.endswith("False\n")


def test_the_wheel_runs_a_shipped_scenario_from_an_empty_folder(tmp_path):
    shutil.copytree(
        ROOT,
        "source",
        ignore=shutil.ignore_patterns(".*", "results", "build", "*.egg-info", "__pycache__"),
    )
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", "./source"], check=True
    )
    subprocess.run(
        [*pip, "install", "--no-deps", "--no-index", "--target", "site", *Path().glob("*.whl")],
        check=True,
    )
    assert Path("site/simulation/data/datasets/norwegian.sha256").exists()
    Path("empty").mkdir()
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(
        [tmp_path / "site/bin/fairloop", "hr_increase", *SMALL],
        cwd="empty",
        env=environment,
        check=True,
    )
    assert list(Path("site/models").rglob("*.nbi")), "the installed copy is not the one that ran"
    assert len(load_results(*Path("empty/results").iterdir()).metrics) == 2 * 3 * 2 * 3
