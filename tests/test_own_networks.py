import itertools
import os
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import account_of, finished, frame, links_of, scenario, snapshots, written
from hypothesis import given
from hypothesis import strategies as st

from simulation import InputError, Scenario, limits, run
from simulation.cli import main

PEOPLE = frame("id,group a,F b,M c,M d,M e,F")
EDGES = frame("source,target,time a,b,2001 b,c,2001 c,d,2002 d,e,2003")


def links(*pairs):
    return set(map(frozenset, pairs))


def test_edges_without_times_are_one_network_of_everyone_listed():
    (network,) = snapshots(edges=EDGES[:1], people=PEOPLE, columns={"time": None})
    assert (network["people"], network["links"]) == (list("abcde"), links("ab"))


def test_a_person_joins_with_their_first_link_or_when_they_joined():
    people = PEOPLE.assign(joined=["2003", "", "1990", "2001", "2002"])
    taken = snapshots(edges=EDGES, people=people, every="year")
    assert ["".join(each["people"]) for each in taken] == ["abcd", "abcde", "abcde"]


def test_years_as_joined_are_years_however_the_links_times_are_written():
    edges = EDGES.assign(time=[1_000_000_000, 1_000_000_000, 1_030_000_000, 1_060_000_000])
    network = {"edges": edges, "people": PEOPLE.assign(joined=[2001] * 4 + [2003]), "minority": "F"}
    taken = snapshots(**network, every="year", time_format="unix")
    assert ["".join(each["people"]) for each in taken] == ["abcd", "abcd", "abcde"]
    with pytest.raises(InputError, match="years as joined, but the links' times are other numbers"):
        snapshots(**network, every=30_000_000)


def test_coming_back_to_an_event_renews_its_links_and_an_event_called_na_is_pointed_out(caplog):
    seats = frame("event,id,time x,a,1 x,b,1 x,c,1 x,a,2 NA,d,2 NA,e,2")
    network = {"memberships": seats, "people": PEOPLE, "every": 1, "minority": "F"}
    simulation = finished(
        network={"kind": "replay", "link_when": "any_time", "window": 1, **network}
    )
    assert links_of(simulation) == links("ab", "ac", "de")
    assert "has an event called 'NA'" in caplog.text


def test_the_minority_is_the_smaller_group_unless_that_changes():
    people = PEOPLE.assign(group=["x", "Y", " y", "Y", "X "])
    assert snapshots(edges=EDGES, people=people, every="year")[-1]["minority"] == ["a", "e"]
    network = {"edges": EDGES, "people": PEOPLE.assign(group=list("FMMFF")), "every": "year"}
    with pytest.raises(
        InputError, match=r"network.minority: required.* 1 to 2, 3 to 2 in the first and last"
    ):
        snapshots(**network)
    assert snapshots(**network, minority="m")[-1]["minority"] == ["b", "c"]
    assert snapshots(**network, majority="M")[-1]["minority"] == ["a", "d", "e"]
    arms = {"early": {"network.last": 1}, "late": {"network.first": 3}}
    with pytest.raises(InputError, match="smaller group in some runs"):
        scenario(network={"kind": "replay", **network}, arms=arms)


def test_more_than_two_groups_must_be_sorted_into_sides():
    network = {
        "edges": EDGES,
        "people": PEOPLE.assign(group=["F", "M", "X", "M", "NA"]),
        "every": "year",
    }
    with pytest.raises(InputError, match=r"4 groups: 'M' \(2\).*Name `minority` and `majority`"):
        snapshots(**network, minority="F")
    last = snapshots(**network, minority=["F", "X"], majority="M")[-1]
    assert (last["minority"], last["links"]) == (["a", "c"], links("ab", "bc", "cd"))
    with pytest.raises(InputError, match="nobody is in group 'W'"):
        snapshots(**network, minority="W", majority="M")


