"""A user's own measures and network models, what components can see, and results in memory."""

import logging
import sys
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pooch
import pytest
from helpers import (
    bba,
    finished,
    frame,
    graph_of,
    graphs,
    links_of,
    networkx_of,
    on_ratings,
    scenario,
    stepped,
    written,
)
from hypothesis import given
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy.sparse import csr_array

import simulation
from metrics.network import by_pagerank
from models import Groups, Recommender, Reranker, allocator
from simulation import (
    InputError,
    Measure,
    NetworkModel,
    Observation,
    Simulation,
    Snapshot,
    audit,
    load_results,
)
from simulation.cli import main

ARMS = {"control": {}, "quota": {"rerank": {"kind": "group_quota", "target": "parity"}}}
MEASURES = '''
from simulation import Measure

def bridging(seen):
    """Entries from the other group."""
    minority = seen.graph.minority
    return (minority[seen.lists] != minority[seen.users, None]).mean()

class Taken(Measure):
    name, label, of, fair = "taken", "<b>Taken</b> in $", "network", "offered"

    def __call__(self, seen):
        return seen.offers and seen.offers.accepted.sum()
'''


@pytest.fixture
def parts():
    Path("project").mkdir()
    written("project/plug_parts.py", MEASURES)
    yield {"python_path": "project", "measures": ["plug_parts:bridging", "plug_parts:Taken"]}
    sys.modules.pop("plug_parts", None)


def test_a_users_measure_is_everywhere_and_the_report_needs_none_of_its_code(parts):
    study = scenario(arms=ARMS, feedback={"kind": "top", "start": 1}, steps=4, **parts)
    results = simulation.run(study, "out", workers=1, progress=False)
    table = results.metrics
    assert table["bridging"].tolist() == approx((1 - table["same_group"]).tolist())
    assert table["taken"].equals(table["accepted"].astype(float))
    effects = results.effects.set_index(["measure", "step", "k"])["effect"]
    assert effects["bridging"].tolist() == approx((-effects["same_group"]).tolist())
    pairs = results.correlations()
    assert "bridging" in pairs["list_measure"].array and "taken" in pairs["network_measure"].array
    assert results.plot("bridging").axes[0].get_ylabel() == "Bridging"
    assert {"bridging", "taken"} <= set(results.summary())

    first = Path("out/report.html").read_text("utf-8")
    for words in ("Entries from the other group.", "Bridging was", "would be fair"):
        assert words in first
    assert "&lt;b&gt;Taken" in first and Path("out/figures/chosen_measures.png").exists()
    Path("project/plug_parts.py").unlink()
    del sys.modules["plug_parts"]
    assert main(["report", "out"]) == 0 and "plug_parts" not in sys.modules
    assert load_results("out").schema["taken"].fair == "offered"


def test_an_edited_measure_never_meets_old_results(parts, run):
    run(scenario(steps=1, **parts), "out")
    written("project/plug_parts.py", MEASURES.replace("!=", "=="))
    del sys.modules["plug_parts"]
    with pytest.raises(InputError, match=r"changed is the file plug_parts\.py"):
        run(scenario(steps=1, **parts), "out")


def listed(seen):
    return (seen.lists >= 0).sum()


def vandal(seen):
    seen.lists[:] = seen.graph.adjacency.data[:] = 0
    seen.graph.groups.codes[:] = 0


def test_ratings_and_audits_take_the_same_measures_and_none_can_spoil_another():
    table = finished(on_ratings(measures=[vandal, listed])).metrics.query("k == 3")
    assert table["listed"].tolist() == (3 * table["users"]).tolist()
    assert table["vandal"].isna().all()
    plain, spoiled = (finished(feedback="top", measures=own).metrics for own in ([], [vandal]))
    assert_frame_equal(spoiled.drop(columns="vandal"), plain)
    lists = frame("user,item,rank a,c,1 a,b,2 c,a,1")
    people, edges = frame("id,group,age a,F,30 b,M,40 c,M,50"), frame("source,target b,c")
    age = Measure(lambda seen: seen.graph.attributes["age"][seen.lists[0, 0]], name="first_age")
    table = audit(
        lists, people, edges, k=[1, 2], measures=[listed, age, "pagerank_share"], out="out"
    )
    assert table[["listed", "first_age"]].to_numpy().tolist() == [[2, 50], [3, 50]]
    assert "First age was 50.000" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ("pagerank", "did you mean 'pagerank_top'"),
        ("vd", "is always measured"),
        (lambda seen: 1, "'<lambda>' cannot name a column"),
        (Measure(listed, name="mr"), "'mr' cannot name a column"),
        ([listed, listed], "is the name of another column"),
        (Recommender, "should be a function of an Observation"),
    ],
)
def test_a_measure_that_cannot_be_a_column_is_refused(measures, message):
    with pytest.raises(InputError, match=f"measures: .*{message}"):
        scenario(measures=measures)


