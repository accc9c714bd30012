import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import bba, dpah, finished, links_of, scenario, stepped

from simulation import InputError, NetworkModel, Scenario, Simulation, Snapshot, load_results

THREE = {"groups": {"a": 0.2, "b": 0.3, "c": 0.5}, "minority": "a", "minority_ratio": None}
GROWING = bba(nodes={"start": 300, "end": 600}, triadic_closure=0.6, homophily_ratio=0.65)
NETWORKS = {
    "growing": GROWING,
    "three groups": GROWING | THREE | {"homophily_ratio": 0.5},
    "follows": dpah(nodes=500, density=0.015, homophily=0.65),
    "new at each step": bba(nodes=400, mode="regenerate", homophily_ratio=0.65),
}


def graphs(network, replicate=0, **settings):
    study = scenario(network=network, **{"recommenders": "popularity"} | settings)
    return [each.to_networkx() for each in stepped(Simulation(study, replicate=replicate))]


def groups_of(graph):
    return dict(graph.nodes(data="group"))


def measured(graph):
    """By NetworkX."""
    groups, minority = (
        groups_of(graph),
        np.array([is_in for _, is_in in graph.nodes(data="minority")]),
    )
    degree = np.array([d for _, d in (graph.in_degree if graph.is_directed() else graph.degree)])
    return {
        "minority_ratio": minority.mean(),
        "homophily_ratio": np.mean([groups[one] == groups[other] for one, other in graph.edges]),
        "assortativity": nx.attribute_assortativity_coefficient(graph, "group"),
        "relative_degree": degree[minority].mean() / degree.mean(),
    }


def degrees(graph):
    sides = (graph.in_degree, graph.out_degree) if graph.is_directed() else (graph.degree,)
    return list(map(dict, sides))


def comings_and_goings(**settings):
    rng = np.random.default_rng(0)
    groups, source = rng.choice(["F", "M"], 400, p=[0.3, 0.7]), rng.integers(400, size=2400)
    alike = np.array([rng.choice(np.flatnonzero(groups == groups[each])) for each in source])
    target = np.where(rng.random(2400) < 0.5, alike, rng.integers(400, size=2400))
    edges = pd.DataFrame({"source": source, "target": target, "time": rng.integers(6, size=2400)})
    people = pd.DataFrame({"id": range(400), "group": groups})
    return {"kind": "replay", "edges": edges, "people": people, "every": 1, "window": 2, **settings}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    ("target", "held"),
    [
        ({"minority_ratio": 0.4}, "assortativity"),
        ({"homophily_ratio": 0.55}, "minority_ratio"),
        ({"assortativity": 0.1, "minority_ratio": 0.15}, "relative_degree"),
    ],
)
def test_relabel_meets_its_target_holds_the_rest_and_leaves_the_links(name, target, held):
    real, new = (graphs(NETWORKS[name] | each) for each in ({}, {"relabel": target}))
    before, after = measured(real[-1]), measured(new[-1])
    wanted = {key: before[key] for key in (held, "relative_degree")} | target
    assert {key: after[key] for key in wanted} == pytest.approx(wanted, abs=0.005)
    assert [set(each.edges) for each in real] == [set(each.edges) for each in new]
    if name != "new at each step":
        assert all(groups_of(each).items() <= groups_of(new[-1]).items() for each in new)


def test_relabel_moves_few_labels_and_no_list_and_differs_between_replicates(norwegian):
    network = {"kind": "replay", "dataset": "norwegian", "first": 62, "features": "none"}

    def run_of(replicate=0, **relabel):
        return finished(
            network=network | {"relabel": relabel or None}, steps=1, replicate=replicate
        )

    real, larger, other = run_of(), run_of(minority_ratio=0.4), run_of(1, minority_ratio=0.4)
    assert np.mean(larger.graph.minority != real.graph.minority) < 0.4 - 0.222 + 0.005
    assert np.mean(run_of(assortativity=0).graph.minority != real.graph.minority) < 0.02
    assert (larger.lists.items == real.lists.items).all()
    assert (larger.graph.minority != other.graph.minority).mean() > 0.1


def test_the_verdict_says_what_relabel_could_not_hold(run):
    """No other division of a network is as assortative as the one that it was grown by."""
    network = bba(homophily_ratio=0.9, relabel={"minority_ratio": 0.5})
    results = run(scenario(network=network, steps=1), False)
    (told,) = (each for each in results.verdict.answer if "not hold the assortativity" in each)
    after = float(re.findall(r"about (0\.\d+)", told)[0])
    assert results.metrics["assortativity"].mean() == pytest.approx(after, abs=0.05)


