"""Links as all pairs, as lists and as matrices, against the NetworkX graph that they came from."""

import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from helpers import expected_of, frame, links, load_report_of, only_snapshot, two_groups, written

from simulation import InputError, audit

GRAPH = nx.relabel_nodes(nx.gnm_random_graph(12, 20, seed=1), lambda node: node + 1)
NAMED = nx.relabel_nodes(GRAPH, lambda node: f"Ann {'lkjihgfedcba'[node - 1]}")
PEOPLE, EXPECTED = two_groups(GRAPH), expected_of(GRAPH)


def all_pairs(graph=GRAPH, pairs=itertools.permutations, column="tie"):
    rows = [(a, b, int(graph.has_edge(a, b))) for a, b in pairs(graph, 2)]
    return pd.DataFrame(rows, columns=["source", "target", column])


@pytest.mark.parametrize("pairs", [itertools.permutations, itertools.combinations])
@pytest.mark.parametrize(
    "values", [(0, 1), (0.0, 2.5), (False, True), ("no", "Yes"), ("0,0", "1,500"), (None, 1)]
)
def test_a_table_of_all_pairs_is_refused_until_its_weight_is_named(pairs, values):
    table = all_pairs(pairs=pairs, column="talks")
    table["talks"] = table["talks"].map(dict(enumerate(values)))
    edges = written("e.csv", table.to_csv())
    with pytest.raises(InputError, match=r"nearly all pairs.*`columns: {weight: talks}`"):
        only_snapshot(edges=edges, people=PEOPLE)
    assert only_snapshot(edges=edges, people=PEOPLE, columns={"weight": "talks"}) == EXPECTED
    assert len(only_snapshot(edges=edges, people=PEOPLE, columns={"weight": None})[2]) == 66


def test_all_pairs_within_classes_sampled_non_links_and_attendance_are_noticed_too():
    classes = [all_pairs(GRAPH.subgraph(range(n, n + 4)), column="talks") for n in (1, 5, 9)]
    sampled = all_pairs(column="label").sample(30, random_state=0)
    for edges in (pd.concat(classes), sampled):
        with pytest.raises(InputError, match="If those are no links"):
            only_snapshot(edges=edges, people=PEOPLE)
    seats = frame("event,id,came x,1,1 x,2,1 x,5,0 y,1,0 y,2,1 y,5,1")
    with pytest.raises(InputError, match="weight: came"):
        only_snapshot(memberships=seats, people=PEOPLE)
    network = only_snapshot(memberships=seats, people=PEOPLE, columns={"weight": "came"})
    assert network[2] == links("12", "25")


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.assign(talks=(table["talks"] * table["source"]).replace(0, None)),
        lambda table: table.assign(talks=table["talks"].map({0: "FALSCH", 1: "WAHR"})),
        lambda table: table.assign(weight=1),
    ],
)
def test_all_pairs_never_become_the_complete_graph_unasked(change):
    with pytest.raises(InputError, match="nearly all pairs"):
        only_snapshot(edges=change(all_pairs(column="talks")), people=PEOPLE)


def test_an_ordinary_list_of_links_may_have_any_other_column():
    edges = nx.to_pandas_edgelist(GRAPH).assign(replied=[0, 1] * 10, note="x")
    assert only_snapshot(edges=edges, people=PEOPLE) == EXPECTED


def test_a_column_called_weight_counts_in_replays_graphs_and_audits():
    edges = all_pairs(column="weight")
    assert only_snapshot(edges=edges, people=PEOPLE) == EXPECTED
    assert load_report_of(edges=edges, people=PEOPLE)["rows_dropped_for"] == {"a weight of 0": 92}
    weighted = nx.from_pandas_edgelist(edges, edge_attr=True)
    weighted.edges[next(iter(GRAPH.edges))].clear()
    assert only_snapshot(edges=weighted, people=PEOPLE) == EXPECTED
    assert audit(frame("user,item,rank 1,2,1"), PEOPLE, edges)["edges"].tolist() == [20]


@pytest.mark.parametrize(
    ("weight", "problem"), [("-1", "negative"), ("strong", "not a number"), ("", "may be no link")]
)
def test_a_weight_that_could_mean_either_is_refused(weight, problem):
    edges = frame(f"source,target,weight 1,2,1 2,3,{weight}")
    with pytest.raises(InputError, match=f"as weight in row 2, which .*{problem}.*weight: null"):
        only_snapshot(edges=edges, people=PEOPLE)


def nominations(graph):
    named = pd.DataFrame(
        [dict(enumerate(str(b) for b in graph[a] if b > a)) for a in graph], list(graph)
    )
    return named.rename(columns=lambda place: f"friend{place + 1}").rename_axis("id").reset_index()


