from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from helpers import MR, QUOTA, TARGET, scenario

import simulation
from simulation.loop.schema import PEOPLE
from simulation.study.executors import workers
from simulation.study.executors.one_run import Outcome
from simulation.views.frontier import frontier


def test_figures_show_each_points_own_mean(run):
    study = scenario(**QUOTA)
    results = run(study)
    table, figures = results.metrics, results.figures()
    assert {"phase", "sweep", "frontier", "visibility"} <= figures.keys()
    means = table.query("k == 20 and step == 1").groupby([MR, TARGET])[["vd"]].mean()
    assert np.allclose(figures["phase"].axes[0].images[0].get_array(), means["vd"].unstack())
    whole_run = table.query("k == 20").groupby([MR, TARGET])[["rvd", "kept"]].mean()
    line = next(
        line
        for line in figures["frontier"].axes[0].lines
        if line.get_label() == "quota, minority_ratio 0.4"
    )
    assert np.allclose(line.get_xydata(), whole_run.xs(0.4, level=MR))


def test_a_point_that_lacks_a_replicate_is_left_out_of_every_mean(run):
    study = scenario(**QUOTA)
    results = run(study)
    table = results.metrics
    lost = (table[MR] == 0.4) & (table[TARGET] == 0.5) & (table["replicate"] == 1)
    manifest = results.manifest | {"failed_runs": [{}]}
    partial = replace(results, metrics=table[~lost], manifest=manifest)
    assert len(partial.whole) == len(table) - 2 * lost.sum()
    phase = partial.figures()["phase"]
    assert pd.isna(phase.axes[0].images[0].get_array().filled(np.nan)).tolist() == [
        [False, False],
        [False, True],
    ]
    assert any("Failed runs: 1" in text.get_text() for text in phase.texts)


def test_a_retry_leaves_no_figure_of_the_attempt_that_failed(monkeypatch):
    execute = workers.execute
    study = scenario(sweep={"network.nodes": range(20, 28)}, steps=2, replicates=1)
    with monkeypatch.context() as patch:
        patch.setattr(
            workers,
            "execute",
            lambda job: Outcome(error="no") if job.key.point[0][1] > 21 else execute(job),
        )
        first = simulation.run(study, "out", workers=1, progress=False)
    assert "figures/network.png" in first.manifest["files"]
    simulation.run(study, "out", workers=1, progress=False)
    assert {path.stem for path in Path("out/figures").iterdir()} == {"sweep", "verdict"}


def test_a_crowded_frontier_marks_the_points_that_none_beats():
    rng = np.random.default_rng(0)
    means = pd.DataFrame({"x": rng.random(80), "y": rng.random(80), "margin": 0.01})
    means = means.assign(arm="a", recommender="gcn", one=np.arange(80) // 8, two=np.arange(80) % 8)
    points = means[["x", "y"]].to_numpy().tolist()
    unbeaten = [[x, y] for x, y in points if not any(a < x and b > y for a, b in points)]
    lines = frontier(means, PEOPLE, "recall", "one", ["two"], "study").axes[0].lines
    assert lines[-1].get_xydata().tolist() == sorted(unbeaten) and len(lines[0].get_xdata()) == 80
