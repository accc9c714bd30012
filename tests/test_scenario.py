import re
from pathlib import Path

import pytest
from helpers import bba, scenario

from models.rerankers.group_quota import GroupQuota
from simulation import InputError, Scenario
from simulation.data.datasets import DATASETS
from simulation.scenario.paths import question_of, shipped_scenarios
from simulation.scenario.yaml_text import to_yaml

BROUGHT = "lfm1b|maildir|aminer"
MINIMAL = "steps: 2\nnetwork: {kind: bba, nodes: 50}\nrecommenders: [random]\n"


def written(text, name="study.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def test_defaults():
    study = Scenario.load(written(MINIMAL))
    assert (study.name, study.seed, study.replicates, study.k, study.baseline) == (
        "study",
        0,
        3,
        [20, 50, 100],
        "default",
    )
    arm = study.arm()
    assert (arm.retrain_every, arm.list_length, arm.candidates, arm.network.mode) == (
        1,
        100,
        "all",
        "regenerate",
    )
    assert study.override({"k": [5, 150]}).arm().list_length == 150


REFUSED = [
    ({"step": 3}, "step: unknown key; did you mean 'steps'?"),
    ({"holdout": 0.1}, "did you mean 'network.holdout'?"),
    ({"network.homophily": 0.5}, "network.homophily: unknown key; did you mean 'homophily_ratio'?"),
    (
        {"network.minority_ratio": 1.2},
        "network.minority_ratio: should be less than or equal to 1 (got 1.2)",
    ),
    ({"network.minority_ratio": float("nan")}, "network.minority_ratio: should be"),
    (
        {"network.minority_ratio": "0,3"},
        "network.minority_ratio: should be a valid number (got '0,3')",
    ),
    (
        {"network.minority_ratio": {"start": 0.1, "end": -1}},
        "network.minority_ratio.end: should be greater",
    ),
    ({"network.minority_ratio": {"start": 0.1}}, "network.minority_ratio.end: required"),
    (
        {"network.nodes": {"strat": 9, "end": 9}},
        "network.nodes.strat: unknown key; did you mean 'start'?",
    ),
    (
        {"network.homophily_ratio": {"minority": 0.5}},
        "network.homophily_ratio: the group 'majority' needs a value",
    ),
    ({"network.homophily_ratio": [0.5, 2, 0.5]}, "network.homophily_ratio.1: should be less"),
    (
        {"network.homophily_ratio": [0.5]},
        "network.homophily_ratio: has 1 values, but there are 3 steps",
    ),
    ({"network.nodes": 5}, "network.nodes: must be more than edges_per_node"),
    ({"network.nodes": [90, 80, 90]}, "network.nodes: cannot fall"),
    ({"network.nodes": 10**12}, "network.nodes: should be less than or equal to 10000000"),
    ({"network.nodes": 10**7, "network.edges_per_node": 99}, "the limit is 200,000,000"),
    ({"network.nodes": 10**7, "k": 999}, "the limit is 1,000,000,000"),
    ({"network.mode": "grown"}, "did you mean 'grow'?"),
    ({"network.kind": "ba"}, "network.kind: unknown kind 'ba'; did you mean 'bba'?"),
    (
        {"network.node_pool": "norway"},
        "network.node_pool.dataset: unknown data set 'norway'; did you mean",
    ),
    ({"network.minority_ratio": [0.1, 0.2, 0.3]}, "network.nodes: must rise"),
    ({"feedback.rate": 0.5}, "feedback.kind: required"),
    ({"network": None}, "network: required"),
    ({"network": "replay"}, "network: needs one of dataset, edges and memberships"),
    ({"steps": None}, "steps: required"),
    ({"steps": True}, "steps: should be a number"),
    ({"steps": 2.5}, "steps: should be a valid integer"),
    ({"k": []}, "k: needs at least one"),
    ({"k": [5, 0]}, "k.1: should be greater"),
    ({"list_length": 10}, "list_length: 10 is less than the largest k, 20"),
    ({"save": ["list"]}, "did you mean 'lists'?"),
    ({"recommenders": []}, "recommenders: required"),
    (
        {"recommenders": ["random", "GCN"]},
        "recommenders.1: unknown kind 'GCN'; did you mean 'gcn'?",
    ),
    (
        {"recommenders": [{"kind": "bpr", "epoch": 5}]},
        "recommenders.0.epoch: unknown key; did you mean 'epochs'?",
    ),
    ({"recommenders": ["ppr", {"kind": "ppr", "damping": 0.5}]}, "tell them apart with `name:`"),
    ({"recommenders": "nowhere:Thing"}, "cannot import nowhere:Thing"),
    ({"recommenders": "pathlib:Path"}, "Path must be a subclass of Recommender"),
    ({"recommenders": "models:Recommender"}, "Recommender must define fit and score"),
    ({"recommenders.jaccard.x": 1}, "recommenders.jaccard: no such recommender"),
    ({"rerank": {"target": 0.3}}, "rerank.kind: required"),
    ({"rerank": {"kind": "group_quota", "target": "party"}}, "did you mean 'parity'?"),
    (
        {"rerank": {"kind": "fa_ir", "start": 2, "stop": 2}},
        "rerank: stop (2) must come after start (2)",
    ),
    ({"rerank": {"kind": "cluster_quota", "weights": [0.5, 0.5]}}, "rerank: weights has 2 values"),
    ({"rerank": {"kind": "cluster_quota", "weights": [0.5] * 3}}, "rerank: weights must sum to 1"),
    ({"feedback": "top", "feedback.shown": 101}, "feedback.shown: 101 is more than list_length"),
    ({"network.mode": "regenerate", "feedback": "top"}, "feedback: needs a network that lasts"),
    ({"network.mode": "regenerate", "warm_start": True}, "warm_start: needs a network that lasts"),
    (
        {"network.mode": "regenerate", "retrain_every": 2},
        "retrain_every: needs a network that lasts",
    ),
    ({"candidates": "test"}, "candidates: 'test' needs a ground truth"),
    ({"candidates": "test", "network.holdout": 0.1, "feedback": "top"}, "candidates: 'test' needs"),
    ({"agent": "pathlib:Path"}, "agent: Path must be a subclass of Person"),
    ({"arms": {"a": {}, "b": {"network.node": 9}}}, "arms.b.network.node: unknown key"),
    ({"arms": {"a": {"seed": 1}}}, "arms.a.seed: is shared by all arms"),
    ({"feedback": "top", "arms": {"a": {}, "b": {"network.mode": "regenerate"}}}, "(in arm 'b')"),
    ({"arms": {"a": 3}}, "arms.a: should be a mapping"),
    ({"arms": {"=SUM(A1)": {}}}, "arms: '=SUM(A1)' cannot be a name"),
    (
        {"arms": {"control": {}}, "baseline": "contrl"},
        "baseline: no arm is called 'contrl'; did you mean",
    ),
    ({"name": "../elsewhere"}, "name: '../elsewhere' cannot be a name"),
    ({"network": {"nodes": 9}, "network.nodes": 9}, "network.nodes: is given twice"),
]


@pytest.mark.parametrize(("change", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_bad_settings_are_refused_with_their_path(change, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        scenario().override(change)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL + "steps: 3\n", 'line 4: found duplicate key "steps"'),
        ("network: {kind: bba\nsteps: 2", "study.yaml, line 2"),
        ("", "should hold a scenario's settings"),
        ("steps: !!python/object/apply:os.getcwd []", "line 1"),
        ("name: Rémøy".encode("latin-1"), "not YAML in UTF-8"),
    ],
)
def test_bad_files_are_refused(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Scenario.load(written(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_scenario(encoding):
    expected = Scenario.load(written(MINIMAL)).resolved()
    assert (
        Scenario.load(written(MINIMAL.replace("\n", "\r\n").encode(encoding))).resolved()
        == expected
    )


def test_no_is_text_and_an_exponent_is_a_number():
    study = Scenario.load(written(MINIMAL + "arms:\n  no:\n  on: {network.minority_ratio: 1e-1}\n"))
    assert list(study.arms) == ["no", "on"] and study.arms["on"].network.minority_ratio == 0.1


def test_overrides_apply_in_order_and_a_new_kind_replaces_the_component():
    arms = {
        "merged": {"rerank.at_least": True},
        "same_kind": {"rerank": "group_quota"},
        "own_target": {"rerank": {"target": 0.1}},
        "other_kind": {"rerank": {"kind": "fa_ir"}},
        "none": {"rerank": None},
    }
    study = scenario(rerank={"kind": "group_quota", "target": 0.4}, arms=arms).override(
        {"rerank.target": 0.2}
    )
    targets = [arm.rerank and arm.rerank.target for arm in study.arms.values()]
    assert targets == [0.2, 0.2, 0.1, "proportional", None] and study.arms["merged"].rerank.at_least


def test_overrides_reach_into_bare_names_schedules_arms_and_recommenders():
    study = scenario(
        rerank="group_quota",
        network=bba(mode="regenerate", homophily_ratio={"start": 0.5, "end": 0.9}),
        recommenders=["random", "ppr"],
        arms={"a": {}, "b": {"network.homophily_ratio": {"minority": 0.1, "majority": 0.2}}},
    ).override(
        {
            "rerank.stop": 2,
            "network.homophily_ratio.end": 0.7,
            "recommenders.ppr.damping": 0.5,
            "arms.b.steps": 7,
        }
    )
    a, b = study.arms.values()
    assert (
        a.rerank.stop == 2
        and a.recommender("ppr")[1].damping == 0.5
        and (a.steps, b.steps) == (3, 7)
    )
    assert a.network.homophily_ratio == {"start": 0.5, "end": 0.7}
    assert b.network.homophily_ratio == {"minority": 0.1, "majority": 0.2}


def test_null_removes_an_arm():
    assert list(scenario(arms={"a": None, "b": None}).override({"arms.b": None}).arms) == ["a"]


def test_an_object_is_copied_and_described():
    quota = GroupQuota(target=0.4)
    study = scenario(rerank=quota)
    quota.target = 0.9
    assert study.arm().rerank.target == study.resolved()["rerank"]["target"] == 0.4
    assert study.override({"steps": 2}).arm().rerank.target == 0.4


@pytest.mark.parametrize("name", [n for n in shipped_scenarios() if not re.search(BROUGHT, n)])
def test_a_shipped_scenario_asks_a_question_and_its_resolved_form_loads_again(name, real_data):
    for dataset in DATASETS:
        if dataset in re.sub(BROUGHT, "", shipped_scenarios()[name].read_text()):
            real_data(dataset)
    assert question_of(shipped_scenarios()[name]).endswith("?")
    study = Scenario.load(name)
    again = Scenario.load(written(to_yaml(study.resolved())))
    assert again.resolved() == study.resolved() and again.runs() == study.runs()
    assert [arm.description() for arm in again.arms.values()] == [
        arm.description() for arm in study.arms.values()
    ]
