"""AMiner's citation data, from a local copy: the text versions, or version 10's JSON lines."""

import json
import re
from collections.abc import Iterable, Iterator
from html import unescape
from pathlib import Path
from typing import Any

from simulation.data.datasets.dataset import Dataset, Tables
from simulation.errors import InputError

_FIELDS = {"#*": "title", "#@": "authors", "#year": "year", "#t": "year", "#index": "id"}
_BETWEEN_NAMES = re.compile(r"[,;](?!\s*(?:[JS]r\.?|II|III|IV)\s*(?:[,;]|$))")

Paper = dict[str, Any]


def _aminer(files: dict[str, Path]) -> Tables:
    """Authors have no ids, so all who bear one name are one person."""
    import pandas as pd

    papers = pd.DataFrame(
        (
            (paper.get("id"), paper.get("title") or "", str(paper.get("year") or ""), names)
            for path in files.values()
            for paper in _papers(path)
            if (names := _names(paper.get("authors") or ()))
        ),
        columns=["event", "title", "time", "id"],
    )
    if papers.empty:
        raise InputError("holds no paper with authors, in either of AMiner's formats", "folder")
    papers = papers[papers["event"].isna() | ~papers.duplicated(["event", "title"])]
    papers["time"] = papers["time"].where(papers["time"].str.fullmatch("[12][0-9]{3}"), "")
    seats = papers.assign(event=range(len(papers))).explode("id", ignore_index=True)
    names = seats["id"].unique()
    return {"people": pd.DataFrame({"id": names, "name": names}), "memberships": seats}


def _papers(path: Path) -> Iterator[Paper]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        paper: Paper = {}
        for number, line in enumerate(map(str.strip, lines), 1):
            if line.startswith("{") and not paper:
                yield _from_json(line, f"{path}, line {number:,},")
            elif paper and (not line or (line.startswith("#*") and "title" in paper)):
                yield paper
                paper = {}
            if prefix := next(filter(line.startswith, _FIELDS), None):
                paper[_FIELDS[prefix]] = line.removeprefix(prefix).strip()
        yield paper


def _from_json(line: str, place: str) -> Paper:
    try:
        return json.loads(line)
    except ValueError as error:
        raise InputError(f"{place} is not a paper in JSON: {error}", "folder") from None


def _names(authors: str | Iterable[Any]) -> list[str]:
    given = _BETWEEN_NAMES.split(unescape(authors)) if isinstance(authors, str) else list(authors)
    if not all(isinstance(name, str) for name in given):
        raise InputError("has authors that are not plain names; use version 10 or before", "folder")
    return [" ".join(name.split()) for name in given if name.strip()]


AMINER = Dataset(
    name="aminer",
    description="Co-authors, from your copy of www.aminer.org/citation; gender from names",
    url="",
    parse=_aminer,
    local_pattern=r"\.(txt|json)$",
    defaults={
        **{"minority": "female", "gender_from": "name", "feature_columns": {"title": "text"}},
        **{"every": "year", "since": "1980", "until": "1997", "horizon": 5},
        **{"first": "1984", "last": "1992"},
    },
)
