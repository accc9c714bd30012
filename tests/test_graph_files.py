"""Graphs as other programs write them, and files that are no table at all."""

import gzip
import pickle
import zipfile

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from helpers import (
    expected_of,
    finished,
    frame,
    links,
    only_snapshot,
    snapshots,
    two_groups,
    written,
)

from simulation import InputError

GRAPH = nx.relabel_nodes(nx.gnm_random_graph(9, 14, seed=2), lambda node: str(9 - node))
PEOPLE, EXPECTED = two_groups(GRAPH), expected_of(GRAPH)


def zipped(name, **members):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return name


@pytest.mark.parametrize(
    ("suffix", "lines"),
    [
        ("gml", nx.generate_gml),
        ("net", nx.generate_pajek),
        ("gexf", nx.generate_gexf),
        ("graphml", nx.generate_graphml),
        ("csv", lambda graph: nx.to_pandas_edgelist(graph).to_csv().splitlines()),
    ],
)
def test_what_networkx_writes_plain_and_packed(suffix, lines):
    content, name = "\r\n".join(lines(GRAPH)).encode(), f"g.{suffix}"
    for edges in (
        written(name, content),
        written(f"{name}.gz", gzip.compress(content)),
        zipped("g.zip", **{f"data/{name}": content, f"__MACOSX/._{name}": "x"}),
    ):
        assert only_snapshot(edges=edges, people=PEOPLE) == EXPECTED


def test_gml_with_a_repeated_link_accents_and_no_labels():
    nodes = "".join(f'node [ id {n} side "{side}" ]\n' for n, side in enumerate(["é", "b", "b"]))
    edges = "edge [ source 0 target 1 ]\n" * 2 + "edge [ source 1 target 2 ]"
    gml = written("g.gml", f'Creator "a graph [of ours]"\ngraph\n[\n{nodes}{edges}\n]')
    assert only_snapshot(edges=gml, columns={"group": "side"}) == (
        set("012"),
        {"0"},
        links("01", "12"),
    )


VERTICES = '% Made by hand\n*Vertices 3\n1 "Ann Lee"\n2 "b"\n3 "c"\n'


def test_pajek_with_several_relations_by_label_or_by_number():
    net = written("g.net", VERTICES + '*Arcs :1 "likes"\n1 2 1\n\n*Edges :2 "met"\n2 3\n1 3 0\n')
    people = frame("id,group 1,F 2,M 3,M")
    assert only_snapshot(edges=net, people=people, columns={"id": "id"})[2] == links("12", "23")
    people["id"] = ["Ann Lee", "b", "c"]
    assert only_snapshot(edges=net, people=people)[2] == links(["Ann Lee", "b"], "bc")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VERTICES + "*Arcslist\n1 2 3\n", r"has a section \*arcslist"),
        (VERTICES.replace('"c"', '"b"') + "*Edges\n1 3\n", "two vertices one label"),
        ("*Vertices 3\n1 a\n*Edges\n1 2\n2 3\n", "a line for each of its 3 vertices"),
        ("source,target\n1,2\n", "should be a Pajek file"),
    ],
)
def test_pajek_that_networkx_would_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        only_snapshot(edges=written("g.net", text), people=PEOPLE)


def test_igraphs_gml_and_pajek():
    people = frame("id,group 1,F 2,M 3,M")
    nodes = "".join(f'node [ id {n} name "{n + 1}" ]' for n in range(3))
    for name, text in [
        ("g.gml", f"graph [ {nodes} edge [ source 0 target 1 ] ]"),
        ("g.net", "*Vertices 3\n*Edges\n1 2\n"),
        ("g.net", "*Vertices 3\n*Matrix\n0.0 0.5 0.0\n0 0 0\n0 0 0\n"),
    ]:
        assert only_snapshot(edges=written(name, text), people=people)[2] == links("12")


def test_graphml_keys_need_only_an_id():
    nodes = '<node id="a"><data key="group">F</data></node><node id="b"/><node id="c"/>'
    text = (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
        '<key id="group"><default>M</default></key><key id="w" attr.type="int"><default/></key>'
        f'<graph>{nodes}<edge source="a" target="b" directed="true"/></graph></graphml>'
    )
    assert only_snapshot(edges=written("g.graphml", text)) == (set("abc"), {"a"}, links("ab"))


def test_an_attribute_can_hold_the_ids():
    numbered = nx.convert_node_labels_to_integers(GRAPH, label_attribute="name")
    nx.write_graphml(numbered, "g.graphml")
    named = {"columns": {"id": "name"}}
    assert only_snapshot(edges={"file": "g.graphml", **named}, people=PEOPLE) == EXPECTED
    people = PEOPLE.rename(columns={"id": "name"})
    assert only_snapshot(edges="g.graphml", people=people, **named) == EXPECTED
    assert only_snapshot(edges=GRAPH, people=people, **named) == EXPECTED
    with pytest.raises(InputError, match=r"no column 'nam' .*did you mean 'name'"):
        only_snapshot(edges={"file": "g.graphml", "columns": {"id": "nam"}}, people=PEOPLE)


def gexf(*edges, namespace="http://gexf.net/1.3", born=("",) * 4):
    nodes = "".join(
        f'<node id="{name}" {life}><attvalues><attvalue for="0" value="{group}"/>'
        f'<attvalue for="1" value="1" end="1"/><attvalue for="1" value="2" start="2"/>'
        f"</attvalues></node>"
        for name, group, life in zip("abcd", "FMMM", born, strict=True)
    )
    chained = "".join(
        f'<edge source="{"abc"[n]}" target="{"bcd"[n]}" {rest}</edge>'
        for n, rest in enumerate(edges)
    )
    return written(
        "g.gexf",
        f'<gexf xmlns="{namespace}"><graph mode="dynamic"><attributes class="node">'
        '<attribute id="0" title="group" type="string"/>'
        '<attribute id="1" title="mood" type="float"><default/></attribute></attributes>'
        f"<nodes>{nodes}</nodes><edges>{chained}</edges></graph></gexf>",
    )


