"""What a sweep means: its runs, columns, effects and figures."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import MR, QUOTA, TARGET, bba, finished, frame, scenario, written
from hypothesis import given, reject
from hypothesis import settings as examples
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats

import simulation
from models.rerankers.group_quota import GroupQuota
from simulation import InputError, Scenario, Simulation
from simulation.cli import main
from simulation.data.history import building
from simulation.scenario.yaml_text import to_yaml
from simulation.study.storage.fingerprint import fingerprint


def points(study, arm):
    return [dict(point) for name, point in study.variants if name == arm]


def test_each_point_gives_what_its_own_scenario_gives(run):
    results = run(scenario(**QUOTA, save="lists"))
    table = results.metrics
    assert list(table)[:8] == ["arm", "recommender", "replicate", "step", "time", "k", MR, TARGET]
    assert len(table) == (2 + 4) * 2 * 2 * 2
    for mr, target in itertools.product([0.2, 0.4], [None, 0.1, 0.5]):
        rerank = target and {"kind": "group_quota", "target": target}
        alone = finished(network=bba(minority_ratio=mr), rerank=rerank, steps=2, replicate=1)
        rows = table[
            (table[MR] == mr)
            & (table[TARGET].fillna(0) == (target or 0))
            & (table["replicate"] == 1)
        ]
        assert set(rows["arm"]) == {"quota" if target else "control"}
        assert_frame_equal(
            rows.iloc[:, 8:].reset_index(drop=True), alone.metrics.iloc[:, 6:], check_exact=True
        )
    saved = results.saved("lists", step=1, replicate=1, **{MR: 0.4, TARGET: 0.5})
    assert saved["item"].tolist() == alone.lists.items[alone.lists.items >= 0].tolist()
    assert results.summary()["mv"].iloc[-1] == pytest.approx(0.5)
    one = Simulation(scenario(**QUOTA), arm="quota", replicate=1, point={MR: 0.4, TARGET: 0.5})
    one.run_model()
    assert_frame_equal(one.metrics, rows.reset_index(drop=True))


@pytest.mark.parametrize(("baseline", "sign"), [("control", 1), ("quota", -1)])
def test_an_arm_that_discards_a_key_is_paired_with_every_value_of_it(run, baseline, sign):
    results = run(scenario(**QUOTA, replicates=3, baseline=baseline))
    assert list(results.effects)[:7] == ["arm", "recommender", "step", "k", MR, TARGET, "measure"]
    effects = results.effects.query("measure == 'same_group' and step == 1 and k == 5")
    table = results.metrics.query("step == 1 and k == 5")
    assert len(effects) == 4
    for _, row in effects.iterrows():
        at_mr = table[table[MR] == row[MR]]
        test = stats.ttest_rel(
            *[
                at_mr["same_group"][rows]
                for rows in (at_mr[TARGET] == row[TARGET], at_mr[TARGET].isna())
            ][::sign]
        )
        assert (row["low"], row["high"]) == pytest.approx(tuple(test.confidence_interval()))


@pytest.mark.parametrize(
    ("arm", "left"),
    [
        ({}, [MR, TARGET]),
        ({"rerank.start": 1}, [MR, TARGET]),
        ({"rerank": "group_quota"}, [MR, TARGET]),
        ({"rerank": None}, [MR]),
        ({"rerank": "fa_ir"}, [MR]),
        ({TARGET: 0.5}, [MR]),
        ({TARGET: 0.3, MR: 0.3}, []),
    ],
)
def test_which_keys_an_arm_keeps(arm, left):
    study = scenario(**QUOTA | {"arms": {"it": arm}})
    assert [list(point) for point in points(study, "it")] == [left] * 2 ** len(left)


SWEEPS = {
    "rerank": [[None, "group_quota"], [{"kind": "group_quota", "target": 0.3}, "fa_ir"]],
    "rerank.kind": [["fa_ir", "group_quota"]],
    TARGET: [[0.2, 0.4], [0.4]],
    "feedback.shown": [[2, 4]],
    "feedback.kind": [["uniform", "top"]],
    "recommenders.ppr.damping": [[0.3, 0.6]],
}
ARMS = [
    {},
    {"rerank": None},
    {"rerank": "fa_ir"},
    {"rerank": "group_quota"},
    {"rerank.start": 1},
    {TARGET: 0.5},
    {"feedback": None},
    {"recommenders": "random"},
]


@examples(max_examples=300)
@given(
    st.lists(st.sampled_from(list(SWEEPS)), min_size=1, max_size=3, unique=True),
    st.lists(st.sampled_from(ARMS), min_size=1, max_size=2),
    st.data(),
)
def test_every_label_is_what_runs_and_the_resolved_scenario_runs_the_same(keys, arms, data):
    sweep = {key: data.draw(st.sampled_from(SWEEPS[key])) for key in keys}
    try:
        study = scenario(
            rerank="group_quota",
            feedback="top",
            recommenders="ppr",
            sweep=sweep,
            arms=dict(enumerate(arms)),
        )
    except InputError:
        reject()
    for (_, point), arm in study.variants.items():
        for key, label in point:
            actual = arm.description() | {
                "recommenders": {"ppr": arm.description()["recommenders"][0]}
            }
            for part in key.split("."):
                actual = actual[part]
            if key == "rerank":
                assert (actual or {"kind": "none"})["kind"] == label.split()[0]
                assert "target" not in label or actual["target"] == 0.3
            else:
                assert actual == label
    again = Scenario(**study.resolved())
    assert fingerprint(again, "cpu") == fingerprint(study, "cpu")


def test_whole_components_nested_settings_and_objects_can_be_swept(run):
    sweep = {
        "recommenders.ppr.damping": np.linspace(0.5, 0.6, 1),
        "rerank": [None, "fa_ir", {"kind": "group_quota", "target": 0.4}, GroupQuota(target=0.1)],
        "network": {"nodes": {"end": range(60, 61)}},
        "warm_start": [False],
    }
    study = scenario(
        sweep=sweep,
        network=bba(nodes={"start": 50, "end": 99}),
        recommenders="ppr",
        steps=2,
        replicates=1,
        k=10,
    )
    last = run(study).metrics.query("step == 1")
    assert last["rerank"].tolist()[:3] == ["none", "fa_ir", "group_quota (target: 0.4)"]
    assert last["mv"].tolist()[2:] == pytest.approx([0.4, 0.1])
    assert last[
        ["network.nodes.end", "nodes", "recommenders.ppr.damping", "warm_start"]
    ].drop_duplicates().to_numpy().tolist() == [[60, 60, 0.5, False]]


def test_overrides_apply_as_file_set_sweep_arm(caplog):
    file = written("s.yaml", to_yaml({"network": bba(), "recommenders": "random", **QUOTA}))
    study = Scenario.load(file, {MR: 0.9, "network.nodes": 70}, {f"sweep.{TARGET}": [0.3]})
    assert "network.minority_ratio is swept" in caplog.text
    assert points(study, "quota") == [{MR: 0.2, TARGET: 0.3}, {MR: 0.4, TARGET: 0.3}]
    assert {arm.network.nodes for arm in study.variants.values()} == {70}
    assert points(study.override({f"sweep.{MR}": None}), "control") == [{}]
    assert len(study.override({"sweep": None}).variants) == 2


@pytest.fixture
def tables():
    Path("data").mkdir()
    frame("id,group a,F b,M c,M d,M").to_csv("data/people.csv")
    for name in "xy":
        frame("source,target,time a,b,2001 b,c,2001 c,d,2002 a,d,2003")[: 3 + (name == "y")].to_csv(
            f"data/{name}.csv"
        )
    return {"kind": "replay", "edges": "x.csv", "people": "people.csv", "every": "year"}


def test_the_resolved_scenario_of_a_sweep_is_the_same_scenario(tables):
    kinds = {
        "rerank": [None, "fa_ir", {"kind": "group_quota"}],
        "recommenders": ["random", ["jaccard"]],
    }
    for settings in (
        QUOTA,
        {
            "sweep": kinds,
            "rerank": {"kind": "group_quota", "target": 0.2},
            "arms": {"a": {}, "b": {"feedback": "top"}},
        },
        {
            "sweep": {"network.edges": ["x.csv", "y.csv"]},
            "network": tables,
            "steps": None,
            "data_path": "data",
        },
    ):
        study = scenario(**settings)
        again = Scenario.load(written("resolved.yaml", to_yaml(study.resolved())))
        assert fingerprint(again, "cpu") == fingerprint(study, "cpu")
        assert again.resolved()["retrain_every"] == 1
    assert [arm.steps for arm in again.variants.values()] == [2, 3]
    assert fingerprint(study.override({"sweep.network.edges": ["y.csv"]}), "cpu") != fingerprint(
        study, "cpu"
    )


def test_a_replay_is_parsed_once_and_workers_never_open_its_files(tables, monkeypatch):
    parses, build = [], building.build_history
    monkeypatch.setattr(building, "build_history", lambda data: parses.append(1) or build(data))
    study = scenario(
        network=tables | {"minority": "F"},
        data_path="data",
        sweep={"network.window": [None, 1, 2]},
        steps=2,
    )
    Path("data").rename("elsewhere")
    monkeypatch.setattr(Scenario, "up_to_date", lambda self: self)
    table = simulation.run(study, workers=2, progress=False).metrics.query("step == 1")
    assert dict(zip(table["network.window"], table["edges"], strict=True)) == {
        "none": 3,
        "1": 1,
        "2": 3,
    }
    assert len(parses) == 1


def test_a_dry_run_lists_the_runs(capsys):
    assert main(["sweep_quota", "--dry-run"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == (1 + 5) * 2 * 5 + 1
    assert lines[10].startswith(
        "arm quota, rerank.target = 0.1, recommender adamic_adar, replicate 0"
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sweep": {"k": [5, 9]}}, "sweep.k: cannot be swept"),
        ({"sweep": {"seed": [1]}}, "sweep.seed: cannot be swept"),
        ({"sweep": {"replicates": [1]}}, "sweep.replicates: cannot be swept"),
        ({"sweep": {"minority_ratio": [0.1]}}, "did you mean 'network.minority_ratio'"),
        ({"sweep": {"network.minorty": [0.1]}}, "sweep.network.minorty: unknown key"),
        ({"sweep": {MR: 0.1}}, f"sweep.{MR}: should be a list"),
        ({"sweep": {MR: []}}, f"sweep.{MR}: should be a list"),
        ({"sweep": {MR: [0.1, 0.10]}}, "has the value 0.1 twice"),
        ({"sweep": {MR: [0.1, 7]}}, f"sweep.{MR}: should be less than or equal to 1 (got 7)"),
        (
            {"sweep": {"rerank": [None, "fa_ir"], TARGET: [0.1]}},
            "sweep.rerank: has a value that another",
        ),
        ({"sweep": [0.1]}, "sweep: should be a valid dictionary"),
        (
            {"sweep": {"recommenders.bpr.epochs": [1]}},
            "sweep.recommenders.bpr: no such recommender",
        ),
        (
            {"sweep": {"network.mode": ["grow", "regenerate"]}, "feedback": "top"},
            "(at network.mode = regenerate)",
        ),
        ({"arms": {"a": {"sweep": {MR: [0.1]}}}}, "arms.a.sweep: is shared by all arms"),
        (
            {
                "sweep": {
                    "rerank": [
                        {"kind": "group_quota", "target": 0.1},
                        {"kind": "fa_ir", "start": 1},
                    ]
                },
                "arms": {"a": {"rerank": "fa_ir"}},
            },
            "arms.a: replaces only a part of the swept rerank",
        ),
        (
            {"sweep": {MR: [0.1] * 1000, "steps": range(1, 10**9)}},
            "999,999,999,000 points (1,000 x 999,999,999); the limit is 10,000",
        ),
        (
            {"sweep": {"steps": range(1, 1001)}, "replicates": 5000},
            "5,000,000 runs; the limit is 1,000,000",
        ),
    ],
)
def test_a_bad_sweep_is_refused_with_its_place(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        scenario(**settings)
