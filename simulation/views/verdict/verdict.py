"""A verdict, and how a terminal and a notebook show it."""

import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

from simulation.views.quantities import MINUS
from simulation.views.templates import template

_PLAIN = str.maketrans({MINUS: "-", "\N{EN DASH}": "-"})
"""Any console has these."""


class Line(NamedTuple):
    label: str
    """Such as Improved, Harmed or Cost."""
    sentence: str


class Account(NamedTuple):
    """What one policy did, or what happened in one arm."""

    heading: str
    lines: list[Line]


@dataclass(repr=False)
class Verdict:
    question: str
    answer: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the answer does not cover, and how it was reached."""

    def text(self, width: int = 100) -> str:
        def wrapped(sentence: str, first: str = "") -> str:
            indents = {"initial_indent": first, "subsequent_indent": " " * len(first)}
            return textwrap.fill(sentence, width, break_on_hyphens=False, **indents)  # type: ignore[arg-type]

        blocks = [wrapped(self.question), "\n".join(map(wrapped, self.answer))]
        for heading, lines in self.accounts:
            told = (wrapped(sentence, f"  {label:<10}") for label, sentence in lines)
            blocks.append("\n".join([wrapped(heading), *told]))
        blocks.append("\n".join(wrapped(note, "* ") for note in self.notes))
        return "\n\n".join(filter(None, blocks)).translate(_PLAIN)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return template("verdict/verdict.html").render(verdict=self, alone=True)