def test_someone_who_has_left_by_the_end_is_relabelled_too_and_for_good():
    network = comings_and_goings(window=1, relabel={"minority_ratio": 0.6})
    taken = graphs(network, steps=None)
    everyone = {item for each in taken for item in groups_of(each).items()}
    gone = [group for person, group in everyone if person not in taken[-1]]
    assert len(everyone) == len(dict(everyone))
    assert np.mean(np.array(gone) == "F") == pytest.approx(0.6, abs=0.15)


@pytest.mark.parametrize("name", [*NETWORKS, "window"])
@pytest.mark.parametrize("target", [{"assortativity": 0}, {"homophily_ratio": 0.8}])
def test_rewire_keeps_every_degree_at_every_step_and_so_does_its_placebo(name, target):
    network = NETWORKS.get(name) or comings_and_goings()
    changes = ({}, {"rewire": target}, {"rewire": target | {"placebo": True}})
    real, new, placebo = (graphs(network | each) for each in changes)
    assert {key: measured(new[-1])[key] for key in target} == pytest.approx(target, abs=0.005)
    for before, after, control in zip(real, new, placebo, strict=True):
        assert degrees(before) == degrees(after) == degrees(control)
        assert groups_of(before) == groups_of(after)
        assert measured(control) == pytest.approx(measured(before))
    lost, lost_too = (len(nx.difference(real[-1], each[-1]).edges) for each in (new, placebo))
    assert lost > 0 and lost_too == pytest.approx(lost, rel=0.05)
    if name in ("growing", "three groups"):
        assert set(map(frozenset, new[0].edges)) <= set(map(frozenset, new[-1].edges))
        left = (nx.triangles(nx.intersection(real[-1], each[-1])) for each in (new, placebo))
        assert sum(next(left).values()) == pytest.approx(sum(next(left).values()), rel=0.05)


@pytest.mark.parametrize(
    ("transform", "key", "column"),
    [
        ("relabel", "minority_ratio", "mr"),
        ("relabel", "assortativity", "assortativity"),
        ("rewire", "homophily_ratio", "hr"),
    ],
)
def test_the_observed_value_gives_the_real_network(transform, key, column):
    real = finished(network=comings_and_goings(), steps=None)
    asked = {transform: {key: round(real.rows[-1][column], 3)}}
    same = finished(network=comings_and_goings(**asked), steps=None)
    pd.testing.assert_frame_equal(same.metrics, real.metrics)
    assert links_of(same) == links_of(real)


@pytest.mark.parametrize("transform", ["relabel", "rewire"])
def test_a_refusal_gives_a_range_that_can_be_reached(transform):
    with pytest.raises(InputError, match=f"network.{transform}.homophily_ratio: 0 cannot") as told:
        scenario(network=comings_and_goings(**{transform: {"homophily_ratio": 0}}))
    for end in map(float, re.findall(r"reaches about (.*) to (.*)", str(told.value))[0]):
        reached = finished(network=comings_and_goings(**{transform: {"homophily_ratio": end}}))
        assert reached.rows[-1]["hr"] == pytest.approx(end, abs=0.005)


class Ring(NetworkModel):
    def snapshot(self, step, rng):
        return Snapshot(groups=np.arange(200) < 60, links=[(n, (n + 1) % 200) for n in range(200)])


class SmallWorld(Ring):
    rewire: float = 0.1


def test_a_users_own_model_takes_both_and_then_a_holdout():
    changes = {"relabel": {"minority_ratio": 0.5}, "rewire": {"assortativity": 0}}
    row = finished(network={"kind": Ring, **changes}).rows[-1]
    assert (row["mr"], row["assortativity"]) == pytest.approx((0.5, 0), abs=0.005)
    assert finished(network={"kind": Ring, "holdout": 0.1, **changes}).rows[-1]["edges"] == 180


