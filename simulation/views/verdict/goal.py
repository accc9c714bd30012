"""The answer to a scenario's goal."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from metrics.choice import eligible
from simulation.study.choice import rankings
from simulation.views.labels import listed
from simulation.views.quantities import amount, interval, span
from simulation.views.verdict.costs import cost_name
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.indifference import Indifference
from simulation.views.verdict.words import capitalised


class Choice(NamedTuple):
    policy: str | None
    """None if nothing meets the goal."""
    reasons: str


def aim(evidence: Evidence) -> str:
    goal, words = evidence.goal, evidence.words
    assert goal and goal.cost
    bounds = {"at least": goal.at_least, "at most": goal.at_most}
    told = [f"{side} {amount(at, goal.measure)}" for side, at in bounds.items() if at is not None]
    rows = evidence.overall[evidence.overall["measure"] == goal.cost]
    cost = cost_name(rows, evidence) if len(rows) else words.phrase(goal.cost)
    return (
        f"The goal is to have {words.phrase(goal.measure)} {' and '.join(told)}, "
        f"at the least cost in {cost}."
    )


def choices(evidence: Evidence) -> dict[str, Choice]:
    """By recommender."""
    results, found = evidence.results, {}
    assert evidence.goal and results.choice is not None
    for name, ranking in rankings(results, evidence.goal):
        ranking = ranking.assign(policy=evidence.policy_names(ranking))
        meeting = eligible(ranking)
        row = results.choice.set_index("recommender").loc[name]
        reasons = (
            _chosen(ranking, meeting, row, evidence)
            if len(meeting)
            else _none(ranking, row, evidence)
        )
        under = evidence.words.under([name]).strip()
        told = f"{under}, " * bool(under) + " ".join([*reasons, *_unpriced(ranking, row, evidence)])
        found[name] = Choice(next(iter(meeting["policy"]), None), capitalised(told))
    return found


def _chosen(
    ranking: pd.DataFrame, meeting: pd.DataFrame, choice: pd.Series, evidence: Evidence
) -> Iterator[str]:
    best, measure, count = meeting.iloc[0], choice["measure"], len(meeting)
    which = f"the cheapest of {count:,} that meet it" if count > 1 else "the only one that meets it"
    which += " and has a cost" * bool(count == 1 and ranking["meets"].sum() > 1)
    is_blind = choice["cost"] == "accepted" and choice.name in Indifference(evidence).everywhere()
    is_blind &= all(each.feedback == evidence.settings[0].feedback for each in evidence.settings)
    if count > 1 and is_blind and not choice["separated"]:
        yield f"the goal is met by {listed(meeting['policy'], 4)}."
        yield "The replicates cannot separate them, as offers show no cost here. Name another cost."
        return
    yield f"choose {best['policy']}: it gives {_value(best, measure)}, and is {which}."
    if count > 1:
        second, cost = meeting["policy"].iloc[1], evidence.words.phrase(choice["cost"])
        lead = interval(choice["lead_low"], choice["lead_high"], choice["cost"])
        if choice["separated"]:
            yield f"Its lead over {second} in {cost} is {lead}."
        elif choice["lead_low"] == choice["lead_high"] == 0:
            yield f"It costs just as much as {second}, so the cost cannot separate the two."
        else:
            yield f"The replicates cannot separate it from {second}: its lead in {cost} is {lead}."
    if evidence.is_comparison and evidence.results.baseline in meeting["policy"][2:].array:
        yield f"The baseline, {evidence.results.baseline}, meets it too."
    yield from _offers(best, choice, evidence)
    cheaper = ranking[: meeting.index[0]]
    for _, row in cheaper[cheaper["may_meet"]].head(1).iterrows():
        yield (
            f"More replicates might show that {row['policy']}, which is cheaper, meets it too: "
            f"it gives {_value(row, measure)}."
        )


def _offers(setting: pd.Series, choice: pd.Series, evidence: Evidence) -> Iterator[str]:
    """What people are shown of a setting, which a goal on longer lists does not settle."""
    rows = evidence.overall.query("measure == 'offered_minority'")
    rows = rows[(rows["recommender"] == choice.name) & (rows["arm"] == setting["arm"])]
    for key in setting[evidence.results.swept].dropna().index:
        rows = rows[rows[key] == setting[key]]
    if len(rows) and choice["measure"] != "offered_minority":
        value, fair = (amount(rows[column].iloc[0], "mv") for column in ("value", "fair"))
        share = evidence.words.phrase("offered_minority")
        yield f"With it, {share} is {value}, against {fair} of people."


def _none(ranking: pd.DataFrame, choice: pd.Series, evidence: Evidence) -> Iterator[str]:
    if ranking["value"].isna().all():
        yield f"none meets the goal, as {evidence.words.phrase(choice['measure'])} is undefined."
        return
    nearest = ranking.loc[ranking["shortfall"].idxmin()]
    told = f"{nearest['policy']} comes nearest, with {_value(nearest, choice['measure'])}"
    if ranking["meets"].any():
        yield "there is no choice."
    elif ranking["value_low"].isna().all():
        yield "none can be shown to meet the goal, as one replicate gives no interval."
    elif nearest["may_meet"]:
        yield f"none is shown to meet the goal; {told}. More replicates might settle it."
    else:
        yield f"none meets the goal; {told}."


def _unpriced(ranking: pd.DataFrame, choice: pd.Series, evidence: Evidence) -> Iterator[str]:
    cost = evidence.words.phrase(choice["cost"])
    for policy in ranking["policy"][ranking["meets"] & ranking["cost_value"].isna()].head(1):
        yield f"The goal is met by {policy}, but it has no {cost} to compare."


def _value(row: pd.Series, measure: str) -> str:
    value = amount(row["value"], measure)
    ends = span(amount(row[end], measure) for end in ("value_low", "value_high"))
    return value if pd.isna(row["value_low"]) or ends == value else f"{value} ({ends})"