def test_one_person_with_two_groups_is_refused_unless_both_are_on_one_side():
    network = {
        "edges": EDGES,
        "people": pd.concat([PEOPLE, frame("id,group a,X")]),
        "every": "year",
    }
    with pytest.raises(InputError, match=r"gives 'a' two groups: 'F' in row 1 and 'X' in row 6"):
        snapshots(**network, minority="F", majority=["M", "X"])
    assert snapshots(**network, minority=["F", "X"], majority="M")[0]["minority"] == ["a"]


@given(st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from("abcde"), st.integers(1, 3))))
def test_memberships_link_whom_plain_python_links(seats):
    seats = [("w", "a", 1), ("w", "b", 1), ("w", "b", 3), *seats]
    network = {
        "memberships": pd.DataFrame(seats, columns=["event", "id", "time"]),
        "people": PEOPLE,
        "every": 1,
        "minority": "F",
    }
    for link_when in ("same_time", "any_time"):
        for now, taken in enumerate(snapshots(**network, link_when=link_when), 1):
            assert taken["links"] == {
                frozenset([one[1], other[1]])
                for one, other in itertools.combinations(seats, 2)
                if one[0] == other[0] and one[1] != other[1] and max(one[2], other[2]) <= now
                if link_when == "any_time" or one[2] == other[2]
            }
    with pytest.raises(
        InputError, match=r"link_when: required, because .* event 'w' at several times"
    ):
        snapshots(**network)


def test_an_event_that_would_make_too_many_links_is_refused_by_name():
    ids = np.arange(20_000)
    seats, people = (
        pd.DataFrame({"event": "all hands", "id": ids}),
        pd.DataFrame({"id": ids, "group": ids % 3 > 0}),
    )
    with pytest.raises(
        InputError, match=f"199,990,000 links; the limit is {limits.ROWS:,}.*'all hands'"
    ):
        snapshots(memberships=seats, people=people)


def test_features_from_categories_numbers_and_words_as_of_each_snapshot():
    people = PEOPLE.assign(
        team=["red", "Red ", "blue", "", "green"], age=["20", "30,0", "40", "", "1000"]
    )
    edges = EDGES.assign(subject=["Big news!", "a NEWS-item", "Später", "news"])
    kinds = {"team": "auto", "age": "auto", "subject": "text"}
    first, second, _ = snapshots(edges=edges, people=people, every="year", feature_columns=kinds)
    z = 1.5**0.5
    #                   age  big item news blue red
    expected = np.array([[-z, 1, 0, 1, 0, 1], [0, 1, 1, 1, 0, 1], [z, 0, 1, 1, 1, 0]])
    assert np.allclose(first["features"], expected)
    later = np.pad(expected, (0, 1))
    later[2:, -1] = 1  # später
    assert np.allclose(second["features"], later)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"feature_columns": ["teem"]}, "a column 'teem' among .* did you mean 'team'"),
        ({"feature_columns": ["age"]}, r"holds numbers, but also 'old' in row 5"),
        ({"feature_columns": ["weight"]}, "numbers about links"),
        ({"feature_columns": {"weight": "category"}, "holdout": 0.2}, "give the hidden links away"),
        ({"columns": {"sorce": "a"}}, r"network.columns.sorce: unknown key; did you mean 'source'"),
        ({"columns": {"joined": "since"}}, "no column 'since'"),
        (
            {"memberships": EDGES},
            "one of dataset, edges and memberships, not edges and memberships",
        ),
        ({"people": None}, "network.people: required"),
        ({"people": "staff.csv"}, r"network.people: there is no file .*staff.csv"),
        ({"edges": [1, 2]}, "should be a file, a pandas DataFrame or a NetworkX graph"),
    ],
)
def test_settings_that_do_not_fit_the_tables_are_refused(settings, message):
    people = PEOPLE.assign(team="red", age=["1", "2", "3", "NA", "old"])
    with pytest.raises(InputError, match=message):
        snapshots(**{"edges": EDGES.assign(weight=1), "people": people, "every": "year"} | settings)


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


