"""The answer where there are many settings, and no baseline to compare them with."""

import numpy as np
import pandas as pd

from metrics.overall import fair_values, whole_runs
from metrics.scale import room_of
from metrics.series import flat_series
from simulation.views.labels import counted
from simulation.views.quantities import amount, extremes, range_of
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.levels import levels
from simulation.views.verdict.verdict import Account, Line
from simulation.views.verdict.words import sentence

_MOST_IN_THE_ANSWER = 3
_FIRST = ("rvd", "rvd_excess", "tvd", "tvd_excess", "hr")
"""After the lead, since a fair share overall can hide that the groups are kept apart."""


def across_settings(evidence: Evidence) -> tuple[list[str], list[Account]]:
    """The extremes of each measure that the settings move."""
    overall, words, lead = evidence.overall.dropna(subset="value"), evidence.words, evidence.lead
    overall = overall.assign(setting=evidence.policy_names(overall))
    if lead not in overall["measure"].array:
        return list(levels(pd.DataFrame(), words)), []
    asked = evidence.schema.extra
    names = [n for n in evidence.judged if evidence.is_outcome(n) or n in asked] or [lead]
    names = sorted(names, key=lambda name: (name != lead, name not in asked, name not in _FIRST))
    is_flat = _flat(evidence, names)
    across, lines = f"Across {counted(len(evidence.settings), 'setting')}", []
    told: list[str] = []
    for name in [*names, *evidence.costs]:
        rows = overall[overall["measure"] == name]
        flat = rows["recommender"].isin(is_flat.index[is_flat[name]] if name in names else [])
        if name == lead and flat.any():
            still = f"{words.phrase(name)}{words.under(rows['recommender'][flat])}"
            level = range_of(rows["value"][flat], name)
            lines.append(
                Line("Steady", f"No setting is established to move {still}: it was {level}.")
            )
        if name in names and not flat.all() and len(told) < _MOST_IN_THE_ANSWER:
            opening = f"{across}, " * (not told) + words.phrase(name)
            told.append(sentence(f"{opening} was {_best_and_worst(rows[~flat], evidence)}"))
        lines += ranges(rows[~flat], evidence)
    told = told or [f"{across}, no measure of fairness is established to differ."]
    return told, [Account(across, lines)]


def _flat(evidence: Evidence, names: list[str]) -> pd.DataFrame:
    """By recommender. With settings in the place of steps, a flat series is one that none moves."""
    runs, measures = evidence.all_users, {name: evidence.measure(name) for name in names}
    fair = {name: fair_values(runs, each).fillna(0) for name, each in measures.items()}
    runs = runs.assign(setting=evidence.setting_names, **{n: runs[n] - fair[n] for n in names})
    keys, totals = whole_runs(runs, ["recommender", "setting"], measures)
    # Where each setting has a recommender of its own, it is those that are set side by side.
    are_apart = keys.groupby("recommender")["setting"].nunique().min() > 1
    table = totals.assign(
        series=keys["recommender"] if are_apart else "all",
        step=keys.groupby(["recommender", "setting"]).ngroup(),
        replicate=keys["replicate"],
    )
    flat = flat_series(table, ["series"], names).set_index("series")
    series = evidence.recommenders if are_apart else ["all"] * len(evidence.recommenders)
    return flat.loc[series].set_axis(evidence.recommenders)


def _best_and_worst(rows: pd.DataFrame, evidence: Evidence) -> str:
    better = evidence.measure(name := rows["measure"].iloc[0]).better
    unfair = rows["value"] * (-1 if better == "higher" else 1)
    sides = ["worst", "best"] if better else ["highest", "lowest"]
    if not better and rows["fair"].notna().all():
        room = room_of(evidence.measure(name).fair, rows["fair"])
        unfair = ((rows["value"] - rows["fair"]) / room.clip(lower=1e-9)).abs()
        sides = ["relatively " * bool(np.ptp(room) >= 0.005) + "furthest from fair", "nearest"]
    told = []
    for side, at in zip(sides, (unfair.idxmax(), unfair.idxmin()), strict=True):
        value, setting, recommender = rows.loc[at, ["value", "setting", "recommender"]]
        under = evidence.words.under([recommender])
        told.append(f"{side}, at {amount(value, name)}, with {setting}{under}")
    return "; and ".join(told)


def ranges(rows: pd.DataFrame, evidence: Evidence) -> list[Line]:
    """Of rows of `overall` with a `setting`: the extremes of each measure and recommender."""
    lines = []
    for (name, recommender), own in rows.groupby(["measure", "recommender"], sort=False):
        subject = evidence.words.phrase(name) + evidence.words.under([recommender])
        told = sentence(f"{subject} was {extremes(own.set_index('setting')['value'], name)}")
        lines.append(Line("Cost" if name in evidence.costs else "Range", told))
    return lines
