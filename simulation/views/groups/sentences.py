"""Which group is worst off, and which are too small to judge."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simulation.study.results import Results
from simulation.views.groups.standings import FEWEST_TO_JUDGE, cases_of, lowest, standings
from simulation.views.labels import listed, quoted
from simulation.views.quantities import amount

_MOST_GROUPS = _MOST_CASES = 3


def worst_off(results: Results, k: int) -> Iterator[str]:
    if (rows := standings(results, k)) is None:
        return
    if results.schema.kind == "ratings":
        yield from _by_popularity_lift(results, k, set(rows["group"][~rows["is_small"]]))
        return
    if (worst := lowest(rows)).empty:
        return
    has_steps = "step" in results.metrics and results.metrics["step"].any()
    lists, judged = f"lists of {k}{' over the run' * bool(has_steps)}", rows[~rows["is_small"]]
    if (below := lowest(judged[judged["is_below"]])).empty:
        row = next(worst.nsmallest(1, "ratio").itertuples())
        told = f"Lowest in {lists} is {quoted(row.group)}{row.where}, with {_shares(row)}."
        if pd.isna(row.error):
            yield f"{told} Without an interval, that may be chance."
        else:
            whom = "group that can be judged" if len(judged) < len(rows) else "group"
            yield f"No {whom} is established to be below its share. {told}"
        return
    by_group = list(below.sort_values("ratio").groupby("group", sort=False))
    for place, (group, own) in enumerate(by_group[:_MOST_GROUPS]):
        row = next(own.itertuples())
        opening = "It is" if place else f"Worst off in {lists} is"
        yield f"{opening} {quoted(group)}{row.where}, with {_shares(row)}."
        yield from [f"It is worst off{_cases(own[1:])} too."] * (len(own) > 1)
    if len(rest := worst[~worst["case"].isin(below["case"])]):
        yield f"No group is established to be below its share{_cases(rest)}."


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
    rows = results.overall.query("k == @k and measure == 'delta_gap'").dropna(subset="value")
    if not rows["user_group"].isin(judged).any():
        return
    rows = rows.assign(**cases_of(rows, results))
    row: pd.Series = rows.loc[rows["value"][rows["user_group"].isin(judged)].abs().idxmax()]
    everyone = rows["value"][(rows["case"] == row["case"]) & (rows["user_group"] == "all")]
    yield (
        f"Worst off are the users of the group {quoted(row['user_group'])}"
        f"{row['where']}: the popularity lift of their lists of {k} was "
        f"{amount(row['value'], 'delta_gap')}, against {amount(everyone.mean(), 'delta_gap')} for "
        "all users."
    )
