"""Telling the user what was read, merged and left out."""

from collections import Counter
from collections.abc import Iterator
from logging import INFO, WARNING
from typing import Any

from simulation.errors import brief, log

_COUNTED = ("people", "links", "lists", "offers", "users", "items", "ratings")
EXAMPLES = "people_without_group_such_as"
_QUOTING_IDS = (EXAMPLES, "ids_that_look_alike", "events_like_empty_cells")


def without_ids(load_reports: dict[str, Any]) -> dict[str, Any]:
    """Each input's load report as a file may hold it. Only the terminal quotes people."""
    return {
        name: {key: value for key, value in read.items() if key not in _QUOTING_IDS}
        for name, read in load_reports.items()
    }


def log_load_report(name: str, read: dict[str, Any]) -> None:
    for level, line in load_report_lines(name, read):
        log.log(level, brief(line))


def load_report_lines(name: str, read: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """With their levels. Whatever was left out is a warning, so that a notebook shows it too."""
    yield from ((INFO, line) for line in _what_was_read(name, read))
    yield from ((WARNING, f"  {line}") for line in _what_to_beware(name, read))


def _what_was_read(name: str, read: dict[str, Any]) -> Iterator[str]:
    made = ", ".join(f"{read[key]:,} {key}" for key in _COUNTED if key in read)
    made = made and f"{made} from {read['rows_read']:,} rows"
    merged = f", {read['rows_merged']:,} of them repeats" if read.get("rows_merged") else ""
    parts = f" (summed over {read['parts']:,} parts)" if "parts" in read else ""
    yield f"{name}: {made or format(read['people_listed'], ',') + ' people'}{merged}{parts}"
    yield from (f"  {note}" for note in read.get("notes", []))
    if "snapshots" in read:
        yield f"  Snapshots: {read['snapshots']}"
    if read.get("direction") == "directed":
        yield "  Links are directed: the source follows the target"
    elif "pairs_both_ways" in read and not _seems_directed(read):
        yield f"  {_folded(read)}"
    if groups := [f"{label!r} ({size:,})" for label, size in read.get("groups", {}).items()]:
        yield f"  The groups are {', '.join(groups)}"
    if "minority" in read:
        why = ", the smaller group" if read.get("minority_by_size") else ""
        others = f"; the majority is {read['majority']!r}" if "majority" in read else ""
        yield f"  The minority is {read['minority']!r}{why}{others}"
    if features := [f"{column} ({kind})" for column, kind in read.get("features", {}).items()]:
        yield f"  Features: {', '.join(features)}"
    if count := read.get("people_rows_merged"):
        yield f"  {count:,} rows of people repeat someone"
    if count := read.get("people_without_links"):
        yield f"  {count:,} people never have a link, so never appear"


def _what_to_beware(name: str, read: dict[str, Any]) -> Iterator[str]:
    if "gender_estimated_by" in read:
        unknown = read.get("people_unclassified", read["people_listed_without_group"])
        everyone = read["people_listed"]
        share = f"{unknown:,} of {everyone:,} people ({unknown / everyone:.0%})"
        yield f"{name}: gender is estimated from names, and {share} stay unclassified"
    left_out = [f"{n:,} rows with {why}" for why, n in read.get("rows_dropped_for", {}).items()]
    if count := read.get("people_without_group", read.get("people_listed_without_group")):
        examples = ", ".join(map(repr, read.get(EXAMPLES, [])))
        left_out.append(f"{count:,} people in no group{examples and f', such as {examples}'}")
    if count := read.get("people_rows_without_id"):
        left_out.append(f"{count:,} rows of people without an id")
    if left_out:
        yield f"Left out of {name}: {'; '.join(left_out)}"
    if count := read.get("people_not_listed"):
        yield f"{count:,} people of {name} are not in the people table, and count among the others"
    if _seems_directed(read):
        yield f"{name} may have a direction. {_folded(read)}"
    if odd := [f"{count:,} {what}" for what, count in read.get("entries_that", {}).items()]:
        yield f"Of the entries in {name}, which are measured as served, {'; '.join(odd)}"
    if count := read.get("users_without_group"):
        measured = "They are measured, but do not count among the people"
        yield f"{count:,} lists in {name} are of users in no group. {measured}"
    if count := read.get("entries_tied"):
        yield f"{count:,} entries in {name} are tied, and were put in order by lot"
    if alike := read.get("ids_that_look_alike"):
        yield f"{name} has ids that look alike, but count as two: {alike}"
    for event in read.get("events_like_empty_cells", []):
        yield f"{name} has an event called {event!r}. Empty those cells if it is none"
    if count := read.get("parts_without_links"):
        yield f"{name} has no links for {count:,} parts of the lists"


def _seems_directed(read: dict[str, Any]) -> bool:
    """An undirected table lists every pair once, or every pair twice."""
    return read.get("direction") == "folded" and 0 < read["pairs_both_ways"] < read["links"]


def _folded(read: dict[str, Any]) -> str:
    both = f"{read['pairs_both_ways']:,} of {read['links']:,} pairs came in both directions"
    return f"Links are read as undirected; {both}. `directed: true` keeps the direction"


def summed(load_reports: list[dict[str, Any]]) -> dict[str, Any]:
    """Of the parts that an audit keeps apart."""
    total = dict(load_reports[0])
    for name, value in total.items():
        if isinstance(value, dict):
            total[name] = dict(sum((Counter(each[name]) for each in load_reports), Counter()))
        elif isinstance(value, list):
            total[name] = sorted({item for each in load_reports for item in each[name]})[:3]
        elif isinstance(value, int):
            total[name] = sum(each[name] for each in load_reports)
    return total | ({"parts": len(load_reports)} if len(load_reports) > 1 else {})