def over_time(edges, **settings):
    taken = snapshots(edges=edges, minority="F", **{"every": 1} | settings)
    return {each["time"]: each["links"] for each in taken}


@pytest.mark.parametrize(
    "namespace",
    [f"http://www.gexf.net/{version}" for version in ("1.1draft", "1.2draft", "1.3")]
    + ["http://gexf.net/1.3", "http://www.gephi.org/gexf"],
)
def test_gexf_of_any_namespace_with_date_times(namespace):
    times = ["2010-12-31T23:30:00-02:00", "2010-03-01T10:00:00.000Z", "2011-05-01"]
    edges = gexf(*(f'start="{time}">' for time in times), namespace=namespace)
    whole = links("ab", "bc", "cd")
    for named in ({}, {"columns": {"time": "start"}}):
        assert over_time(edges, every="year", **named) == {"2010": links("bc"), "2011": whole}
    assert only_snapshot(edges=edges) == (set("abcd"), {"a"}, whole)


@pytest.mark.parametrize(
    "twice",
    [
        '><spells><spell start="1" end="2"/><spell start="4" end="4"/></spells>',
        '><slices><slice start="1.0" endopen="3.0"/><slice start="4.0"/></slices>',
        '><spells><spell timestamp="1"/><spell timestamp="2"/><spell timestamp="4"/></spells>',
        'timestamps="&lt;[1.0, 2.0, 4.0]&gt;">',
        'intervals="&lt;[-Infinity, 2.0]; [4.0, Infinity]&gt;">',
    ],
)
def test_a_link_is_in_a_window_for_as_long_as_its_spells_last(twice):
    edges = gexf(twice, 'start="1">', 'start="2" end="3">')
    assert over_time(edges, window=1, columns={"time": "spells"}) == {
        "1": links("ab", "bc"),
        "2": links("ab", "bc", "cd"),
        "3": links("bc", "cd"),
        "4": links("ab", "bc"),
    }


def test_a_link_without_a_time_lasts_as_long_as_both_of_its_nodes():
    edges = gexf(">", ">", ">", born=("", "", 'start="1"', 'start="2"'))
    assert over_time(edges) == {"1": links("ab", "bc"), "2": links("ab", "bc", "cd")}
    with pytest.raises(InputError, match="as group in row 1, which is several values"):
        over_time(edges, columns={"group": "mood"})


def test_fairloops_own_pyg_export_gives_the_same_run():
    people = PEOPLE.assign(team=list("xyzxyzxyz"), age=np.arange(9) ** 2)
    network = {"kind": "replay", "edges": GRAPH, "people": people}
    first = finished(network=network | {"feature_columns": ["team", "age"]})
    again = finished(network={"kind": "replay", "edges": first.to_pyg()})
    pd.testing.assert_frame_equal(again.metrics, first.metrics)
    assert list(again.graph.ids) == list(first.graph.ids)
    assert again.graph.features.toarray() == pytest.approx(first.graph.features.toarray(), abs=1e-6)


def test_pygs_data_with_labels_weights_and_times():
    import torch
    from torch_geometric.data import Data

    data = Data(
        edge_index=torch.tensor([[0, 1, 2], [1, 2, 3]]),
        y=torch.tensor([1, 0, 0, 0]),
        edge_weight=torch.tensor([1.0, 0.0, 2.0]),
        time=torch.tensor([1, 1, 2]),
        num_nodes=4,
    )
    taken = snapshots(edges=data, columns={"group": "y"}, minority=1, every=1)
    assert [each["links"] for each in taken] == [links("01"), links("01", "23")]


@pytest.mark.parametrize(
    ("name", "write", "message"),
    [
        ("e.mat", lambda name: scipy.io.savemat(name, {"A": np.eye(3)}), "is a MATLAB file"),
        ("e.pkl", lambda name: written(name, pickle.dumps(GRAPH)), "is a pickle"),
        ("e.csv", lambda name: written(name, PEOPLE.to_parquet()), "give its name that ending"),
        ("e.dat", lambda name: written(name, np.arange(99).tobytes()), "is a binary file"),
        ("e.zip", lambda name: zipped(name, a="1", b="2"), r"one file, but has 2: \['a', 'b'\]"),
        ("e.zip", lambda name: written(name, "1,2"), "is damaged"),
        ("e.npy", lambda name: np.save(name, np.array([{}])), "cannot be read as a graph"),
    ],
)
def test_a_binary_file_is_named_as_such_and_never_sent_to_encoding(name, write, message):
    write(name)
    for encoding in ("utf-8", "latin-1"):
        with pytest.raises(InputError, match=message) as refusal:
            only_snapshot(edges=name, people=PEOPLE, encoding=encoding)
        assert "encoding" not in str(refusal.value)


def test_gephis_time_spans_and_rs_row_names_are_refused_by_name():
    spans = frame("source,target 1,2").assign(time="<[2010.0, 2015.0]>")
    with pytest.raises(InputError, match="Export the graph as GEXF"):
        snapshots(edges=spans, people=PEOPLE, every="year")
    with pytest.raises(InputError, match=r"row\.names = FALSE"):
        snapshots(edges=written("e.txt", '"source"\t"target"\n"1"\t4\t2\n'), people=PEOPLE)
