"""NetworkX graphs and their files, in and out."""

import networkx as nx
import pandas as pd
import pytest
from helpers import finished, frame, links, links_of, snapshots, written

from simulation import InputError, run

PEOPLE = frame("id,group a,F b,M c,M d,M e,F")


def karate():
    graph = nx.karate_club_graph()
    nx.set_edge_attributes(graph, {link: 2000 + sum(link) % 2 for link in graph.edges}, "year")
    graph.add_node(99, club="Officer")
    return graph


def test_graphs_and_their_files_give_what_their_tables_give():
    graph = karate()
    people = pd.DataFrame(graph.nodes(data="club"), columns=["id", "club"])
    nx.write_graphml(graph, "club.graphml")
    nx.write_graphml(graph, "club.graphml.gz")
    nx.write_gexf(graph, "club.gexf")
    for timed in ({}, {"time": "year"}):
        settings = {
            "columns": {"group": "club", **timed},
            "minority": "Mr. Hi",
            "every": "year" if timed else None,
        }
        expected = snapshots(edges=nx.to_pandas_edgelist(graph), people=people, **settings)
        assert (len(expected[-1]["links"]), len(expected[-1]["people"])) == (
            78,
            34 if timed else 35,
        )
        for edges in (
            graph,
            nx.MultiDiGraph(graph),
            "club.graphml",
            "club.graphml.gz",
            "club.gexf",
        ):
            assert snapshots(edges=edges, **settings) == expected
        assert (
            snapshots(edges=nx.Graph(graph.edges(data=True)), people=people, **settings) == expected
        )
    with pytest.raises(InputError, match=r"bad.gexf cannot be read as a graph"):
        snapshots(edges=written("bad.gexf", "<gexf"))


def test_a_graphml_default_is_a_value():
    graph = nx.Graph(["ab", "bc"], node_default={"group": "M"})
    graph.nodes["a"]["group"] = "F"
    nx.write_graphml(graph, "g.graphml")
    assert snapshots(edges="g.graphml")[0]["links"] == links("ab", "bc")


def test_each_graph_of_a_list_is_a_period():
    graphs = [nx.Graph(["ab", "bc"]), nx.Graph(["bc", "cd"])]
    graphs[0].add_node("e")
    for graph in graphs:
        nx.set_node_attributes(graph, dict(PEOPLE.to_numpy()), "group")
    union, own = (snapshots(edges=graphs, minority="F", window=window) for window in (None, 1))
    assert [each["links"] for each in union] == [links("ab", "bc"), links("ab", "bc", "cd")]
    assert [(set(each["people"]), each["links"]) for each in own] == [
        (set(g), links(*g.edges)) for g in graphs
    ]


def test_a_list_of_graphs_keeps_its_nodes_beside_a_people_table_and_leaks_no_number():
    graphs = [nx.Graph(["ab", "bc"]), nx.Graph(["bc"])]
    graphs[0].add_node("e")
    people = PEOPLE.assign(joined=["", "", "", "2", ""])
    taken = snapshots(edges=graphs, people=people, minority="F", window=1)
    assert ["".join(each["people"]) for each in taken] == ["abce", "bcd"]
    for graph, scores in zip(graphs, [{"a": 1, "b": 2}, {"b": 2, "c": 90}], strict=True):
        nx.set_node_attributes(graph, dict(PEOPLE.to_numpy()), "group")
        nx.set_node_attributes(graph, scores, "score")
    with pytest.raises(InputError, match="gives 'c' two values of 'score'"):
        snapshots(edges=graphs, minority="F", feature_columns="score")


def test_exports_hold_the_same_network():
    simulation = finished(
        network={
            "kind": "replay",
            "edges": karate(),
            "columns": {"group": "club"},
            "feature_columns": "club",
        }
    )
    data, people = simulation.to_pyg(), simulation.people
    assert data.validate() and data.is_undirected() and data.x.sum(dim=0).tolist() == [17, 18]
    assert {frozenset(data.id[row] for row in link) for link in data.edge_index.T} == links_of(
        simulation
    )
    assert data.minority.tolist() == [person.minority for person in people]
    simulation.to_graphml("out.graphml")
    again = finished(network={"kind": "replay", "edges": "out.graphml"})
    pd.testing.assert_frame_equal(again.metrics, simulation.metrics)
    results = run(simulation.study.override({"save": "networks"}), progress=False)
    assert nx.utils.graphs_equal(results.to_networkx(replicate=1, step=2), simulation.to_networkx())
    with pytest.raises(InputError, match="choose by replicate, step"):
        results.to_networkx()
