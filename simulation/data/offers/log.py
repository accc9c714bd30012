"""Reading offers, with the groups of their two people."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from models import Bools, Groups, Ints
from simulation import limits
from simulation.data.offers.friends import mutual_friends_of
from simulation.data.offers.settings import OF_OFFERS, LogSettings
from simulation.data.rows import ids_met, refuse_if_unusable, usable_rows
from simulation.data.served.networks import people_table
from simulation.data.tables.cells import BadCell, as_signs, is_number
from simulation.data.tables.header import Columns
from simulation.data.tables.people import Grouping, group_sizes_report, people_columns
from simulation.data.tables.reader import read_table
from simulation.data.tables.table import Table


@dataclass(frozen=True)
class OfferLog:
    """The arrays have an entry for each offer."""

    groups: Groups
    users: Ints
    items: Ints
    ranks: Ints
    """From 1."""
    accepted: Bools
    mutual_friends: Ints | None
    inputs: dict[str, Any]
    """Each table's load report."""


def read_log(settings: LogSettings) -> OfferLog:
    people = people_table(settings.people, people_columns(settings), settings)
    grouping = Grouping(people, settings)
    table = read_table(settings.offers, "offers", Columns(OF_OFFERS, ("time",)), settings)
    roster = grouping.roster(met=ids_met(table, ["user", "item"], {}))
    to_oneself = (table.ids("user") == table.ids("item")).to_numpy()
    usable = usable_rows(table, ["user", "item"], roster.ids, {"its own user as item": to_oneself})
    refuse_if_unusable(table, usable.load_report, roster.ids)
    table, offered = table.subset(usable.rows), np.column_stack(usable.people)
    ranks, accepted = _ranks(table), _accepted(table)
    inputs = {
        "people": roster.load_report | group_sizes_report(roster.groups) | _named(grouping),
        "offers": usable.load_report | {"offers": len(table)},
    }
    friends = None
    if settings.edges:
        friends, inputs["edges"] = mutual_friends_of(table, offered, accepted, roster, settings)
    for name, source in settings.sources().items():
        inputs[name]["sha256"] = source.digest
    return OfferLog(roster.groups, offered[:, 0], offered[:, 1], ranks, accepted, friends, inputs)


def _named(grouping: Grouping) -> dict[str, Any]:
    """No rate depends on which group is the minority."""
    return {k: v for k, v in grouping.load_report().items() if not k.endswith(("ority", "size"))}


def _ranks(table: Table) -> Ints:
    ranks: pd.Series = table.numbers("rank")
    with table.reading("rank"):
        if (odd := ~(ranks.between(0, limits.LIST_LENGTH) & (ranks % 1 == 0))).any():
            problem = f"which is no place in a list: a whole number up to {limits.LIST_LENGTH:,}"
            raise BadCell(odd, problem)
    if (top := ranks.min()) > 1:
        raise table.error(f"has no rank below {top:g}. The top of a list should be 0 or 1")
    zeros, ones = ((ranks == rank).sum() for rank in (0, 1))
    if zeros and zeros < 0.8 * ones - 3 * ones**0.5:
        raise table.error(
            f"has rank 0 in {zeros:,} rows and rank 1 in {ones:,}, so its lists do not all start "
            "at 0, nor all at 1. Count them in one way"
        )
    return (ranks + 1 - top).to_numpy(np.int64)


def _accepted(table: Table) -> Bools:
    text, advice = table.text("accepted"), "Write 1 and 0, true and false, or yes and no"
    with table.reading("accepted"):
        try:
            signs = as_signs(text)
        except BadCell as bad:
            bad.problem = f"which says neither yes nor no. {advice}"
            raise
        if (odd := is_number(text) & ~text.str.fullmatch("[01]([.,]0*)?")).any():
            raise BadCell(odd, f"which says neither yes nor no. {advice}")
        if signs.isna().any():
            problem = f"which may mean declined or unknown. {advice}, or leave such rows out"
            raise BadCell(signs.isna(), problem)
    return (signs > 0).to_numpy(bool)
