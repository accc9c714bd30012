"""The one figure beside a verdict. It is narrow, so that a phone can show it whole."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulation.study.results import Results
from simulation.views import narrow
from simulation.views.labels import wrapped
from simulation.views.quantities import MINUS, is_in_percent
from simulation.views.style import DOTTED, GOAL, keep_noise_small, new_figure
from simulation.views.verdict.costs import cost_rows
from simulation.views.verdict.evidence import MOST_SETTINGS_OVER_TIME, Evidence, evidence_of
from simulation.views.verdict.moves import established
from simulation.views.verdict.words import capitalised

INCHES, POINTS = 4.4, 10
_PANEL, _TALLEST = 2.0, 7.0
"""Inches."""


def verdict_figure(results: Results) -> Figure:
    """The measure that the verdict leads with, above what it cost."""
    evidence = evidence_of(results)
    runs = evidence.all_users.assign(arm=evidence.setting_names)
    runs = runs.sort_values("arm", key=lambda arms: arms != results.baseline, kind="stable")
    is_over_time = evidence.steps > 1 and len(evidence.settings) <= MOST_SETTINGS_OVER_TIME
    is_over_time &= narrow.fits_one_panel(runs) and not (results.swept or evidence.goal)
    measures = _measures(evidence, is_over_time)
    values, costs = _values(evidence, measures[0]), _costs(evidence)
    if not (key := narrow.numeric_key(values, results.swept)):
        values = _shown(values, _PANEL if len(costs) else 2.5 * _PANEL, results)
        costs = _shown(costs, _PANEL, results)
    is_upright = is_over_time or bool(key)
    heights = [_PANEL if is_upright else _height(values)] * len(measures)
    heights += [_PANEL if key else _height(costs)] * bool(len(costs))
    figure = new_figure(INCHES, min(max(sum(heights) + 0.7, 3.4), _TALLEST), layout="constrained")
    axes = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    legend = narrow.Legend()
    for ax, name in zip(axes, measures, strict=False):
        if is_over_time:
            legend |= narrow.over_steps(ax, runs, evidence.schema[name])
        else:
            legend |= _draw(ax, values, key, name, evidence)
            legend |= _references(ax, values, key, evidence)
        titled(ax, evidence.words.phrase(name), is_in_percent(name), is_upright)
    if len(costs):
        legend = _draw_costs(axes[-1], costs, key, evidence) | legend
    shown, count = values["setting"].nunique(), len(evidence.settings)
    if not is_upright and shown < count:
        axes[0].set_xlabel(f"{shown} of {count:,} settings")
    return narrow.finished(figure, legend, POINTS)


def titled(ax: Axes, phrase: str, is_share: bool, is_upright: bool) -> None:
    """`is_upright` if the values are on the vertical axis."""
    title = wrapped(capitalised(phrase), 46 if is_upright else 36)
    ax.set_title(title, fontsize=POINTS, loc="left", fontweight="bold")
    if is_share:
        axis = ax.yaxis if is_upright else ax.xaxis
        axis.set_major_formatter(lambda share, _: f"{100 * share:zg}%".replace("-", MINUS))


def _measures(evidence: Evidence, is_over_time: bool) -> list[str]:
    if evidence.goal:
        return [evidence.goal.measure]
    if (
        not is_over_time
    ):  # where each setting has a fair share of its own, no one line could show it
        return ["rvd_excess" if evidence.sizes_differ and evidence.lead == "mv" else evidence.lead]
    if evidence.has_feedback:
        others = [name for name in evidence.judged[1:] if evidence.is_outcome(name)]
        moved = established(evidence.effects if evidence.is_comparison else evidence.trends)
        moved = moved[moved["measure"].isin(evidence.schema.side("network", others))]
        most = moved["measure"][moved["effect"].abs().nlargest(1).index]
        return [evidence.lead, *[*most, *others][:1]]  # of the network, what moved most
    return [evidence.lead, *[evidence.schema.main] * evidence.sizes_differ]


def _values(evidence: Evidence, measure: str) -> pd.DataFrame:
    rows = evidence.overall[evidence.overall["measure"] == measure]
    rows = rows.assign(low=rows["value_low"], high=rows["value_high"])
    return rows.assign(setting=evidence.policy_names(rows))


def _costs(evidence: Evidence) -> pd.DataFrame:
    """Of the first cost: as a share of the baseline's if there is one, and else its value."""
    if evidence.results.effects is None:
        return _values(
            evidence, evidence.costs[0] if evidence.costs and evidence.has_rerank else ""
        )
    rows = cost_rows(evidence).dropna(subset="loss")
    first = next((name for name in evidence.costs if name in rows["measure"].array), "")
    rows = rows[rows["measure"] == first]
    shares = rows[["effect", "low", "high"]].div(rows["before"].abs(), axis="index")
    return rows.assign(**shares, value=shares["effect"], setting=rows["policy"])


def _shown(rows: pd.DataFrame, inches: float, results: Results) -> pd.DataFrame:
    """As many settings as fit, with the baseline and those that the answer names."""
    names, answer = list(rows["setting"].unique()), " ".join(results.verdict.answer)
    names.sort(key=lambda name: name not in answer)
    return rows[rows["setting"].isin(names[: max(2, int(inches / narrow.row_inches(rows)))])]


def _height(rows: pd.DataFrame) -> float:
    return 0.8 + narrow.row_inches(rows) * rows["setting"].nunique()


def _draw(
    ax: Axes, rows: pd.DataFrame, key: str | None, measure: str, evidence: Evidence
) -> narrow.Legend:
    if key:
        return narrow.along(ax, rows, key, measure, evidence.results.swept)
    return narrow.by_setting(ax, rows, measure)


def _references(ax: Axes, rows: pd.DataFrame, key: str | None, evidence: Evidence) -> narrow.Legend:
    """The goal; or the fair value, if all settings share one."""
    line = ax.axhline if key else ax.axvline
    ax.autoscale(axis="y" if key else "x")
    legend = {}
    if goal := evidence.goal:
        for bound in goal.stated_bounds:
            line(bound, **GOAL)
        legend["Goal"] = GOAL
    elif rows["fair"].notna().all() and rows["fair"].max() - rows["fair"].min() < 0.005:
        line(rows["fair"].mean(), **DOTTED)
        legend["Fair"] = DOTTED
    keep_noise_small(ax, next(iter(rows["measure"]), ""), "y" if key else "x")
    return legend


def _draw_costs(
    ax: Axes, costs: pd.DataFrame, key: str | None, evidence: Evidence
) -> narrow.Legend:
    measure = costs["measure"].iloc[0]
    name = evidence.words.phrase(measure)
    if evidence.results.effects is None:
        legend = _draw(ax, costs, key, measure, evidence)
        titled(ax, name, is_in_percent(measure), bool(key))
        return legend
    (ax.axhline if key else ax.axvline)(0, color="black", linewidth=0.8)
    legend = _draw(ax, costs, key, "mv", evidence)  # a share, like that one
    title = f"change in {name} from {evidence.words.baseline}, with 95% intervals"
    titled(ax, title, True, bool(key))
    return {name: look for name, look in legend.items() if name in evidence.recommenders}
