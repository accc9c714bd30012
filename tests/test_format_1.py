"""Folders that fairloop wrote in format 1, less their figures. Every release must open them.

Never write them again: their point is to be old.
"""

import csv
import json
import shutil
from pathlib import Path

import networkx as nx
import pytest
from helpers import ROOT

from simulation import InputError, Scenario, load_results

FOLDERS = ROOT / "tests/format_1"


@pytest.mark.parametrize("name", ["arms", "sweep", "audit"])
def test_every_cell_is_read_as_it_was_written(name):
    results = load_results(FOLDERS / name)
    assert results.manifest["format"] == 1 and not results.failed and len(results.summary())
    for file, table in [("metrics.csv", results.metrics), ("effects.csv", results.effects)]:
        if file not in results.manifest["files"]:
            continue
        with (FOLDERS / name / file).open() as text:
            header, *rows = csv.reader(text)
        assert list(table) == header
        for row, values in zip(rows, table.astype(object).fillna("").to_numpy(), strict=True):
            for cell, value in zip(row, values, strict=True):
                assert value == (cell.removeprefix("'") if isinstance(value, str) else float(cell))


def test_names_saved_tables_and_scenarios():
    arms, sweep, audit = (load_results(FOLDERS / name) for name in ("arms", "sweep", "audit"))
    assert list(arms.metrics["arm"].unique()) == ["NA", "007"]
    assert len(arms.saved("lists")) == 2 * 2 * 2 * 12 * 3
    network = arms.to_networkx(arm="007", replicate=1, step=1)
    assert nx.average_clustering(network) == pytest.approx(arms.metrics["cc"].iloc[-1])
    assert list(sweep.effects["rerank.target"].unique()) == ["parity", "0.25"]
    assert list(audit.metrics["week"]) == ["007", "=1"]
    assert [len(Scenario.load(each.path / "scenario.yaml").runs()) for each in (arms, sweep)] == [
        4,
        6,
    ]


def test_loading_runs_no_code_and_refuses_a_later_format():
    shutil.copytree(FOLDERS / "arms", "copy")
    Path("copy/trap.py").write_text("open('sprung', 'w')")
    Path("copy/scenario.yaml").write_text("steps: 1\nnetwork: bba\nrecommenders: trap:Trap")
    manifest = load_results("copy").manifest
    assert not Path("sprung").exists()
    Path("copy/manifest.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(InputError, match="format 2, which needs a newer fairloop"):
        load_results("copy")
