"""Networks of follows: their measures, their feedback, and the files that they come from."""

import logging
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import (
    bba,
    digraphs,
    dpah,
    finished,
    frame,
    load_report_of,
    networkx_of,
    scenario,
    stepped,
    two_groups,
    written,
)
from hypothesis import given

from metrics import network_measures
from metrics.network import pagerank
from models import Graph, TwoHopCandidates
from simulation import InputError, Simulation, audit

PEOPLE = two_groups("abcd")
EDGES = frame("source,target a,b b,a b,c d,c")
ARCS = {("a", "b"), ("b", "a"), ("b", "c"), ("d", "c")}


def replayed(**network):
    return finished(network={"kind": "replay", "people": PEOPLE, **network}, steps=None)


def arcs_of(**network):
    exported = replayed(**network).to_networkx()
    return set(exported.edges) if exported.is_directed() else None


@given(digraphs())
def test_measures_are_those_of_networkx(graph):
    network, found = networkx_of(graph), network_measures(graph)
    nx.set_node_attributes(network, dict(enumerate(graph.groups.names)), "group")
    followers = np.array([count for _, count in network.in_degree])
    assert found["edges"] == network.number_of_edges()
    assert found["cc"] == pytest.approx(nx.average_clustering(network))
    assert pagerank(graph.adjacency) == pytest.approx(
        list(nx.pagerank(network, tol=1e-12, max_iter=999).values())
    )
    if not found["edges"]:
        return
    assert found["reciprocity"] == pytest.approx(nx.overall_reciprocity(network))
    differences = np.abs(followers[:, None] - followers).mean()
    assert found["degree_gini"] == pytest.approx(differences / (2 * followers.mean()))
    if graph.minority.any():
        assert found["deg_mr"] == pytest.approx(followers[graph.minority].mean() / followers.mean())
    with np.errstate(invalid="ignore"):
        expected = nx.attribute_assortativity_coefficient(network, "group")
    assert found["assortativity"] == pytest.approx(expected, nan_ok=True, abs=1e-9)


@given(digraphs())
def test_reciprocating_every_arc_gives_the_undirected_measures(graph):
    folded = Graph.from_links(graph.links(), graph.groups)
    both_ways = Graph.from_links([*graph.links(), *graph.links()[:, ::-1]], graph.groups, True)
    expected = network_measures(folded)
    expected |= {"edges": 2 * expected["edges"], "reciprocity": 1 if expected["edges"] else np.nan}
    assert network_measures(both_ways) == pytest.approx(expected, nan_ok=True)


@given(digraphs())
def test_two_hops_are_along_arcs(graph):
    network, found = networkx_of(graph), TwoHopCandidates(graph).narrowed(np.arange(graph.size))
    for user in network:
        assert set(found[[user]].indices) == nx.descendants_at_distance(network, user, 2)


def test_enron_with_direction(real_data):
    real_data("enron")
    network = {"kind": "replay", "dataset": "enron", "directed": True, "first": "2002-01"}
    row = finished(network=network, steps=None, measures="pagerank_share").rows[-1]
    expected = {"nodes": 154, "edges": 2642, "hr": 0.63323, "assortativity": 0.09773}
    expected |= {"reciprocity": 0.63512, "degree_gini": 0.26518, "deg_mr": 0.92569}
    expected |= {"pagerank_share": 0.24654}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)


def test_a_list_holds_followers_but_nobody_who_is_followed_and_popularity_is_of_followers():
    network = {"kind": "replay", "edges": EDGES, "people": PEOPLE, "directed": True}
    sim = finished(network=network, steps=None, recommenders="popularity")
    lists = {user: list(sim.recommendations(user)["after"]) for user in "abcd"}
    assert lists["a"] == ["c", "d"] and lists["b"] == ["d"] and lists["c"][-1] == "d"
    assert [len(person.followers) for person in sim.people] == [1, 1, 2, 0]
    assert [person.degree for person in sim.people] == [1, 2, 0, 1]


@pytest.mark.parametrize("network", [dpah(), bba(directed=True)])
@pytest.mark.parametrize("rewire", [False, True])
def test_accepting_makes_one_arc_and_rewiring_drops_one_of_the_accepters_own(network, rewire):
    feedback = {"kind": "top", "active_share": 1, "rewire": rewire}
    study = scenario(network=network, feedback=feedback, recommenders="common_followed")
    steps = [(sim.to_networkx(), sim.feedback_loop.offers) for sim in stepped(Simulation(study))]
    for (before, offers), (after, _) in pairwise(steps):
        accepted = set(map(tuple, offers.pairs(offers.accepted).tolist()))
        can_pay = {arc for arc in accepted if before.out_degree(arc[0]) or not rewire}
        assert after.edges - before.edges == can_pay and offers.new_links == len(can_pay) > 100
        assert dict(after.out_degree) == dict(before.out_degree) or not rewire
        assert rewire or not before.edges - after.edges
        for user, row, counts in zip(
            offers.users, offers.candidates, offers.mutual_friends, strict=True
        ):
            between = [before.succ[user].keys() & before.pred[each].keys() for each in row]
            assert list(counts) == list(map(len, between))


def test_a_returned_follow_is_a_later_link_and_a_hidden_arc_keeps_its_direction():
    edges = frame("source,target,time a,b,1 c,d,1 b,a,2 c,d,2")
    sim = replayed(edges=edges, every=1, last=1, directed=True)
    assert sim.rows[0]["future_links"] == 1 and sim.world.truth[1, 0] == 1
    whole, hidden = (finished(network=dpah(holdout=share), steps=1) for share in (None, 0.2))
    assert not (hidden.graph.adjacency + hidden.world.truth != whole.graph.adjacency).nnz