MIXED = {"assortativity": 0}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"network.relabel": {}}, "network.relabel: needs minority_ratio"),
        ({"network.rewire": True}, "network.rewire: should be a mapping"),
        ({"network.rewire": {"minority_ratio": 0.4}}, "network.rewire.minority_ratio: unknown key"),
        ({"network.relabel": MIXED | {"homophily_ratio": 0.5}}, "cannot stand beside"),
        ({"network.relabel.minority_ratio": 0.001}, "it can be 0.005 to 0.995"),
        ({"network": GROWING | {"rewire": MIXED}, "feedback": "top"}, "last snapshot beforehand"),
        (
            {"network": bba(**THREE | {"minority": None}, relabel={"minority_ratio": 0.4})},
            "needs a minority",
        ),
        ({"network": {"kind": SmallWorld}}, "rename your model's own"),
        (
            {"arms": {"mixed": {"network.rewire": MIXED}, "real": {}}},
            "baseline: 'mixed' is rewired",
        ),
        ({"sweep": {"network.rewire": [None, MIXED]}}, "an arm of its own"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        scenario().override(settings) if "network" not in settings else scenario(**settings)


@pytest.mark.report
def test_a_rewired_arm_is_read_against_its_placebo(run):
    arms = {"real": {}, "mixed": {"network.rewire": MIXED}}
    results = run(scenario(network=bba(triadic_closure=0.8), steps=1, arms=arms), "out")
    cc = results.metrics.groupby("arm")["cc"].mean()
    for table in (results.effects, results.overall, load_results("out").effects):
        rows = table.query("measure == 'cc' and k == 5 and pairs > 0").set_index("arm")
        assert rows["against"].to_dict() == {"mixed": "mixed placebo", "mixed placebo": "real"}
        assert rows["effect"]["mixed"] == pytest.approx(cc["mixed"] - cc["mixed placebo"])
    assert results.verdict.answer[0].startswith("Against mixed placebo, mixed ")
    plainly = results.against("real").effects.query("measure == 'cc' and arm == 'mixed'")
    assert plainly["effect"].iloc[0] == pytest.approx(cc["mixed"] - cc["real"])
    assert Scenario.load(Path("out/scenario.yaml")).runs() == scenario(steps=1, arms=arms).runs()


def test_a_placebo_is_no_policy_and_what_else_its_arm_changes_is_in_the_answer(run):
    both = {"network.rewire": MIXED, "rerank": {"kind": "group_quota", "target": 0.6}}
    study = scenario(steps=1, replicates=4, arms={"real": {}, "both": both})
    verdict = run(study, False).verdict
    assert any(each.startswith("Against real, both placebo") for each in verdict.answer)
    assert "swapping alone" not in " ".join(verdict.notes)
    choice = run(study.override({"goal": {"measure": "mv", "at_least": 0.5}}), False).choice.iloc[0]
    assert (choice["arm"], choice["meeting"]) == ("both", 1)


def test_a_gap_that_grows_in_step_with_the_group_is_no_harm(run, real_data):
    real_data("nber")
    network = {"kind": "replay", "dataset": "nber", "first": "2015", "features": "none"}
    arms = {"real": {}, "more": {"network.relabel.minority_ratio": 0.4}}
    results = run(scenario(network=network, steps=1, replicates=3, k=20, arms=arms), False)
    ratios = results.metrics.groupby("arm")["impact_ratio"].mean()
    (line,) = (each for each in results.verdict.accounts[0].lines if "in lists of 20" in each[1])
    assert ratios["more"] == pytest.approx(ratios["real"], abs=0.01)
    assert line.label == "Moved" and "relatively no further from" in line.sentence


def test_a_sweep_of_one_arm_gets_a_placebo_and_arms_that_share_a_network_need_none(run):
    study = scenario(steps=1, sweep={"network.rewire.assortativity": [0, 0.2]})
    rows = run(study, False).overall.query("measure == 'assortativity' and k == 5 and pairs > 0")
    assert study.baseline == "placebo" and study.arm().name == "default"
    assert (
        list(rows["value"]) == pytest.approx([0, 0.2], abs=0.005) and (rows["effect"] < -0.2).all()
    )
    arms = {"control": {}, "quota": {"rerank": "group_quota"}}
    assert list(scenario(network=bba(rewire=MIXED), arms=arms).arms) == list(arms)


@pytest.mark.report
def test_a_network_with_a_pool_is_set_beside_the_real_one(run, norwegian):
    pool = {"dataset": "norwegian", "first": 62, "features": "none"}
    results = run(
        scenario(network={"kind": "bba", "node_pool": pool}, steps=1, replicates=1), "out"
    )
    assert "(really 0.798)" in " ".join(results.verdict.answer)
    assert "The real network, 2007-06" in Path("out/report.html").read_text()