def test_a_measure_must_give_one_number():
    with pytest.raises(TypeError, match="the measure degrees should give a number"):
        finished(measures=Measure(lambda seen: seen.graph.degree, name="degrees"))


def of_graph(graph):
    return by_pagerank(Observation(graph, np.empty((0, 1)), np.empty(0), graph.adjacency))


@given(graphs())
def test_pagerank_share_is_networkxs(graph):
    ranks = pd.Series(nx.pagerank(networkx_of(graph), tol=1e-13, max_iter=1000))
    assert of_graph(graph)["pagerank_share"] == approx(ranks[graph.minority].sum(), abs=1e-9)


def test_pagerank_top_is_of_the_top_tenth_and_shares_out_ties():
    sim = finished(measures="pagerank_top", steps=1)
    top = pd.Series(nx.pagerank(sim.to_networkx(), tol=1e-12)).nlargest(20).index
    assert sim.metrics["pagerank_top"][0] == sim.graph.minority[top].mean()
    # The hub, of the minority, and then one of 19 equal leaves, 6 of whom are too.
    assert of_graph(graph_of(nx.star_graph(19)))["pagerank_top"] == approx((1 + 6 / 19) / 2)


class Ring(NetworkModel):
    """A ring with some chords by chance, which its first person leaves at each step."""

    size: int = 40

    def start(self, steps, draws):
        self.told = []

    def snapshot(self, step, rng):
        people = np.arange(step, self.size)
        links = [*zip(people, np.roll(people, 1), strict=True), *rng.choice(people, (30, 2))]
        groups = Groups.from_labels(np.where(people % 4, "m", "f"), protected=["f"])
        return Snapshot(groups=groups, links=links, people=people, ids=[f"p{n}" for n in people])

    def notice(self, added, dropped):
        self.told += added.tolist()


def test_a_users_network_takes_feedback_holdout_arms_and_sweeps(run):
    sim = Simulation(scenario(network=Ring(), feedback="top", k=5))
    made = [state.metrics["new_links"].sum() for state in stepped(sim)]
    told = sim.world._model.told
    assert len(told) == made[-1] > 0 and [each.id for each in sim.people][:2] == ["p2", "p3"]
    assert {
        frozenset(f"p{n}" for n in link) for link in told[: made[1]] if min(link) > 1
    } <= links_of(sim)
    assert (sim.people[2].group, sim.people[2].minority) == ("f", True)
    assert len(sim.plot().axes) == 5

    settings = {"network": {"kind": Ring, "holdout": 0.2}, "sweep": {"network.size": [30, 50]}}
    results = run(scenario(arms=ARMS, k=5, save="networks", **settings), False)
    first = results.metrics.query("step == 0")
    assert (first["nodes"] == first["network.size"]).all() and first["recall"].notna().all()
    assert (results.effects.query("measure == 'edges'")["effect"] == 0).all()
    assert results.saved("people")["id"][0] == "p0"


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"groups": ["f", "m", "m"]}, "groups should be Groups"),
        ({"links": [(0, 3)]}, "rows of two of its people's numbers"),
        ({"links": [[0, 1, 2], [1, 2, 0]]}, "rows of two"),
        ({"people": [2, 1, 0]}, "ascending"),
        ({"ids": ["a"]}, "a row of ids for each"),
    ],
)
def test_a_snapshot_that_would_be_misread_is_refused(parts, message):
    with pytest.raises(ValueError, match=message):
        Snapshot(**{"groups": [True, False, False], "links": [(0, 1)]} | parts)


def test_groups_cross_and_a_graph_counts_by_its_kind():
    gender = Groups.from_labels(list("fmfm"), ["f"])
    both = gender.cross(Groups.from_labels(["old", "old", "young", "young"], ["young"]))
    assert both.names.tolist() == ["f & old", "m & old", "f & young", "m & young"]
    assert both.minority.tolist() == [False, False, True, False]
    star = graph_of(nx.star_graph(3))
    follows = nx.to_scipy_sparse_array(nx.DiGraph([(0, 1), (1, 0), (2, 0), (3, 0)]), range(4))
    directed = replace(star, adjacency=csr_array(follows), kind="directed")
    assert (star.link_count, directed.link_count, len(directed.links())) == (3, 4, 4)
    assert (directed.degree.tolist(), directed.popularity.tolist()) == ([1] * 4, [3, 1, 0, 0])


