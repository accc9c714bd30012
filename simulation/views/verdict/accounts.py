"""The lines of an account: what improved, what was harmed, and what is still open."""

from collections.abc import Iterator

import pandas as pd

from simulation.views.quantities import amount, difference, interval
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.moves import IMPROVED, STEADY, UNSETTLED, established, for_all_users
from simulation.views.verdict.verdict import Line
from simulation.views.verdict.words import fair_moved, sentence

_ALIKE = [("offered_minority", "mv"), ("vd", "rvd"), ("rvd", "vd")]
"""The second is left out where the first has been told, and says the same."""


def fairness_lines(rows: pd.DataFrame, evidence: Evidence) -> list[Line]:
    """Of the `moves` of one policy, or of one arm over time."""
    lines: list[Line] = []
    names = evidence.in_order(rows)
    for place, name in enumerate(names):
        own = rows[rows["measure"] == name]
        everyones = for_all_users(own)
        if not evidence.is_outcome(name):
            lines += _given(established(everyones), evidence)
            continue
        twins = [other for other in names[:place] if (other, name) in _ALIKE]
        lines += _established(_unlike(everyones, rows[rows["measure"].isin(twins)]), evidence)
        if evidence.schema.parts:
            of_some = _unlike(own.drop(everyones.index), everyones)
            lines += _established(of_some[of_some["standing"] != IMPROVED], evidence)
        lines += _open(everyones, evidence, is_first=place == 0)
    return lines


def _unlike(rows: pd.DataFrame, told: pd.DataFrame) -> pd.DataFrame:
    def gists(table: pd.DataFrame) -> Iterator[tuple[str, ...]]:
        return zip(table["recommender"], table["standing"], table["relation"], strict=True)

    known = set(gists(told))
    return rows.loc[[gist not in known for gist in gists(rows)]] if known else rows


def _given(rows: pd.DataFrame, evidence: Evidence) -> Iterator[Line]:
    """What differs in the network is told, but not judged."""
    if len(rows) and rows["measure"].iloc[0] != "degree_gini":
        yield Line("Network", sentence(evidence.words.moved(rows.assign(relation=""))))


def _established(rows: pd.DataFrame, evidence: Evidence) -> Iterator[Line]:
    keys = ["standing", "relation", *(part for part in evidence.schema.parts if part in rows)]
    for (standing, *_), alike in established(rows).groupby(keys, sort=False):
        yield Line(str(standing), sentence(evidence.words.moved(alike)))


def _open(rows: pd.DataFrame, evidence: Evidence, is_first: bool) -> Iterator[Line]:
    """What a reader will ask about, and any likely harm, even where it is not established."""
    if rows.empty:
        return
    measure, words = rows["measure"].iloc[0], evidence.words
    network = [name for name in evidence.judged if evidence.schema[name].of == "network"][:1]
    is_asked = is_first or measure in (*network, *evidence.schema.extra)
    unsettled, steady = (rows[rows["standing"] == each] for each in (UNSETTLED, STEADY))
    if not is_asked:
        is_likely = (unsettled["gap_low"] * unsettled["gap_high"] > 0) & (unsettled["gain"] < 0)
        unsettled = unsettled[unsettled["is_large"] & (is_likely | unsettled["low"].isna())]
    if len(unsettled):
        told = words.moved(unsettled, is_established=False) + _at_worst(unsettled, evidence)
        yield Line(UNSETTLED, sentence(told))
    if is_asked and len(steady):
        levels = words.each(
            steady, lambda row: f"at {amount(row.after, measure)}", steady["after"], "lower"
        )
        told = f"{words.phrase(measure)} stayed {levels}{words.fair(steady)}"
        yield Line(STEADY, sentence(words.moved(steady, False) if fair_moved(steady) else told))


def _at_worst(rows: pd.DataFrame, evidence: Evidence) -> str:
    """The loss that cannot be ruled out."""
    measure = evidence.measure(rows["measure"].iloc[0])
    low, high = rows["gap_low"].min(), rows["gap_high"].max()
    if pd.isna(low):
        has_more = evidence.results.manifest["seeds"]["replicates"] > 1
        return "; only one replicate has it, so that may be chance" * has_more
    way, size = ("fall", -low) if measure.better == "higher" else ("rise", high)
    if measure.better and size > 0:
        return f"; a {way} of up to {difference(size, measure.name, False)} cannot be ruled out"
    what = "a change in the gap" if fair_moved(rows) else "a change"
    return f"; {what} of {interval(low, high, measure.name)} cannot be ruled out"
