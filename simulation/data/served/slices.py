"""Keeping weeks or models apart."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from models import Ints
from simulation.data.served.timeline import timeline
from simulation.data.tables.table import Table

Key = dict[str, str]
"""A value for each column that is kept apart."""


class Slices:
    """A table's rows by its values in those of `by` that it has. Without any, it is one slice."""

    def __init__(self, table: Table, by: Sequence[str]) -> None:
        self.table, self.by = table, [column for column in by if column in table]
        self._rows: dict[tuple[str, ...], Ints] = {(): np.arange(len(table))}
        if self.by:
            values = pd.DataFrame({column: table.labels(column) for column in self.by})
            groups = values.groupby(self.by, sort=False).indices
            self._rows = {k if isinstance(k, tuple) else (k,): rows for k, rows in groups.items()}

    def all(self) -> list[Key]:
        """Times in their order, and the rest in natural order: shop 2 before shop 10."""
        keys = [dict(zip(self.by, values, strict=True)) for values in self._rows]
        times = timeline(pd.DataFrame(keys), self.table.layout.time_format)

        def order(key: Key, place: int) -> list[Any]:
            return [place if name in times.columns else natural_order(key[name]) for name in key]

        return [
            key
            for key, _ in sorted(
                zip(keys, times.places, strict=True), key=lambda each: order(*each)
            )
        ]

    def own(self, key: Key) -> tuple[str, ...]:
        """The part of a key that this table goes by."""
        values = tuple(key[column] for column in self.by)
        if values in self._rows:
            return values
        return self._as_numbers.get(_as_numbers(values), values)

    def rows(self, key: Key) -> Ints:
        return self._rows.get(self.own(key), np.empty(0, np.int64))

    @cached_property
    def _as_numbers(self) -> dict[tuple[str, ...], tuple[str, ...]]:
        return {_as_numbers(values): values for values in self._rows}


def _as_numbers(values: tuple[str, ...]) -> tuple[str, ...]:
    """One table's week 2 may be another's 2.0."""
    return tuple(re.sub(r"^(-?[0-9]+)\.0$", r"\1", value) for value in values)


def spelled(key: Key) -> str:
    return ", ".join(f"{column} {value!r}" for column, value in key.items())


def natural_order(value: str) -> tuple[float, list[str | int], str]:
    if re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value), [], value
    parts = re.split(r"([0-9]{1,18})", value.casefold())
    return np.inf, [int(part) if i % 2 else part for i, part in enumerate(parts)], value