LISTS = {
    "csv": lambda table: written("e.csv", table.to_csv(index=False)),
    "from R": lambda table: written("e.csv", table.to_csv(na_rep="NA", quoting=1)),
    "no header": lambda table: written("e.csv", table.to_csv(index=False, header=False)),
    "title": lambda table: written("e.csv", "Wave one\n\n" + table.to_csv(index=False, sep=";")),
    "other titles": lambda table: written(
        "e.csv",
        table.to_csv(
            index=False, header=["who", *(f"friend {x}" for x in "abcdef")][: table.shape[1]]
        ),
    ),
    "frame": lambda table: table.set_index("id"),
    "workbook": lambda table: table.to_excel("e.xlsx", index=False) or "e.xlsx",
    "one cell": lambda table: table[["id"]].assign(
        friends=[";".join(row.dropna()) for _, row in table.iloc[:, 1:].iterrows()]
    ),
    "parquet lists": lambda table: written(
        "e.parquet",
        table[["id"]]
        .assign(friends=[list(row.dropna()) for _, row in table.iloc[:, 1:].iterrows()])
        .to_parquet(),
    ),
}


@pytest.mark.parametrize("graph", [GRAPH, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize("saving", LISTS)
def test_nomination_lists(saving, graph):
    edges = {"file": LISTS[saving](nominations(graph)), "layout": "lists"}
    assert only_snapshot(edges=edges, people=two_groups(graph)) == expected_of(graph)
    assert not load_report_of(edges=edges, people=two_groups(graph))["rows_dropped"]


def test_networkxs_adjacency_list_and_lists_by_wave():
    nx.write_adjlist(GRAPH, "e.txt")
    assert only_snapshot(edges="e.txt", people=PEOPLE, layout="lists") == EXPECTED
    waves = frame("id,wave,f1,f2 1,1,5,6 1,2,7, 2,2,5,")
    settings = {"layout": "lists", "columns": {"time": "wave"}, "every": 1}
    load_report = load_report_of(edges=waves, people=PEOPLE, **settings)
    assert (load_report["links"], load_report["snapshots"]) == (4, "2, from 1 to 2")


def test_no_advice_leads_to_reading_only_part_of_each_list():
    edges = written("e.csv", nominations(GRAPH).to_csv(index=False))
    for advised in (
        {},
        {"header": False},
        {"header": False, "columns": {"source": 0, "target": 1}},
        {"columns": {"source": "id", "target": "friend1"}},
    ):
        with pytest.raises(InputError, match="`layout: lists`"):
            only_snapshot(edges=edges, people=PEOPLE, **advised)
    assert only_snapshot(edges=edges, people=PEOPLE, header=False, layout="lists") == EXPECTED


def test_another_column_among_lists_is_never_taken_for_friends():
    table = nominations(GRAPH)
    unnumbered = frame("id,grade,best_friend 1,7,2")
    for other in (unnumbered, table.assign(age=11), table[["id", "friend1"]].assign(sex="F")):
        with pytest.raises(InputError, match=r"`columns: {target: \[\.\.\., \.\.\.\]}`"):
            only_snapshot(edges=other, people=PEOPLE, layout="lists")
    columns = {"target": list(table)[1:]}
    network = only_snapshot(
        edges=table.assign(age=11), people=PEOPLE, layout="lists", columns=columns
    )
    assert network == EXPECTED


def test_row_numbers_are_never_taken_for_the_person_nor_an_id_for_a_title():
    edges = written("e.csv", nominations(GRAPH).rename(columns={"id": "pupil"}).to_csv())
    columns = {"target": list(nominations(GRAPH))[1:]}
    with pytest.raises(InputError, match="may be just row numbers"):
        only_snapshot(edges=edges, people=PEOPLE, layout="lists", columns=columns)
    assert (
        only_snapshot(edges=edges, people=PEOPLE, layout="lists", columns={"source": "pupil"})
        == EXPECTED
    )
    states, people = written("e.txt", "US CA\nID MY\n"), two_groups(["US", "CA", "ID", "MY"])
    assert len(only_snapshot(edges=states, people=people, layout="lists")[2]) == 2
    with pytest.raises(InputError, match="several ids in one cell"):
        only_snapshot(edges=frame("source,target 1,2;3 2,4"), people=PEOPLE)


def test_weights_and_codes_beside_named_columns_are_not_taken_for_lists():
    edges = nx.to_pandas_edgelist(GRAPH).assign(count=[1, 2] * 10, time=range(20))
    text = written("e.txt", edges.to_csv(sep=" ", header=False, index=False))
    columns = {"source": 0, "target": 1, "time": 3}
    assert (
        load_report_of(edges=text, people=PEOPLE, header=False, columns=columns, every=1)["links"]
        == 20
    )
    nx.write_edgelist(GRAPH, "e.txt")
    assert only_snapshot(edges="e.txt", people=PEOPLE, header=False) == EXPECTED


def test_without_a_header_no_column_is_dropped_on_a_guess():
    edges, people = (
        written("e.txt", "1 2 2019\n1 3 2020\n"),
        written("p.txt", "1 x F\n2 y M\n3 y M"),
    )
    with pytest.raises(InputError, match=r"p.txt has 3 columns .*{id: 0, group: 1}"):
        only_snapshot(edges=edges, people=people, header=False)
    with pytest.raises(InputError, match=r"e.txt has 3 columns .*{source: 0, target: 1}"):
        only_snapshot(edges=edges, people=people, header=False, columns={"group": 2})
    with pytest.raises(InputError, match="id is the number of their line"):
        only_snapshot(edges=edges, people=written("p.txt", "F\nM\nM\n"), header=False)


def r_table(matrix):
    return matrix.to_csv(sep="\t", quoting=1).removeprefix('""\t')


MATRICES = {
    "bare": lambda matrix: written("e.txt", matrix.to_csv(sep=" ", header=False, index=False)),
    "savetxt": lambda matrix: np.savetxt("e.txt", matrix) or "e.txt",
    "labelled": lambda matrix: written("e.csv", matrix.iloc[::-1].to_csv()),
    "with a corner": lambda matrix: written("e.csv", matrix.rename_axis("id").to_csv(sep=";")),
    "0 in the corner": lambda matrix: written("e.csv", matrix.rename_axis("0").to_csv()),
    "titled": lambda matrix: written("e.csv", "Who talks\n" + matrix.to_csv()),
    "header only": lambda matrix: written("e.csv", matrix.iloc[::-1, ::-1].to_csv(index=False)),
    "rows only": lambda matrix: written("e.csv", matrix.iloc[::-1, ::-1].to_csv(header=False)),
    "from R": lambda matrix: written("e.txt", r_table(matrix)),
    "blanks": lambda matrix: written("e.csv", matrix.where(matrix > 0).to_csv()),
    "one triangle": lambda matrix: matrix * np.tri(len(matrix)),
    "workbook": lambda matrix: matrix.to_excel("e.xlsx") or "e.xlsx",
    "npy": lambda matrix: np.save("e.npy", matrix) or "e.npy",
    "npz": lambda matrix: scipy.sparse.save_npz("e.npz", scipy.sparse.csr_array(matrix)) or "e.npz",
    "mtx": lambda matrix: scipy.io.mmwrite("e.mtx", scipy.sparse.coo_array(matrix)) or "e.mtx",
    "ndarray": lambda matrix: matrix.to_numpy(bool),
    "sparse": lambda matrix: scipy.sparse.lil_matrix(matrix * 2.5),
}


@pytest.mark.parametrize("graph", [GRAPH, NAMED], ids=["numbers", "names"])
@pytest.mark.parametrize("saving", MATRICES)
def test_matrices(saving, graph):
    edges = MATRICES[saving](nx.to_pandas_adjacency(graph, dtype=int))
    network = only_snapshot(edges=edges, people=two_groups(graph), layout="matrix")
    assert network == expected_of(graph)


def test_no_advice_leads_to_reading_two_columns_of_a_matrix():
    edges = MATRICES["bare"](nx.to_pandas_adjacency(GRAPH, dtype=int))
    for advised in (
        {},
        {"header": False},
        {"header": False, "columns": {"source": 0, "target": 1}},
    ):
        with pytest.raises(InputError, match="`layout: matrix`"):
            only_snapshot(edges=edges, people=PEOPLE, **advised)


def test_whom_rows_stand_for_is_asked_where_the_readings_differ():
    shuffled = PEOPLE.sample(frac=1, random_state=0)
    by_number, in_order = (nx.to_numpy_array(GRAPH, ids) for ids in (PEOPLE["id"], shuffled["id"]))
    for people in (shuffled, PEOPLE[1:-1]):
        with pytest.raises(InputError, match="does not say whom its 12 rows stand for"):
            only_snapshot(edges=by_number, people=people)
    assert only_snapshot(edges=by_number, people=shuffled, row_ids="from_1") == EXPECTED
    assert only_snapshot(edges=in_order, people=shuffled, row_ids="people") == EXPECTED
    assert only_snapshot(edges=MATRICES["mtx"](by_number), people=shuffled) == EXPECTED
    # pandas' own labels start at 0, and these people's ids at 1.
    numbered = written("e.csv", pd.DataFrame(by_number).to_csv())
    assert only_snapshot(edges=numbered, people=PEOPLE, layout="matrix") == EXPECTED


def test_weights_are_not_taken_for_labels_nor_labels_dropped():
    weights = written("e.csv", "NA,1,2,0\n1,NA,0,3\n2,0,NA,1\n0,3,1,NA\n")
    network = only_snapshot(edges=weights, people=two_groups(range(4)), layout="matrix")
    assert network[2] == links("01", "02", "13", "23")
    labelled = nx.to_pandas_adjacency(nx.Graph([(1, 2), (3, 4)]))
    with pytest.raises(InputError, match="fit only some people"):
        only_snapshot(edges=labelled, people=two_groups("4139"), layout="matrix")


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (np.ones((5, 2)), r"has the shape \(5, 2\)"),
        (-np.ones((12, 12)), "which is negative"),
        (frame("source,target 1,2 2,3 3,4 4,5"), "needs a row and a column for each person"),
        (pd.DataFrame(1, ["1", "2"], ["1", "7"]), "has a column '7' but no such row"),
    ],
)
def test_what_is_no_matrix_of_links_is_refused(edges, message):
    with pytest.raises(InputError, match=message):
        only_snapshot(edges=edges, people=PEOPLE, layout="matrix")
