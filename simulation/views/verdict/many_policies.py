"""The answer where a sweep has too many policies to tell of each."""

from collections.abc import Iterator

import pandas as pd

from simulation.views.labels import counted, names_of
from simulation.views.quantities import extremes, interval, percent
from simulation.views.verdict import costs
from simulation.views.verdict.comparison import Comparison
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.moves import HARMED, IMPROVED, UNSETTLED, for_all_users
from simulation.views.verdict.spread import ranges
from simulation.views.verdict.verdict import Account


def standing_out(comparison: Comparison, recommender: str) -> tuple[str, str | None]:
    """What one recommender's policies come to; and the best of them, or failing that the worst."""
    evidence, told = comparison.evidence, []
    rows, lost = (
        table[(table["recommender"] == recommender) & table["policy"].isin(comparison.policies)]
        for table in (comparison.fairness, comparison.costs)
    )
    words, baseline = evidence.words, evidence.words.baseline
    opening = f"Of {counted(len(comparison.policies), 'setting')}{words.under([recommender])}"
    best, worst = (
        _largest(rows[rows["standing"] == each], evidence) for each in (IMPROVED, HARMED)
    )
    with words.among([recommender]):
        for policy in best["policy"]:
            told.append(f"{opening}, {policy} did most for fairness: {words.moved(best)}.")
            cost = costs.cost_clause(lost[lost["policy"] == policy], evidence)
            told += [f"It {cost}."] * bool(cost)
        harmful = rows["policy"][rows["standing"] == HARMED].nunique()
        less_fair = f"{harmful:,} {'was' if harmful == 1 else 'were'} less fair than {baseline}"
        if told and harmful:
            told.append(f"On some count, {less_fair}.")
        elif len(worst):
            most = f"most of all {worst['policy'].iloc[0]}: {words.moved(worst)}"
            told.append(f"{opening}, none is established as fairer, and {less_fair}, {most}.")
        elif not told:
            told.append(f"{opening}, none is established to differ in fairness from {baseline}.")
            told += _still_open(rows, evidence)
    policy = next(iter([*best["policy"], *worst["policy"]]), None)
    return " ".join([*told, *_dearest(lost, evidence)]), policy


def level_of_the_baseline(evidence: Evidence) -> tuple[list[str], list[Account]]:
    """Differences alone would hide a recommender that is unfair in every arm."""
    rows, baseline, lead = evidence.overall, evidence.results.baseline, evidence.lead
    rows = rows[(rows["arm"] == baseline) & (rows["measure"] == lead)].dropna(subset="value")
    if len(rows) < 2 or evidence.has_rerank:
        return [], []
    names = names_of(rows, [*evidence.results.swept, "recommender"])
    level = extremes(rows["value"].set_axis(names), lead)
    lines = ranges(rows.assign(setting=names_of(rows, evidence.results.swept or ["arm"])), evidence)
    told = f"In {baseline} itself, {evidence.words.phrase(lead)} was {level}."
    return [told], [Account(f"In {baseline} itself", lines)]


def _still_open(rows: pd.DataFrame, evidence: Evidence) -> Iterator[str]:
    rows = rows[(rows["measure"] == evidence.lead) & (rows["standing"] == UNSETTLED)]
    if len(rows := rows.dropna(subset="gap_low")):
        change = interval(rows["gap_low"].min(), rows["gap_high"].max(), evidence.lead)
        yield f"In {evidence.words.phrase(evidence.lead)}, changes of {change} cannot be ruled out."


def _largest(rows: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """The one largest move of the first measure that has any."""
    rows = evidence.of_the_first_measure(for_all_users(rows))
    return rows.loc[rows["gain"].abs().round(9).nlargest(1).index]


def _dearest(lost: pd.DataFrame, evidence: Evidence) -> Iterator[str]:
    if len(dear := lost[(lost["standing"] == HARMED) & lost["loss"].notna()]):
        worst = dear.loc[dear["loss"].idxmax()]
        most = f"{percent(worst['loss'])} of {evidence.words.phrase(worst['measure'])}"
        largest = f"the largest is {most}, with {worst['policy']}"
        yield f"A cost is established in {dear['policy'].nunique():,}; {largest}."
    elif lost["most"].max() > 0:
        worst = lost.loc[lost["most"].idxmax()]
        most = f"{percent(worst['most'])} of {evidence.words.phrase(worst['measure'])}"
        yield f"No cost is established in any, but a loss of up to {most} cannot be ruled out."
