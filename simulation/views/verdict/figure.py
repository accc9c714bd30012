"""The one figure beside a verdict. It is narrow, so that a phone can show it whole."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simulation.study.results import Results
from simulation.views import narrow
from simulation.views.labels import wrapped
from simulation.views.parts import part_names, timeline_of
from simulation.views.quantities import MINUS, is_in_percent
from simulation.views.style import COLOURS, DOTTED, keep_noise_small, line_styles, new_figure, tidy
from simulation.views.verdict.costs import cost_rows
from simulation.views.verdict.evidence import MOST_SETTINGS_OVER_TIME, Evidence, evidence_of
from simulation.views.verdict.words import Words, sentence

_INCHES, _POINTS = 4.4, 10
_GOAL: dict[str, Any] = {"color": "#B00020", "linewidth": 1.2, "linestyle": "-."}


def verdict_figure(results: Results) -> Figure:
    """The measure that the verdict leads with, above what it cost."""
    if results.schema.kind == "audit":
        return _of_an_audit(results)
    evidence = evidence_of(results)
    runs = evidence.all_users.assign(arm=evidence.setting_names)
    runs = runs.sort_values("arm", key=lambda arms: arms != results.baseline, kind="stable")
    is_over_time = evidence.steps > 1 and len(evidence.settings) <= MOST_SETTINGS_OVER_TIME
    is_over_time &= narrow.fits_one_panel(runs) and not (results.swept or evidence.goal)
    measures, costs = [evidence.lead], _costs(evidence)
    if evidence.has_feedback and is_over_time:
        measures += [name for name in evidence.judged[1:2] if evidence.is_outcome(name)]
    elif evidence.sizes_differ and is_over_time:
        measures.append("vd")
    elif evidence.sizes_differ and measures == ["mv"] and not evidence.goal:
        measures = ["rvd_excess"]  # since each setting has a fair share of its own
    values = _values(evidence, measures[0])
    key = narrow.numeric_key(values, results.swept)
    if not key:
        values, costs = (
            _shown(values, 2.1 if len(costs) else 5, results),
            _shown(costs, 2.1, results),
        )
    heights = [2.0 if is_over_time or key else _height(values)] * len(measures)
    heights += [2.0 if key else _height(costs)] * bool(len(costs))
    height = min(max(sum(heights) + 0.7, 3.4), 7)
    figure, legend = new_figure(_INCHES, height, layout="constrained"), narrow.Legend()
    axes = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    for ax, name in zip(axes, measures, strict=False):
        if is_over_time:
            legend |= narrow.over_steps(ax, runs, evidence.schema[name])
        else:
            legend |= _draw(ax, values, key, name, evidence) | _references(
                ax, values, key, evidence
            )
        _name(ax, evidence.words.phrase(name), is_in_percent(name), is_over_time or bool(key))
    if len(costs):
        legend = _draw_costs(axes[-1], costs, key, evidence) | legend
    if not (key or is_over_time) and (shown := values["setting"].nunique()) < len(
        evidence.settings
    ):
        axes[0].set_xlabel(f"{shown} of {len(evidence.settings):,} settings")
    return narrow.finished(figure, legend, _POINTS)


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
    rows = rows[
        rows["measure"] == next((n for n in evidence.costs if n in rows["measure"].array), "")
    ]
    shares = rows[["effect", "low", "high"]].div(rows["before"].abs(), axis="index")
    return rows.assign(
        value=shares["effect"], low=shares["low"], high=shares["high"], setting=rows["policy"]
    )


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
        for bound in {goal.at_least, goal.at_most} - {None}:
            line(bound, **_GOAL)  # type: ignore[arg-type]
        legend["Goal"] = _GOAL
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
        _name(ax, name, is_in_percent(measure), bool(key))
        return legend
    (ax.axhline if key else ax.axvline)(0, color="black", linewidth=0.8)
    legend = _draw(ax, costs, key, "mv", evidence)  # a share, like that one
    _name(
        ax,
        f"change in {name} from {evidence.results.baseline}, with 95% intervals",
        True,
        bool(key),
    )
    return {name: look for name, look in legend.items() if name in evidence.recommenders}


def _name(ax: Axes, phrase: str, is_share: bool, is_upright: bool) -> None:
    width = 46 if is_upright else 36
    ax.set_title(
        wrapped(sentence(phrase)[:-1], width), fontsize=_POINTS, loc="left", fontweight="bold"
    )
    if is_share:
        (ax.yaxis if is_upright else ax.xaxis).set_major_formatter(
            lambda share, _: f"{100 * share:zg}%".replace("-", MINUS)
        )


def _of_an_audit(results: Results) -> Figure:
    table, by = results.schema.headline(results.metrics), list(results.settings()["by"])
    words, times = Words(results, int(table["k"].max())), timeline_of(results, table)
    series = part_names(table, [column for column in by if column not in times.columns])
    is_over_time = bool(times.columns) and series.nunique() <= len(COLOURS)
    height = 3.4 if is_over_time else 1.5 + 0.34 * min(len(table), narrow.MOST_ROWS)
    figure = new_figure(_INCHES, height, layout="constrained")
    ax = figure.subplots()
    if is_over_time:
        legend = _parts_over_time(ax, table.assign(place=times.places), series, times.columns)
    else:
        legend = _parts_apart(ax, table.set_index(part_names(table, by)))
    keep_noise_small(ax, "mv", "y" if is_over_time else "x")
    _name(ax, words.phrase("mv"), True, is_over_time)
    tidy(ax)
    return narrow.finished(figure, legend, _POINTS)


def _parts_over_time(
    ax: Axes, table: pd.DataFrame, series: pd.Series, columns: list[str]
) -> narrow.Legend:
    styles, legend = line_styles(list(series.unique()), are_recommenders=False), {}
    for name, own in table.sort_values("place").groupby(series, sort=False):
        look: dict[str, Any] = {"color": styles[name][0], "marker": "o" if len(own) < 20 else None}
        ax.plot(own["place"], own["mv"], **look)
        ax.plot(own["place"], own["mr"], **DOTTED)[0].set_color(look["color"])
        legend[name or "In lists"] = look
    times = table.drop_duplicates("place").sort_values("place")
    times = times.iloc[:: max(1, -(-(len(times) - 1) // 3))]
    ax.set_xticks(
        times["place"],
        [wrapped(" ".join(map(str, row)), 11) for row in times[columns].to_numpy(object)],
    )
    ax.set_xlabel(wrapped(", ".join(columns), 40))
    ax.margins(x=0.1)
    return legend | {"Among people": DOTTED}


def _parts_apart(ax: Axes, table: pd.DataFrame) -> narrow.Legend:
    gaps = table["mv"] - table["mr"]
    if len(table) > narrow.MOST_ROWS:
        ax.set_xlabel(f"The {narrow.MOST_ROWS} largest gaps of {len(table):,} parts")
        table = table[gaps.abs().rank(method="first", ascending=False) <= narrow.MOST_ROWS]
    table = table.iloc[(table["mv"] - table["mr"]).to_numpy().argsort(kind="stable")]
    dot: dict[str, Any] = {"marker": "o", "linestyle": "none", "color": COLOURS[1]}
    ring: dict[str, Any] = dot | {"color": "black", "fillstyle": "none", "markersize": 10}
    ax.hlines(range(len(table)), table["mr"], table["mv"], color="0.6")
    ax.plot(table["mv"].to_numpy(), range(len(table)), **dot)
    ax.plot(table["mr"].to_numpy(), range(len(table)), **ring)
    ax.set_yticks(range(len(table)), [wrapped(name, 18) for name in table.index])
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=4)
    return {"In lists": dot, "Among its own people": ring}