def test_components_see_ids_labels_other_columns_and_scores():
    class ByAge(Recommender):
        def fit(self, graph, training):
            self.graph = graph

        def score(self, users):
            return np.tile(-self.graph.attributes["age"], (len(users), 1))

    class Checking(Reranker):
        def classify(self, graph):
            self.ages = graph.attributes["age"]
            return super().classify(graph)

        def rerank(self, shortlists, draws):
            items = shortlists.items
            expected = np.where(items < 0, np.nan, -self.ages[items])
            assert shortlists.scores == approx(expected, nan_ok=True)
            return shortlists.best()

    people = frame("id,group,age,zip d,Men,0,01 c,Men,31.5,02 b,Women,20,03 a,Men,55,04")
    network = {"kind": "replay", "edges": frame("source,target a,b"), "people": people}
    sim = finished(network=network, recommenders=ByAge(), rerank=Checking(), steps=1)
    seen = sim.recommender.graph
    assert list(zip(seen.ids, seen.groups.names, strict=True))[1] == ("b", "Women")
    assert sim.people[0].attributes == {"age": 55, "zip": "04"} and sim.people[0].group == "Men"
    assert sim.recommendations("a")["after"].tolist() == ["d", "c"]


@pytest.mark.parametrize("workers", [1, 2])
def test_out_false_gives_the_folders_results_and_writes_nothing(run, workers):
    study = scenario(arms=ARMS, feedback="top", save="lists", sweep={"network.nodes": [50, 60]})
    results = run(study, False, workers=workers)
    assert not list(Path().iterdir()) and results.path is None and "in memory" in repr(results)
    stored = run(study, "out")
    for table in ("metrics", "effects"):
        assert_frame_equal(getattr(results, table), getattr(stored, table), check_exact=True)
    assert_frame_equal(results.saved("lists", step=1), stored.saved("lists", step=1))
    assert_frame_equal(results.summary(), stored.summary())


def test_mesas_habits():
    sim = finished(network=bba(nodes=50), k=[5, 20])
    assert len(sim.agents.select(lambda person: person.minority)) == 15
    sim.agents.do(lambda person: setattr(person, "visited", True))
    assert sim.agents.get("visited") == [True] * 50
    assert sim.agents.agg("degree", sum) == 2 * sim.graph.link_count
    collected, own = sim.datacollector.get_model_vars_dataframe(), sim.metrics.query("k == 20")
    assert_frame_equal(collected, own[list(collected)].reset_index(drop=True))


def test_the_callers_process_is_left_as_it_was(parts, run, monkeypatch):
    monkeypatch.setattr(allocator, "ctypes", None)  # which mallopt would need
    before = list(sys.path), pooch.get_logger().level, logging.getLogger().level
    study = scenario(recommenders={"kind": "bpr", "epochs": 1}, steps=1, **parts)
    assert not run(study).failed and len(finished(study).metrics) == 2
    assert (sys.path, pooch.get_logger().level, logging.getLogger().level) == before


@pytest.mark.parametrize("protected", [[0], 0, "0"])
def test_protected_labels_need_not_be_a_list_of_text(protected):
    assert Groups.from_labels([0, 1, 2, 0], protected).minority.tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"groups": Groups.from_labels(list("FMM"), ["f"])}, "none of a snapshot's groups"),
        ({"attributes": {"age": range(4)}}, "a row of age for each"),
        ({"features": np.ones((2, 5))}, "a row of features for each"),
        ({"ids": list("aab")}, "ids should all differ"),
    ],
)
def test_a_snapshot_whose_columns_do_not_fit_its_people_is_refused(changes, problem):
    with pytest.raises(ValueError, match=problem):
        Snapshot(**{"groups": [1, 0, 0], "links": []} | changes)


def test_a_snapshot_takes_any_collection_of_pairs():
    for links in (nx.path_graph(3).edges, {(0, 1), (1, 2)}, zip([0, 1], [1, 2], strict=True)):
        assert sorted(Snapshot(groups=[1, 0, 0], links=links).links.tolist()) == [[0, 1], [1, 2]]


@pytest.mark.parametrize("wrong", [{"of": "Network"}, {"fair": "mrr"}, {"chance": "nope"}])
def test_a_mistake_in_a_measures_description_is_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong.values()))):
        scenario(measures=Measure(lambda seen: 1, name="mine", **wrong))


def test_the_report_says_where_a_measure_has_no_value_or_rests_on_one_replicate():
    study = scenario(arms=ARMS, steps=1, replicates=3)
    first = next(stepped(Simulation(study))).graph.minority

    def own(seen):
        is_first = (seen.graph.minority == first).all()
        return seen.graph.minority[seen.lists].mean() if is_first else None

    study = study.override({"measures": Measure(own, fair=np.float32(0.5))})
    results = simulation.run(study, "out", workers=1, progress=False)
    assert set(results.effects.query("measure == 'own'")["pairs"]) == {1}
    page = Path("out/report.html").read_text("utf-8")
    assert "only one replicate has it, so that may be chance" in page
    assert "Own had no value then for" in page and "Own was undefined" not in page
