"""What a policy gave up, and whether the scenario could show that at all."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simulation.loop.schema import COSTS
from simulation.views.labels import listed
from simulation.views.quantities import interval, percent, range_of, span
from simulation.views.verdict.design import Setting
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.moves import ESTABLISHED, HARMED, IMPROVED
from simulation.views.verdict.verdict import Line
from simulation.views.verdict.words import from_to, sentence

RATES = {"stranger_rate": "offered_strangers", "cross_group_rate": "offered_across"}
"""Each, and the share of offers that it applies to."""
_HARDLY_ANY = 0.01
_BY_RANK_ALONE = ("position_biased", "top", "uniform")


def idle_rates(evidence: Evidence) -> dict[str, pd.Series]:
    """For each rate, the recommenders under which it met hardly any offer, with their share."""
    idle, overall = {}, evidence.overall
    for rate, share in RATES.items():
        arms = {each.arm for each in evidence.settings if each.feedback.get(rate, 1) != 1}
        rows = overall[(overall["measure"] == share) & overall["arm"].isin(arms)]
        most = rows.groupby("recommender", sort=False)["value"].max()
        idle[rate] = most[most < _HARDLY_ANY]
    return idle


def indifferent(evidence: Evidence) -> list[str]:
    """The recommenders under which people accept as much, whatever they are shown."""
    idle, with_feedback = idle_rates(evidence), [s for s in evidence.settings if s.feedback]

    def is_choosy(setting: Setting, recommender: str) -> bool:
        rates = (rate for rate in RATES if setting.feedback.get(rate, 1) != 1)
        is_own = setting.agent is not None or setting.feedback.get("kind") not in _BY_RANK_ALONE
        return is_own or any(recommender not in idle[rate].index for rate in rates)

    return [r for r in evidence.recommenders if not any(is_choosy(s, r) for s in with_feedback)]


def cost_rows(evidence: Evidence) -> pd.DataFrame:
    """The `moves` of costs, each with its relative `loss`, from `least` to `most`.

    A cost that could not have shown anything is left out, so that nothing passes for free.
    """
    rows = evidence.effects[evidence.effects["measure"].isin(evidence.costs)]
    signs = [-1.0 if evidence.schema[name].better == "higher" else 1.0 for name in rows["measure"]]
    scale = rows["before"].abs().where(rows["before"] != 0) * signs
    ends = rows[["low", "high"]].div(scale, axis="index")
    rows = rows.assign(loss=rows["effect"] / scale, least=ends.min(axis=1), most=ends.max(axis=1))
    rows["most"] = rows["most"].mask(rows["measure"].isin(COSTS) & (rows["most"] > 1), 1)
    is_blind = (rows["measure"] == "accepted") & rows["recommender"].isin(indifferent(evidence))
    is_blind &= ~rows["standing"].isin(ESTABLISHED) | (rows["loss"].abs() < _HARDLY_ANY)
    # Feedback does away with the ground truth, so this is from before the arms parted.
    is_early = (rows["measure"] == "recall") & (rows["steps_used"] < evidence.steps)
    return rows[~(is_blind | (is_early & (rows["effect"] == 0) & evidence.has_feedback))]


def cost_lines(rows: pd.DataFrame, evidence: Evidence) -> Iterator[Line]:
    """Of one policy's `cost_rows`."""
    for measure in evidence.costs:
        for standing, alike in rows[rows["measure"] == measure].groupby("standing", sort=False):
            verb = evidence.words.verb(alike, standing in ESTABLISHED)
            told = evidence.words.each(alike, _change, alike["loss"].abs().fillna(0))
            clause = f"{_name(alike, evidence)} {verb} {told}"
            yield Line(IMPROVED if standing == IMPROVED else "Cost", sentence(clause))


def cost_clause(rows: pd.DataFrame, evidence: Evidence) -> str:
    """One policy's `cost_rows` in a few words, which follow `It`."""
    parts: dict[str, list[str]] = {"cost": [], "may cost": [], "cost nothing in": []}
    for measure in evidence.costs:
        own = rows[(rows["measure"] == measure) & rows["most"].notna()]
        harmed, others = own[own["standing"] == HARMED], own[own["standing"] != HARMED]
        if len(harmed):
            losses = span(map(percent, harmed["loss"].agg(["min", "max"])))
            ends = f" ({_ends(harmed.iloc[0], 1)})" * (len(harmed) == 1)
            parts["cost"].append(f"{losses}{ends} of {_named(harmed, evidence)}")
        if others["most"].max() > 0:
            parts["may cost"].append(
                f"up to {percent(others['most'].max())} of {_named(others, evidence)}"
            )
        elif len(others):
            parts["cost nothing in"].append(_named(others, evidence))
    return ", and ".join(f"{verb} {listed(each)}" for verb, each in parts.items() if each)


def without_a_cost(policy: str, recommenders: list[str], evidence: Evidence) -> Iterator[Line]:
    """What can be said in place of one: how much was replaced, and on ratings the error."""
    overall, words = evidence.overall, evidence.words
    rows = overall[overall["measure"].isin(["kept", "mae_listed"]) & (overall["pairs"] > 0)]
    rows = rows[rows["recommender"].isin(recommenders) & (rows["effect"] != 0)]
    rows = rows[pd.Series(evidence.policy_names(rows), rows.index, object) == policy]
    rows = rows.rename(columns={"baseline_value": "before", "paired_value": "after"})
    if len(kept := rows[(rows["measure"] == "kept") & (rows["after"] < 1)]):
        share, under = range_of(kept["after"], "kept"), words.under(kept["recommender"])
        yield Line("Cost", f"Not measured{under}. It kept {share} of the plain top {evidence.k}.")
    if len(errors := rows[rows["measure"] == "mae_listed"]):
        told = words.each(errors, from_to, errors["effect"].abs())
        moved = sentence(f"{words.phrase('mae_listed')} {words.verb(errors, False)} {told}")
        of_all = range_of(overall["value"][overall["measure"] == "mae"], "mae")
        why = f"That is selection: no prediction changes, and the error of all is {of_all}."
        yield Line("Accuracy", f"{moved} {why}")


def _name(rows: pd.DataFrame, evidence: Evidence) -> str:
    measure, steps = rows["measure"].iloc[0], round(rows["steps_used"].min())
    is_partial = evidence.schema[measure].over_steps == "mean" and steps < evidence.steps
    return (
        evidence.words.phrase(measure)
        + f" (known at {steps} of {evidence.steps} steps)" * is_partial
    )


def _named(rows: pd.DataFrame, evidence: Evidence) -> str:
    return _name(rows, evidence) + evidence.words.under(rows["recommender"])


def _change(row: Any) -> str:
    if pd.isna(row.low):
        return from_to(row)
    if pd.isna(row.loss):  # from 0
        return f"{from_to(row)} ({interval(row.low, row.high, row.measure)})"
    if row.standing in ESTABLISHED:
        what, sign = ("loss", 1) if row.standing == HARMED else ("gain", -1)
        return f"{from_to(row)}, a {what} of {percent(sign * row.loss)} ({_ends(row, sign)})"
    if row.most <= 0:
        return f"{from_to(row)} (no loss)"
    return f"{from_to(row)} (a loss of up to {percent(row.most)} cannot be ruled out)"


def _ends(row: Any, sign: int) -> str:
    ends = sorted([sign * row.least, sign * row.most])
    return " to ".join(percent(end).removesuffix("%") for end in ends)
