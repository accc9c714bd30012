"""What any report is made of, and the page that holds it."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simulation.loop.schema import PEOPLE, Schema
from simulation.scenario.yaml_text import to_yaml
from simulation.views.report.setup import without_folders
from simulation.views.report.tables import Table
from simulation.views.templates import template
from simulation.views.verdict.verdict import Account, Verdict

_LEAST_PIXELS = 10.2
"""Of any text in a figure."""
_OPTIONAL = ("lead", "failures", "terms", "recommenders", "judged")


class Picture(NamedTuple):
    name: str
    svg: str
    """In base 64."""
    least_width: int
    """In pixels, for its text to be legible."""


@dataclass
class Section:
    heading: str
    sentences: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    measures: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    is_folded: bool = False


def picture(name: str, svg: bytes) -> Picture:
    width = max(map(float, re.findall(rb'viewBox="0 0 ([0-9.]+)', svg)), default=0)
    smallest = min(map(float, re.findall(rb"font[^;\"]*?([0-9.]+)px", svg)), default=10)
    return Picture(name, b64encode(svg).decode(), round(width * _LEAST_PIXELS / smallest))


def page(
    manifest: Mapping[str, Any],
    verdict: Verdict,
    facts: Iterable[tuple[str, list[str]]],
    sections: Sequence[Section],
    settings: Mapping[str, Any],
    schema: Schema = PEOPLE,
    **optional: Any,
) -> str:
    """`optional` are the `lead` pictures, `failures`, and what the glossary holds."""
    return template("report/page.html").render(
        manifest=manifest,
        verdict=verdict,
        facts=facts,
        sections=sections,
        settings=to_yaml(without_folders(settings)),
        schema=schema,
        **{name: [] for name in _OPTIONAL} | optional,
    )