def test_a_directed_bba_has_the_same_links_from_the_newcomer():
    directed, plain = (finished(network=bba(directed=each)).to_networkx() for each in (True, None))
    assert all(source > target for source, target in directed.edges)
    assert nx.utils.edges_equal(directed.to_undirected().edges, plain.edges)


def test_a_table_is_folded_unless_told_and_says_so(caplog):
    with caplog.at_level(logging.INFO, "fairloop"):
        assert arcs_of(edges=EDGES) is None
    (warning,) = [each.message for each in caplog.records if each.levelname == "WARNING"]
    assert "read as undirected; 1 of 3 pairs came in both directions" in warning
    assert arcs_of(edges=EDGES, directed=True) == ARCS
    assert load_report_of(edges=EDGES, people=PEOPLE, directed=False)["pairs_both_ways"] == 1


WRITERS = {"graphml": nx.write_graphml, "gexf": nx.write_gexf, "gml": nx.write_gml}
WRITERS["net"] = nx.write_pajek


@pytest.mark.parametrize("suffix", [None, *WRITERS])
def test_a_graph_keeps_the_direction_that_it_declares(suffix):
    def saved(graph):
        if suffix is None:
            return graph
        WRITERS[suffix](graph, f"g.{suffix}")
        return f"g.{suffix}"

    follows = nx.DiGraph(sorted(ARCS))
    assert arcs_of(edges=saved(follows)) == ARCS
    assert arcs_of(edges=saved(follows), directed=False) is None
    assert arcs_of(edges=saved(follows.to_undirected())) is None
    both_ways = ARCS | {arc[::-1] for arc in ARCS}
    assert arcs_of(edges=saved(follows.to_undirected()), directed=True) == both_ways


NODES = "".join(f'<node id="{each}"/>' for each in "abcd")
MIXED = {
    "g.graphml": f'<graphml><graph edgedefault="directed">{NODES}<edge source="d" target="c"/>'
    '<edge source="b" target="a" directed="false"/><edge source="b" target="c"/></graph></graphml>',
    "g.gexf": f'<gexf><graph><nodes>{NODES}</nodes><edges><edge source="a" target="b"/>'
    '<edge source="b" target="c" type="directed"/><edge source="d" target="c" type="directed"/>'
    "</edges></graph></gexf>",
    "g.net": '*Vertices 4\n1 "a"\n2 "b"\n3 "c"\n4 "d"\n*Edges\n1 2\n*Arcs\n2 3\n4 3 2.5\n',
    "g.csv": "Source,Target,Type\na,b,Undirected\nb,c,Directed\nd,c,Directed\n",
}


@pytest.mark.parametrize("name", MIXED)
def test_an_undirected_edge_among_arcs_runs_both_ways(name):
    assert arcs_of(edges=written(name, MIXED[name])) == ARCS


def test_what_declares_no_direction():
    assert arcs_of(edges=EDGES.assign(type="mail")) is None
    assert arcs_of(edges=written("g.net", MIXED["g.net"].split("2 3\n")[0])) is None
    matrix = nx.to_numpy_array(nx.DiGraph(ARCS), list("abcd"))
    assert arcs_of(edges=matrix) is None and arcs_of(edges=matrix, directed=True) == ARCS
    with pytest.raises(InputError, match=r"directed: cannot be true: .* says who met"):
        replayed(memberships=frame("event,id x,a x,b"), directed=True)


def test_exports_keep_direction_and_a_minority_that_is_the_larger_group(run):
    study = scenario(network=dpah(minority_ratio=0.6), save=["networks", "lists"], steps=1)
    sim, results = finished(study), run(study, False)
    sim.to_graphml("g.graphml")
    people, edges = (results.saved(name, replicate=0) for name in ("people", "edges"))
    assert nx.utils.graphs_equal(results.to_networkx(replicate=0), sim.to_networkx())
    measures = ["edges", "mr", "hr", "reciprocity", "cc", "deg_mr"]
    for source in ("g.graphml", sim.to_pyg(), edges):
        again = replayed(edges=source, people=people if source is edges else None)
        pd.testing.assert_frame_equal(again.metrics[measures], sim.metrics[measures])


def test_an_audit_gives_a_runs_own_values_with_and_without_direction(run):
    arms = {"follows": {}, "friends": {"network.directed": False}}
    results = run(scenario(network=dpah(), arms=arms, save=["networks", "lists"], steps=1), False)
    tables, by = map(results.saved, ("lists", "people", "edges")), ["arm", "replicate"]
    found = audit(*tables, k=[5, 20], by=by).drop(columns=["lists", "mv_degree_p"])
    pd.testing.assert_frame_equal(found, results.metrics[list(found)], check_dtype=False)


def test_an_audited_user_of_no_group_follows_only_their_targets():
    lists, edges = frame("user,item,rank x,c,1"), frame("source,target x,c a,x b,c")
    (row,) = audit(lists, PEOPLE, edges, k=1, directed=True).to_dict("records")
    assert row["rvd_random"] == pytest.approx((0.75 + 2 * 0.25) / 3)  # among a, b and d


def test_a_stray_type_is_refused_and_does_not_fold_the_rest():
    edges = EDGES.assign(Type=["Directed", "", "Directd", "Directed"])
    with pytest.raises(InputError, match="'Directd' as Type in row 3"):
        arcs_of(edges=edges)
    assert arcs_of(edges=edges.replace("Directd", "directed")) == ARCS
    assert arcs_of(edges=edges, columns={"type": None}) is None
