"""Files of graphs and matrices. NetworkX, SciPy and NumPy read them, but for GEXF."""

import io
import re
import zipfile
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse

from simulation.data.tables.files import opened, refuse_too_many_rows, suffix_of
from simulation.data.tables.gexf import read_gexf
from simulation.data.tables.graph_parts import (
    GraphParts,
    from_matrix,
    from_networkx,
    refuse_unless_square,
)
from simulation.data.tables.layout import Layout
from simulation.errors import InputError

_UNREADABLE = (
    *(ElementTree.ParseError, nx.NetworkXError, zipfile.BadZipFile, LookupError, ValueError),
    *(TypeError, AttributeError, NameError, OverflowError, RecursionError, StopIteration),
)
"""What these libraries' parsers raise, on purpose or not, for a file that they cannot follow."""


def read_graph_file(path: Path, layout: Layout) -> GraphParts:
    suffix = suffix_of(path)
    try:
        with opened(path) as file:
            if suffix in _OF_TEXT:
                return _OF_TEXT[suffix](io.TextIOWrapper(file, layout.codec()).read())
            return _OF_BYTES[suffix](file)
    except InputError:
        raise
    except _UNREADABLE as error:
        if isinstance(error, UnicodeError) and suffix in _OF_TEXT:
            raise layout.encoding_error() from None
        raise InputError(
            f"cannot be read as a graph in the format {suffix} ({type(error).__name__}: {error}). "
            "Tables of its edges and nodes would serve too"
        ) from None


def _graphml(file: IO[bytes]) -> GraphParts:
    """The standard lets a key omit all but its id, and NetworkX does not."""
    root = ElementTree.parse(file).getroot()
    for_all = {}
    for key in root.findall("{*}key"):
        name = key.attrib.setdefault("attr.name", key.attrib["id"])
        key.attrib.setdefault("attr.type", "string")
        if (default := key.find("{*}default")) is not None:
            if not (default.text or "").strip():
                key.remove(default)
            elif key.get("for", "all") == "all":
                for_all[name] = default.text
    _with_one_kind_of_edge(root)
    if not root.tag.startswith("{"):
        root.set("xmlns", "http://graphml.graphdrawing.org/xmlns")
    graph = nx.parse_graphml(ElementTree.tostring(root))
    for defaults in ("node_default", "edge_default"):
        graph.graph[defaults] = for_all | graph.graph[defaults]
    return from_networkx(graph)


def _with_one_kind_of_edge(root: ElementTree.Element) -> None:
    """NetworkX refuses a mixture, so there an undirected edge becomes an arc each way."""
    graphs, two_way, has_arcs = root.findall(".//{*}graph"), [], False
    for graph in graphs:
        usual = str(graph.get("edgedefault") == "directed")
        for edge in graph.findall("{*}edge"):
            is_arc = edge.attrib.pop("directed", usual).lower() in ("true", "1")
            has_arcs |= is_arc
            two_way += [] if is_arc else [(graph, edge)]
    for graph in graphs if has_arcs or two_way else ():
        graph.set("edgedefault", "directed" if has_arcs else "undirected")
    for graph, edge in two_way if has_arcs else ():
        graph.append(back := deepcopy(edge))
        back.attrib |= {"source": edge.attrib["target"], "target": edge.attrib["source"]}


def _gml(text: str) -> GraphParts:
    """Nodes go by NetworkX's `label` or igraph's `name`, if each has its own; else by `id`."""
    # Published files repeat links without saying so.
    text = re.sub(r"(?m)^([^#\"\n]*\bgraph\s*\[)", r"\1 multigraph 1 ", text, count=1)
    parts = from_networkx(nx.parse_gml(text, label=None))
    names = (parts.nodes[key] for key in ("label", "name") if key in parts.nodes)
    ids = next((list(each) for each in names if each.notna().all() and each.is_unique), parts.ids)
    return replace(parts, nodes=parts.nodes.assign(id=parts.ids), ids=ids)


def _pajek(text: str) -> GraphParts:
    """Nodes go by their labels. What NetworkX would silently misread is refused."""
    lines = [line.strip() for line in text.splitlines() if line.strip()[:1] not in "%"]
    sections = [line.lower().split() for line in lines if line.startswith("*")]
    known = ("*network", "*vertices", "*edges", "*arcs", "*matrix")
    if odd := next((words[0] for words in sections if words[0] not in known), None):
        raise InputError(
            f"has a section {odd}, and only *Vertices with *Edges, *Arcs or *Matrix can be read. "
            "Save it with those, or as tables of edges and people"
        )
    sizes = [words[1:] for words in sections if words[0] == "*vertices"]
    if len(sizes) != 1 or len(sizes[0]) != 1:
        raise InputError("should be a Pajek file of one network, with one kind of vertex")
    lines = _with_one_section_of_links(lines)
    start = next(n for n, line in enumerate(lines) if line.lower().startswith("*vertices")) + 1
    count = int(sizes[0][0])
    refuse_unless_square((count, count))
    listed = len(list(takewhile(lambda line: line[0] != "*", lines[start:])))
    if listed not in (0, count):
        raise InputError(f"should have a line for each of its {count:,} vertices, or for none")
    if sections[-1][0] == "*matrix":  # NetworkX takes only whole numbers
        lines[-count:] = [
            " ".join(str(int(np.sign(float(x)))) for x in row.split()) for row in lines[-count:]
        ]
    lines[start:start] = [] if listed else [f"{n} {n}" for n in range(1, count + 1)]
    graph = nx.parse_pajek(lines)
    if len(graph) != count or len(nx.get_node_attributes(graph, "id")) != count:
        raise InputError("gives two vertices one label, or links a vertex that it does not list")
    parts = from_networkx(graph)
    parts = replace(parts, directed=None) if sections[-1][0] == "*matrix" else parts
    return parts if listed else replace(parts, ids=None, numbered="from_1")


def _with_one_section_of_links(lines: list[str]) -> list[str]:
    """NetworkX takes all links for the kind of the first section, and a later title for a link."""
    section, rest, links = "", [], dict[str, list[str]]()
    for line in lines:
        section = line.lower().split()[0] if line.startswith("*") else section
        if section not in ("*arcs", "*edges"):
            rest.append(line)
        elif not line.startswith("*"):
            links.setdefault(section, []).append(line)
    edges = links.get("*edges", [])
    if "*arcs" not in links:
        return rest if section == "*matrix" else [*rest, "*edges", *edges]
    backwards = (re.sub(r"^(\S+)\s+(\S+)", r"\2 \1", line) for line in edges)
    return [*rest, "*arcs", *links["*arcs"], *edges, *backwards]


def _matrix_market(file: IO[bytes]) -> GraphParts:
    content = file.read()
    rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(content))
    refuse_unless_square((rows, columns))
    refuse_too_many_rows(entries, "entries")
    return from_matrix(scipy.io.mmread(io.BytesIO(content), spmatrix=False), "from_1")


def _sparse_archive(file: IO[bytes]) -> GraphParts:
    try:
        matrix = scipy.sparse.load_npz(file)
    except ValueError, KeyError:
        raise InputError("is not from scipy.sparse.save_npz. Save a dense matrix as .npy") from None
    return from_matrix(matrix)


_OF_TEXT = {".gml": _gml, ".net": _pajek}
_OF_BYTES = {
    ".graphml": _graphml,
    ".gexf": read_gexf,
    ".mtx": _matrix_market,
    ".npy": lambda file: from_matrix(np.lib.format.read_array(file, allow_pickle=False)),
    ".npz": _sparse_archive,
}
