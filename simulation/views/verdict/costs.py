"""What a policy gave up."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simulation.loop.schema import COSTS
from simulation.views.labels import listed
from simulation.views.quantities import interval, percent, range_of, span
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.indifference import HARDLY_ANY, Indifference
from simulation.views.verdict.moves import ESTABLISHED, HARMED, IMPROVED
from simulation.views.verdict.verdict import Line
from simulation.views.verdict.words import from_to, sentence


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
    is_blind = (rows["measure"] == "accepted") & Indifference(evidence).of_rows(rows)
    is_blind &= ~rows["standing"].isin(ESTABLISHED) | (rows["loss"].abs() < HARDLY_ANY)
    # Feedback does away with the ground truth, so this is from before the arms parted.
    is_early = (rows["measure"] == "recall") & (rows["steps_used"] < evidence.steps)
    return rows[~(is_blind | (is_early & (rows["effect"] == 0) & evidence.has_feedback))]


def cost_lines(rows: pd.DataFrame, evidence: Evidence) -> Iterator[Line]:
    """Of one policy's `cost_rows`."""
    for measure in evidence.costs:
        for standing, alike in rows[rows["measure"] == measure].groupby("standing", sort=False):
            verb = evidence.words.verb(alike, standing in ESTABLISHED)
            size = alike["loss"].abs() if standing in ESTABLISHED else alike["most"]
            others = "less so" if standing in ESTABLISHED else "no more at worst"
            told = evidence.words.each(alike, _change, size.fillna(alike["loss"]).fillna(0), others)
            clause = f"{cost_name(alike, evidence)} {verb} {told}"
            yield Line(IMPROVED if standing == IMPROVED else "Cost", sentence(clause))


def cost_clause(rows: pd.DataFrame, evidence: Evidence) -> str:
    """One policy's `cost_rows` in a few words, which follow `It`."""
    parts: dict[str, list[str]] = {
        verb: [] for verb in ("replaced", "cost", "may cost", "cost nothing in")
    }
    for measure in evidence.costs:
        own = rows[(rows["measure"] == measure) & rows["most"].notna()]
        harmed, others = own[own["standing"] == HARMED], own[own["standing"] != HARMED]
        if measure == "kept":  # no loss in itself
            parts["replaced"] += [_replaced(harmed, evidence)] if len(harmed) else []
            continue
        if len(harmed):
            losses = span(map(percent, harmed["loss"].agg(["min", "max"])))
            ends = f" ({_ends(harmed.iloc[0], 1)})" * (len(harmed) == 1)
            parts["cost"].append(f"{losses}{ends} of {_named(harmed, evidence)}")
        if others["most"].max() > 0:
            worst = others.nlargest(1, "most")
            parts["may cost"].append(
                f"up to {percent(worst['most'].item())} of {_named(worst, evidence)}"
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
        told = words.each(errors, from_to, errors["effect"].abs(), "by less, either way,")
        moved = sentence(f"{words.phrase('mae_listed')} {words.verb(errors, False)} {told}")
        of_all = range_of(overall["value"][overall["measure"] == "mae"], "mae")
        why = f"That is selection: no prediction changes, and the error of all is {of_all}."
        yield Line("Accuracy", f"{moved} {why}")


def cost_name(rows: pd.DataFrame, evidence: Evidence) -> str:
    """Of rows of one cost, with how few steps have it."""
    measure, steps = rows["measure"].iloc[0], round(rows["steps_used"].min())
    is_partial = evidence.schema[measure].over_steps == "mean" and steps < evidence.steps
    known = f" (known at {steps} of {evidence.steps} steps)"
    return evidence.words.phrase(measure) + known * is_partial


def _replaced(rows: pd.DataFrame, evidence: Evidence) -> str:
    share = span(map(percent, rows["loss"].agg(["min", "max"])))
    return f"{share} of the plain top {evidence.k}{evidence.words.under(rows['recommender'])}"


def _named(rows: pd.DataFrame, evidence: Evidence) -> str:
    return cost_name(rows, evidence) + evidence.words.under(rows["recommender"])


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
