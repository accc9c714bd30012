"""The answer of an audit: each part against its own baseline, and any trend."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from metrics.effects import discoveries
from metrics.scale import negligible
from metrics.trend import Trend, trend
from simulation.loop.schema import has_many_groups
from simulation.study.results import Results
from simulation.views.groups.sentences import too_small, worst_off
from simulation.views.labels import counted, listed
from simulation.views.parts import MOST_PARTS, largest_gaps, part_names, timeline_of
from simulation.views.quantities import amount, difference, extremes
from simulation.views.verdict.audit_focus import in_focus
from simulation.views.verdict.levels import (
    chosen_measures,
    levels,
    segregation,
    short_lists,
    with_direction,
)
from simulation.views.verdict.verdict import Account, Line, Verdict
from simulation.views.verdict.why import gaps, why
from simulation.views.verdict.words import Words, capitalised, sentence

_MOST_NAMED = 3
_LEAST = negligible("mv", 0)
_NOTABLE = 0.03
_SIDES = {
    "Below": "less than its share",
    "Above": "more than its share",
    "In line": "about its share",
    "Unsettled": "a share that so few lists cannot settle",
}
_METHOD = (
    "A share is above or below only if the gap is at least half a point, and larger than the "
    "differences between lists would explain. An audit shows a gap, and not its cause."
)


def audit_verdict(results: Results) -> Verdict:
    metrics, by, words, can_be_judged = in_focus(results)
    table = results.schema.headline(metrics)
    times, has_minority = timeline_of(results, table), results.schema.main == "vd"
    table = table.assign(error=table.get("mv_error", 0.0), gap=table["mv"] - table["mr"])
    table = table.loc[times.places.sort_values(kind="stable").index].dropna(subset="mv")
    parts = table.assign(side=_sides(table, has_minority)).set_index(part_names(table, by))
    verdict = Verdict(
        f"Do these lists give {words.minority if has_minority else 'each group'} its share?"
    )
    small = list(too_small(results, words.k))
    if has_many_groups(table) or not has_minority:
        verdict.answer += filter(None, [" ".join([*worst_off(results, words.k), *small])])
    else:
        verdict.notes += small
    if not can_be_judged:
        return verdict
    if times.columns:
        series = part_names(table, [column for column in by if column not in times.columns])
        verdict.answer += _trends(table.set_index(part_names(table, times.columns)), series, words)
    if len(parts) > 1:
        verdict.answer += [_by_side(parts, words), *segregation(parts, words)]
        verdict.answer += chosen_measures(parts, words)
        verdict.accounts.append(_account(parts, words, is_in_order=bool(times.columns)))
    else:
        gave = [f"The lists gave {words.minority} {_SIDES[side]}." for side in parts["side"]]
        verdict.answer.append(" ".join([*gave, *levels(parts, words)]))
    verdict.answer += _at_the_top(metrics, by, words)
    if len(split := gaps(results, words.k)):
        verdict.answer.append(" ".join(why(split, words)))
    verdict.answer += [f"No trend is told. {times.doubt}."] * bool(times.doubt)
    verdict.notes += [*with_direction(parts), *short_lists(parts, words), _METHOD]
    return verdict


def _sides(parts: pd.DataFrame, has_minority: bool) -> np.ndarray:
    gap, error = parts["gap"], parts["error"]
    p = 2 * stdtr(parts["lists"] - 1, -gap.abs() / error.clip(lower=1e-12))
    p *= 1 if has_minority else parts["group_count"]  # as it was picked for being the lowest
    is_off = discoveries(np.asarray(p, float)) & (gap.abs() >= _LEAST)
    is_near = (gap.abs() < _NOTABLE) & (error < _NOTABLE)
    return np.select([is_off & (gap < 0), is_off, is_near], list(_SIDES)[:3], "Unsettled")


def _by_side(parts: pd.DataFrame, words: Words) -> str:
    clauses = []
    for side, what in _SIDES.items():
        if len(own := parts[parts["side"] == side]):
            many = (
                "every part" if len(own) == len(parts) else f"{len(own):,} of {len(parts):,} parts"
            )
            are_few = len(own) <= _MOST_NAMED and len(own) < len(parts)
            clauses.append(f"{what} in {listed(own.index) if are_few else many}")
    return f"Lists of {words.k} gave {words.minority} {'; '.join(clauses)}."


def _account(parts: pd.DataFrame, words: Words, is_in_order: bool) -> Account:
    heading = capitalised(f"{words.phrase('mv')}, against each part's own people")
    if len(parts) > MOST_PARTS:
        heading += f": the {MOST_PARTS} largest gaps of {counted(len(parts), 'part')}"
        parts = largest_gaps(parts)
    parts = parts if is_in_order else parts.sort_values("gap")
    return Account(heading, [Line(row["side"], _of_a_part(n, row)) for n, row in parts.iterrows()])


def _of_a_part(name: Any, row: pd.Series) -> str:
    told = f"{name}: {amount(row['mv'], 'mv')} of places, and {amount(row['mr'], 'mr')} of people"
    if row["side"] in ("In line", "Unsettled") and row["error"] >= _LEAST:
        told += f" (standard error {difference(row['error'], 'mv', signed=False)})"
    if "vd_random" not in row:
        return f"{told}."
    disparity, chance = amount(row["vd"], "vd"), amount(row["vd_random"], "vd")
    return f"{told}. Visibility disparity is {disparity}, and {chance} in its random lists."


def _trends(table: pd.DataFrame, series: pd.Series, words: Words) -> Iterator[str]:
    """`table` is in time order, and under the names of its times."""
    runs = {name: own for name, own in table.groupby(series.to_numpy(), sort=False) if len(own) > 1}
    shares, leads = (_fitted(runs, column) for column in ("mv", "gap"))
    shown = shares.index
    if (count := len(shares)) > _MOST_NAMED:
        sizes = (
            leads["rise"]
            .abs()
            .where(leads["stands"])
            .fillna(shares["rise"].abs().where(shares["stands"]))
        )
        shown, rises = sizes.dropna().nlargest(_MOST_NAMED).index, shares["rise"][shares["stands"]]
        ways = (
            f"fell in {(rises < 0).sum():,} of {count:,} series, and rose in {(rises > 0).sum():,}"
        )
        yield f"Over time, {words.phrase('mv')} {ways}."
    for name in shown:
        yield " ".join(_of_a_series(name, runs[name], shares.loc[name], leads.loc[name], words))


def _fitted(runs: dict[Any, pd.DataFrame], column: str) -> pd.DataFrame:
    # The share of a single list could be anything.
    fits = [
        trend(own[column].to_numpy(), own["error"].fillna(1).to_numpy()) for own in runs.values()
    ]
    trends = pd.DataFrame(fits, list(runs), Trend._fields).astype({"rise": float, "p": float})
    return trends.assign(
        stands=discoveries(trends["p"].to_numpy()) & (trends["rise"].abs() >= _LEAST)
    )


def _of_a_series(
    name: str, own: pd.DataFrame, share: pd.Series, gap: pd.Series, words: Words
) -> Iterator[str]:
    ends, where = own.iloc[[0, -1]], f"in {name}, " * bool(name)
    if has_moved := np.ptp(ends["mr"]) >= _LEAST:
        way = (
            "kept pace"
            if not gap["stands"]
            else "gained ground"
            if gap["rise"] > 0
            else "lost ground"
        )
        yield sentence(f"{where}against its share of people, {words.minority} {way}")
    start, end = (f"{amount(value, 'mv')} ({time})" for time, value in ends["mv"].items())
    people = " and then ".join(dict.fromkeys(amount(value, "mr") for value in ends["mr"]))
    verb = "went" if not share["stands"] else "rose" if share["rise"] > 0 else "fell"
    subject = where * (not has_moved) + words.phrase("mv")
    yield sentence(f"{subject} {verb} from {start} to {end}, against {people} of people")
    if not (share["stands"] and share["is_steady"]):
        yield "It did not do so steadily." if share["stands"] else "That is no established trend."
    if np.ptp(own["mv"]) - np.ptp(ends["mv"]) >= _NOTABLE:
        yield f"On the way it was {extremes(own['mv'], 'mv')}."


def _at_the_top(metrics: pd.DataFrame, by: list[str], words: Words) -> Iterator[str]:
    """A fair share of a long list can hide who is at its top."""
    top, whole = (metrics[metrics["k"] == k] for k in (metrics["k"].min(), words.k))
    top, whole = (each.set_index(part_names(each, by)) for each in (top, whole))
    if (apart := (top["mv"] - whole["mv"]).abs()).max() >= _NOTABLE:
        at = apart.argmax()
        short, long = (
            f"{amount(t['mv'].iloc[at], 'mv')} of the first {t['k'].iloc[0]}" for t in (top, whole)
        )
        where = f", most of all in {top.index[at]}" * (len(top) > 1)
        yield f"The top of the lists differs{where}: {words.minority} had {short}, and {long}."
