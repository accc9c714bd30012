"""The answer where there are many settings, and no baseline to compare them with."""

from collections.abc import Iterator

import pandas as pd

from metrics.series import flat_series
from simulation.views.labels import counted
from simulation.views.quantities import amount, extremes, range_of
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.levels import levels
from simulation.views.verdict.verdict import Account, Line
from simulation.views.verdict.words import sentence


def across_settings(evidence: Evidence) -> tuple[list[str], list[Account]]:
    """Each recommender's extremes, unless no setting makes a difference."""
    overall, words, lead = evidence.overall.dropna(subset="value"), evidence.words, evidence.lead
    overall = overall.assign(setting=evidence.policy_names(overall))
    if (rows := overall[overall["measure"] == lead]).empty:
        return list(levels(pd.DataFrame(), words)), []
    across, flat = f"Across {counted(len(evidence.settings), 'setting')}", _flat_under(evidence)
    is_flat, told = rows["recommender"].isin(flat), []
    if not is_flat.all():
        told.append(
            f"{across}, {words.phrase(lead)} was {_best_and_worst(rows[~is_flat], evidence)}."
        )
    if is_flat.any():
        level = range_of(rows["value"][is_flat], lead)
        told.append(
            f"No setting is established to move {words.phrase(lead)}{words.under(flat)}: "
            f"it was {level}."
        )
    shown = overall[(overall["measure"] != lead) | ~overall["recommender"].isin(flat)]
    return told, [Account(across, list(_ranges(shown, evidence)))]


def _flat_under(evidence: Evidence) -> list[str]:
    """With settings in the place of steps, a flat series is one that no setting moves."""
    runs, lead = evidence.all_users, evidence.lead
    keys = [runs["recommender"], evidence.setting_names.rename("step"), runs["replicate"]]
    totals = runs[lead].astype(float).groupby(keys, sort=False).mean().reset_index()
    flat = flat_series(totals, ["recommender"], [lead])
    return list(flat["recommender"][flat[lead]])


def _best_and_worst(rows: pd.DataFrame, evidence: Evidence) -> str:
    better = evidence.measure(evidence.lead).better
    unfair = rows["value"] * (-1 if better == "higher" else 1)
    sides = ["least fair", "fairest"] if better else ["highest", "lowest"]
    if not better and rows["fair"].notna().all():
        unfair, sides = (rows["value"] - rows["fair"]).abs(), ["least fair", "fairest"]
    return "; and ".join(
        f"{side}, at {amount(row['value'], row['measure'])}, with {row['setting']}"
        + evidence.words.under([row["recommender"]])
        for side, (_, row) in zip(
            sides, rows.loc[[unfair.idxmax(), unfair.idxmin()]].iterrows(), strict=True
        )
    )


def _ranges(overall: pd.DataFrame, evidence: Evidence) -> Iterator[Line]:
    words, lead = evidence.words, evidence.lead
    also = [name for name in evidence.judged[1:2] if evidence.has_rerank or evidence.has_feedback]
    for measure in dict.fromkeys([lead, *also, *evidence.schema.extra, *evidence.costs]):
        label = "Cost" if measure in evidence.costs else "Range"
        for name, own in overall[overall["measure"] == measure].groupby("recommender", sort=False):
            told = extremes(own.set_index("setting")["value"], measure)
            yield Line(label, sentence(f"{words.phrase(measure)}{words.under([name])} was {told}"))
