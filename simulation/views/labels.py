"""Names and values, as the text of figures and sentences."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from metrics.measure import Measure
from models.groups import UNNAMED
from simulation.loop.schema import PEOPLE, Schema


def over_replicates(count: int) -> str:
    return f"mean of {count} replicates" if count > 1 else "one replicate"


def names_of(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    """A short name for each row, from those of some columns that tell rows apart."""
    telling = [
        key
        for key in keys
        if table[key].nunique(dropna=False) > 1
        or (key == "arm" and (table[key] != "default").any())
    ] or keys[-1:]
    distinct = table.groupby(telling, dropna=False, sort=False).ngroup()
    names = [
        ", ".join(
            str(value) if key in ("arm", "recommender") else point_name(key, value, keys)
            for key, value in zip(telling, row, strict=True)
            if pd.notna(value)
        )
        for row in table[telling][~distinct.duplicated()].to_numpy(object)
    ]
    return pd.Series(np.array(names, object)[distinct], table.index)


def point_name(key: str, value: Any, keys: list[str]) -> str:
    """Such as `target 0.3`: with only the key's last part, if no other key shares that."""
    last = key.rpartition(".")[2]
    is_clear = sum(other.rpartition(".")[2] == last for other in keys) == 1
    return f"{last if is_clear else key} {spelled(value)}"


def spelled(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def literal(text: object, most: int = 40) -> str:
    """A user's text as a label: Matplotlib would read `$...$` as maths and hide `_...`."""
    shown = " ".join(str(text).split())
    shown = shown if len(shown) <= most else shown[: most - 1] + "…"
    return " " * shown.startswith("_") + shown.replace("$", r"\$")


def wrapped(text: object, width: int = 22) -> str:
    """On several lines, since cutting could leave two labels the same."""
    return "\n".join(textwrap.wrap(literal(text, 8 * width), width))


def label_of(measure: Measure) -> str:
    """For a figure. It may be a user's own text."""
    return literal(measure.label, 60)


def in_a_sentence(measure: str, schema: Schema = PEOPLE) -> str:
    label = schema[measure].label
    keeps_its_capital = label.startswith("Gini") or label[1:2].isupper()
    return label if keeps_its_capital else label[0].lower() + label[1:]


def listed(parts: Iterable[object], most: int = 12, separator: str = ", ") -> str:
    names = list(map(str, parts))
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [separator.join(names[:-1]), *names[-1:]]))


def quoted(group: object) -> str:
    """A group's label in a sentence."""
    return f"the {group}" if group in UNNAMED else f'"{group}"'


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"
