"""Which group is worst off, and which are too small to judge."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simulation.study.results import Results
from simulation.views.groups.standings import FEWEST_TO_JUDGE, cases_of, lowest, standings
from simulation.views.labels import listed, quoted
from simulation.views.quantities import amount

_MOST_GROUPS = _MOST_CASES = 3
_NOTABLY_LOW = 0.9
"""Of its share. A group with less is told of, even if that is not established."""
_NOTABLE_LIFT = 5
"""Points."""


def worst_off(results: Results, k: int) -> Iterator[str]:
    if (rows := standings(results, k)) is None:
        return
    if results.schema.kind == "ratings":
        yield from _by_popularity_lift(results, k, set(rows["group"][~rows["is_small"]]))
        return
    if (worst := lowest(rows).sort_values("ratio", kind="stable")).empty:
        return
    has_steps = "step" in results.metrics and results.metrics["step"].any()
    lists, judged = f"lists of {k}{' over the run' * bool(has_steps)}", rows[~rows["is_small"]]
    below = judged[judged["is_below"]]
    is_notable = worst["case"].isin(below["case"]) | (worst["ratio"] < _NOTABLY_LOW)
    whom = "group that can be judged" if len(judged) < len(rows) else "group"
    if not is_notable.any():
        row = next(worst.itertuples())
        yield from [f"No {whom} is established to be below its share."] * pd.notna(row.error)
        yield f"Lowest in {lists} is {quoted(row.group)}{row.where}, with {_shares(row)}."
        yield from ["Without an interval, that may be chance."] * pd.isna(row.error)
        return
    by_group = list(worst[is_notable].groupby("group", sort=False))[:_MOST_GROUPS]
    for place, (group, own) in enumerate(by_group):
        row = next(own.itertuples())
        opening = ("Worst off" if row.is_below else "Lowest") + f" in {lists}" * (not place)
        told = f"{row.where} is {quoted(group)}" if place else f" is {quoted(group)}{row.where}"
        yield f"{opening}{told}, with {_shares(row)}."
        yield from [_unsettled(results)] * (not row.is_below)
        yield from [f"It is lowest{_cases(own[1:])} too."] * (len(own) > 1)
    others = below[~below["group"].isin([group for group, _ in by_group])].sort_values("ratio")
    if len(others := others.drop_duplicates("group")):
        named = (f"{quoted(r.group)} ({r.ratio:.2f}{r.where})" for r in others.itertuples())
        yield f"Established to be below its share: {listed(named, 4)}."
    if len(rest := worst[~is_notable].dropna(subset="error")):
        yield f"No {whom} is established to be below its share{_cases(rest)}."


def _unsettled(results: Results) -> str:
    more = "lists" if results.schema.kind == "audit" else "replicates"
    return (
        f"Allowing for the number of groups and cases, that is unsettled; more {more} would tell."
    )


def too_small(results: Results, k: int) -> Iterator[str]:
    if (rows := standings(results, k)) is None or not rows["is_small"].any():
        return
    small = rows[rows["is_small"]]
    sizes = small.groupby("group", sort=False)["people"].min()
    who = "users" if results.schema.kind == "ratings" else "people"
    named = listed((f"{quoted(group)} ({size:.0f})" for group, size in sizes.items()), 6)
    at_times = rows["group"][~rows["is_small"]].isin(sizes.index).any()
    verb = ("is" if len(sizes) == 1 else "are") + " in some cases" * bool(at_times)
    yield f"With fewer than {FEWEST_TO_JUDGE} {who}, {named} {verb} too small to judge."
    least, judged = small["ratio"].min(), rows["ratio"][~rows["is_small"]].min()
    if len(set(rows["group"])) > 2 and least < 1 and not least >= judged:
        row = next(small.nsmallest(1, "ratio").itertuples())
        yield (
            f"Still, {quoted(row.group)} had only {row.ratio:.2f} of its share"
            f"{row.where}, and counts in the impact ratio."
        )


def _cases(rows: pd.DataFrame) -> str:
    if len(rows) > _MOST_CASES:
        return f" in {len(rows):,} other cases"
    return f" {listed(rows['where'].str.strip())}"


def _shares(row: Any) -> str:
    interval = f", from {row.low:.2f} to {row.high:.2f}" * bool(row.high - row.low >= 0.01)
    return (
        f"{amount(row.visibility, 'mv')} of places for {amount(row.share, 'mr')} of people "
        f"({row.ratio:.2f} of its share{interval})"
    )


def _by_popularity_lift(results: Results, k: int, judged: set[str]) -> Iterator[str]:
    """In each case, the group whose lift is furthest from 0, if it is well beyond everyone's."""
    rows = results.overall.query("k == @k and measure == 'delta_gap'").dropna(subset="value")
    if not rows["user_group"].isin(judged).any():
        return
    rows = rows.assign(**cases_of(rows, results))
    of_all = rows[rows["user_group"] == "all"].groupby("case")["value"].mean()
    rows = rows[rows["user_group"].isin(judged)].assign(everyone=rows["case"].map(of_all))
    rows = rows.assign(excess=rows["value"].abs() - rows["everyone"].abs())
    worst = rows.sort_values("excess", ascending=False, kind="stable").drop_duplicates("case")
    if (worst := worst[worst["excess"] >= _NOTABLE_LIFT]).empty:
        yield f"No group's popularity lift is {_NOTABLE_LIFT} points worse than everyone's."
        return
    for row in worst.head(_MOST_CASES).itertuples():
        own, everyone = (amount(each, "delta_gap") for each in (row.value, row.everyone))
        yield (
            f"Worst off{row.where} are the users of {quoted(row.user_group)}: the popularity lift "
            f"of their lists of {k} was {own}, against {everyone} for all users."
        )
    yield "That is not tested against chance, since all replicates have the same users."