def random_tables(seed=0):
    rng = np.random.default_rng(seed)
    ids = np.array([f"p{i}" for i in range(150)])
    words = [" ".join(rng.choice(ids, 3)) for _ in range(600)]
    edges = pd.DataFrame(
        {
            "source": rng.choice(ids, 600),
            "target": rng.choice(ids, 600),
            "time": rng.integers(2001, 2004, 600),
            "subject": words,
        }
    )
    people = pd.DataFrame(
        {"id": ids, "group": rng.choice(["F", "M", "m", ""], 150), "age": rng.random(150)}
    )
    return edges, people


def test_shuffling_rows_and_swapping_ends_changes_no_result():
    edges, people = random_tables()

    def metrics(edges, people):
        edges.to_csv("e.csv", index=False)
        people.to_csv("p.csv", index=False)
        network = {
            "kind": "replay",
            "edges": "e.csv",
            "people": "p.csv",
            "every": "year",
            "feature_columns": {"subject": "text", "age": "number"},
        }
        study = scenario(
            network=network, recommenders=["jaccard", {"kind": "gcn", "epochs": 3}], feedback="top"
        )
        return (run(study, progress=False).path / "metrics.csv").read_text()

    swapped = edges.rename(columns={"source": "target", "target": "source"})
    assert metrics(edges, people) == metrics(
        *(t.sample(frac=1, random_state=1) for t in (swapped, people))
    )


@pytest.fixture
def project():
    Path("project").mkdir()
    for name, table in zip(["links", "staff"], random_tables(), strict=True):
        table.to_csv(f"project/{name}.csv", index=False)
    network = "{kind: replay, edges: links.csv, people: staff.csv, every: year}"
    return written("project/own.yaml", f"network: {network}\nrecommenders: random\nreplicates: 1\n")


def test_paths_start_at_the_scenario_and_the_resolved_one_runs_again(project, capsys):
    assert main([project, "--out", "one"]) == 0
    assert "The minority is 'F', the smaller group" in capsys.readouterr().err
    assert main(["one/scenario.yaml", "--out", "two"]) == 0
    assert Path("one/metrics.csv").read_bytes() == Path("two/metrics.csv").read_bytes()
    Path("project").rename("moved")
    assert main(["moved/own.yaml", "--out", "one"]) == 0
    assert "there already" in capsys.readouterr().err


def test_a_path_in_an_override_may_start_at_the_working_folder(project):
    random_tables(1)[0].to_csv("other.csv", index=False)
    changes = {"network.edges": "other.csv"}, {"network.people.encoding": "cp1252"}
    assert list(Scenario.load(project, *changes).inputs()) == ["other.csv"]
    os.link("project/staff.csv", "project/other.csv")
    with pytest.raises(InputError, match=r"network.edges: could be .* give its full path"):
        Scenario.load(project, *changes)


def test_changed_data_never_returns_old_results(project):
    study = Scenario.load(project)
    before = run(study, progress=False)
    edges, people = random_tables(1)
    edges.to_csv("project/links.csv", index=False)
    after = run(study, progress=False)
    assert after.path != before.path and not after.metrics.equals(before.metrics)
    paths = [
        run(study.override({"network.people": table}), progress=False).path
        for table in (people, people.copy(), people.assign(group=people["group"][::-1].array))
    ]
    assert paths[0] == paths[1] != paths[2]
    with pytest.raises(InputError, match="was a Python object"):
        Scenario.load(paths[0] / "scenario.yaml")


def test_own_tables_serve_as_a_node_pool():
    edges, people = random_tables()
    pool = {"edges": edges, "people": people, "every": "year", "feature_columns": "age"}
    simulation = finished(network={"kind": "bba", "node_pool": pool}, steps=None)
    assert simulation.graph.features.shape == (account_of(**pool)["people"], 1)
