"""GEXF of any version and namespace, with the times of its links.

NetworkX refuses much that Gephi and SocioPatterns write: two of the namespaces, date-times, empty
defaults and time stamps.
"""

import re
from datetime import datetime, timedelta
from typing import IO, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from simulation.data.tables.graph_parts import GraphParts, attribute_frame
from simulation.errors import InputError

START, UNTIL = "start", "end of the spell"
"""The columns of a link's spell. An empty UNTIL is for ever."""
TIME_NAMES = (START, "spells", "timestamp", "timestamps")
"""What a user may call a link's time."""

_Spell = tuple[str, str]
_ALWAYS = ("", "")


def read_gexf(file: IO[bytes]) -> GraphParts:
    """With a row of links for each spell of each edge."""
    root = ElementTree.parse(file).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if (graph := root.find("graph")) is None:
        raise InputError("holds no GEXF graph")
    are_whole = graph.get("timeformat", "").lower() in ("integer", "int", "long")

    nodes, (titles, node_defaults) = list(graph.iter("node")), _declared(graph, "node")
    rows = {node.attrib["id"]: row for row, node in enumerate(nodes)}
    if len(rows) < len(nodes):
        raise InputError("has two nodes with one id")
    lives = [_hull(_spells(node, are_whole)) for node in nodes]
    people = [
        ({START: start} if start else {}) | _attributes(node, titles)
        for node, (start, _) in zip(nodes, lives, strict=True)
    ]

    (titles, link_defaults), links, ends = _declared(graph, "edge"), [], []
    spells: list[_Spell] = []
    usual = graph.get("defaultedgetype", "undirected")
    are_arcs = {e: e.get("type", usual).lower() == "directed" for e in graph.iter("edge")}
    directed = any(are_arcs.values()) if are_arcs else usual == "directed"
    for edge, is_arc in are_arcs.items():
        both = [edge.attrib["source"], edge.attrib["target"]]
        for stranger in (end for end in both if end not in rows):
            rows[stranger] = len(rows)
            people.append({})
            lives.append(_ALWAYS)
        # Where an edge does not say, it lasts as long as both of its nodes.
        born, dies = ([lives[rows[end]][side] for end in both] for side in (0, 1))
        own = _spells(edge, are_whole)
        for way in [both, both[::-1]] if directed and not is_arc else [both]:
            spells += [(start or _last(born), end or _first(dies)) for start, end in own]
            links += [_attributes(edge, titles)] * len(own)
            ends += [[rows[end] for end in way]] * len(own)

    frame = attribute_frame(links, link_defaults)
    if earliest := _first([start or end for start, end in spells]):
        frame[START] = [start or earliest for start, _ in spells]
        frame[UNTIL] = [end for _, end in spells]
    pairs = np.array(ends, np.int64).reshape(-1, 2)
    of_nodes = attribute_frame(people, node_defaults)
    return GraphParts(of_nodes, list(rows), frame, pairs, directed=directed)


def _declared(graph: Element, kind: str) -> tuple[dict[str, str], dict[str, str]]:
    """The attributes' titles by id, and their defaults by title."""
    titles, defaults = {}, {}
    for attribute in graph.iterfind(f"attributes[@class='{kind}']/attribute"):
        title = titles[attribute.attrib["id"]] = attribute.get("title", attribute.attrib["id"])
        if default := (attribute.findtext("default") or "").strip():
            defaults[title] = default
    return titles, defaults


def _attributes(element: Element, titles: dict[str, str]) -> dict[str, Any]:
    """One that changes over time is a list, which is refused only if it is used."""
    found: dict[str, list[str]] = {}
    for value in element.iterfind("attvalues/attvalue"):
        key = value.get("for") or value.attrib["id"]
        found.setdefault(titles.get(key, key), []).append(value.get("value", ""))
    own: dict[str, Any] = {n: element.get(n) for n in ("label", "weight") if n in element.attrib}
    for title, values in found.items():
        if title.lower() == "weight":  # Gephi's, over time: a link unless it is always 0
            own.pop("weight", None)
            values = [_last(values)]
        own[title] = values[0] if len(set(values)) == 1 else values
    return own


def _spells(element: Element, are_whole: bool) -> list[_Spell]:
    """At least one. A time stamp is a spell that ends as it starts."""
    spells = []
    inner = [*element.iterfind("spells/spell"), *element.iterfind("slices/slice")]
    for each in inner or [element]:
        stamps = each.get("timestamp") or each.get("timestamps", "")
        spells += [(stamp, stamp) for stamp in re.findall(r"[^][<>,\s][^][<>,]*", stamps)]
        spells += re.findall(r"[\[(]\s*([^,]*?)\s*,\s*([^])]*?)\s*[])]", each.get("intervals", ""))
        start, end = each.get("start") or each.get("startopen", ""), each.get("end", "")
        if "endopen" in each.attrib:
            end = _just_before(each.attrib["endopen"], are_whole)
        if start or end:
            spells.append((start, end))
    return [(_finite(start), _finite(end)) for start, end in spells] or [_ALWAYS]


def _finite(time: str) -> str:
    return "" if "inf" in time.lower() else time.strip()


def _just_before(time: str, are_whole: bool) -> str:
    if isinstance(value := _in_order(time)[1], float):
        return repr(value - (1 if are_whole else 1e-6))
    return (datetime.fromisoformat(time) - timedelta(seconds=1)).isoformat()


def _hull(spells: list[_Spell]) -> _Spell:
    starts, ends = zip(*spells, strict=True)
    return _first(starts) * all(starts), _last(ends) * all(ends)


def _first(times: Any) -> str:
    return min(filter(None, times), key=_in_order, default="")


def _last(times: Any) -> str:
    return max(filter(None, times), key=_in_order, default="")


def _in_order(time: str) -> tuple[bool, float | str]:
    """A time is a number or an ISO date, whose text is in order."""
    try:
        return False, float(time)
    except ValueError:
        return True, time
