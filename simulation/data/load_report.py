"""Telling the user what was read, merged and left out."""

import logging
from collections import Counter
from collections.abc import Iterator
from logging import INFO, WARNING
from typing import Any

from simulation.errors import brief

log = logging.getLogger("fairloop")

_COUNTED = ("people", "links", "lists", "users", "items", "ratings")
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
    made = ", ".join(f"{read[key]:,} {key}" for key in _COUNTED if key in read)
    made = (
        f"{made} from {read['rows_read']:,} rows" if made else f"{read['people_listed']:,} people"
    )
    merged = f", {read['rows_merged']:,} of them repeats" if read.get("rows_merged") else ""
    parts = f" (summed over {read['parts']:,} parts)" if "parts" in read else ""
    yield (INFO, f"{name}: {made}{merged}{parts}")
    for note in read.get("notes", []):
        yield (INFO, f"  {note}")
    if "snapshots" in read:
        yield (INFO, f"  Snapshots: {read['snapshots']}")
    if "minority" in read:
        why = ", the smaller group" if read.get("minority_by_size") else ""
        others = f"; the majority is {read['majority']!r}" if "majority" in read else ""
        yield INFO, f"  The minority is {read['minority']!r}{why}{others}"
    if read.get("features"):
        columns = ", ".join(f"{column} ({kind})" for column, kind in read["features"].items())
        yield (INFO, f"  Features: {columns}")
    if read.get("people_rows_merged"):
        yield (INFO, f"  {read['people_rows_merged']:,} rows of people repeat someone")
    if read.get("people_without_links"):
        yield (
            INFO,
            f"  {read['people_without_links']:,} people never have a link, so never appear",
        )
    if "gender_estimated_by" in read:
        unknown, everyone = read["people_listed_without_group"], read["people_listed"]
        yield (
            WARNING,
            f"  {name}: gender is estimated from names, and {unknown:,} of {everyone:,} people "
            f"({unknown / everyone:.0%}) stay unclassified",
        )
    left_out = [
        f"{count:,} rows with {why}" for why, count in read.get("rows_dropped_for", {}).items()
    ]
    if ungrouped := read.get("people_without_group", read.get("people_listed_without_group")):
        examples = ", ".join(map(repr, read.get(EXAMPLES, [])))
        left_out.append(
            f"{ungrouped:,} people in neither group{examples and f', such as {examples}'}"
        )
    if read.get("people_rows_without_id"):
        left_out.append(f"{read['people_rows_without_id']:,} rows of people without an id")
    if left_out:
        yield (WARNING, f"  Left out of {name}: {'; '.join(left_out)}")
    if odd := [f"{count:,} {what}" for what, count in read.get("entries_that", {}).items()]:
        yield (
            WARNING,
            f"  Of the entries in {name}, which are measured as served, {'; '.join(odd)}",
        )
    if ungrouped := read.get("users_without_group"):
        yield (
            WARNING,
            f"  {ungrouped:,} lists in {name} are of users in neither group. They are measured, "
            "but do not count among the people",
        )
    if tied := read.get("entries_tied"):
        yield (WARNING, f"  {tied:,} entries in {name} are tied, and were put in order by lot")
    if alike := read.get("ids_that_look_alike"):
        yield (WARNING, f"  {name} has ids that look alike, but count as two: {alike}")
    for event in read.get("events_like_empty_cells", []):
        yield (WARNING, f"  {name} has an event called {event!r}. Empty those cells if it is none")
    if read.get("parts_without_links"):
        yield (
            WARNING,
            f"  {name} has no links for {read['parts_without_links']:,} parts of the lists",
        )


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
