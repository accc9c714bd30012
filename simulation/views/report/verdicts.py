"""What the correlations, the forecast and the effects say, or why they say nothing."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from metrics import correlations, forecast
from simulation.study.results import Results
from simulation.views.analysis import main_effects
from simulation.views.figures import MOST_ARMS_AND_POINTS, last_effects, shown_correlations
from simulation.views.labels import at_step, counted, in_a_sentence, listed, names_of, spelled
from simulation.views.report.quantities import decimals, difference, extremes


def on_correlations(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), correlations.FEWEST_STEPS
    if steps < fewest:
        yield f"Correlations need at least {fewest} steps, and this study has {steps}."
        return
    table, main = shown_correlations(results), results.schema.main
    table = table[table["list_measure"] == main]
    levels, changes = (table[table["series"] == series] for series in correlations.SERIES)
    if levels["spearman"].isna().all():
        yield (
            f"There are no correlations with {in_a_sentence(main)}: in each run, it or the "
            "network is constant, or defined at too few steps."
        )
        return
    yield (
        f"Each network property was set against {in_a_sentence(main)}, for each recommender and "
        f"setting. {_significant(levels, results, 'correlations over time')} "
        f"{_significant(changes, results, 'correlations of step-to-step changes')} Any two "
        "things that both trend are correlated, so the changes are the better guide. About 1 in 20 "
        "is significant by chance alone, and more when each step depends on the last."
    )
    if levels["spearman"].isna().any():
        yield "A measure that is constant has no correlation, and is left blank."


def _significant(table: pd.DataFrame, results: Results, what: str) -> str:
    table = table[table["spearman"].notna() & (table["n"] >= correlations.FEWEST_TO_TELL)]
    if table.empty:
        return f"The {what} cannot be judged: the steps are too few, or too even."
    is_significant = table["spearman_p"] < correlations.SIGNIFICANCE
    counts = table["network_measure"][is_significant].value_counts()
    commonest = counts.index[counts == counts.max()]
    most = listed((in_a_sentence(measure, results.schema) for measure in commonest), 5)
    verb = "is" if counts.sum() == 1 else "are"
    which = most and f", {'most often ' if counts.nunique() > 1 else ''}for {most}"
    return f"Of the {what}, {counts.sum():,} of {len(table):,} {verb} significant{which}."


def on_forecast(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), forecast.FEWEST_STEPS
    if steps < fewest:
        yield f"A forecast needs at least {fewest} steps, and this study has {steps}."
        return
    if (table := results.stored_forecast()) is None:
        yield "There are too many settings to forecast them all here; `results.forecast()` does."
        return
    errors = table.assign(run=table.groupby(results.keys, dropna=False).ngroup())
    errors = errors.pivot(index="run", columns="inputs", values="rmse")
    fullest = errors[["all", "others", "mr_hr", "mr", "hr"]].bfill(axis="columns")["all"].dropna()
    if fullest.empty:
        yield "There is no forecast: visibility disparity or the network is constant or undefined."
        return
    wins = (fullest < errors[forecast.LAST_VALUE][fullest.index]).sum()
    inputs = "With all ten properties"
    if errors["all"][fullest.index].isna().any():
        inputs = "Some properties are undefined at a step. With the largest set that it could use,"
    outcome = (
        f"did better than simply holding the last known value in {wins:,} of {len(fullest):,} cases"
    )
    if len(fullest) == 1:
        outcome = f"did {'' if wins else 'no '}better than simply holding the last known value"
    yield (
        "A random forest learned visibility disparity from the first 60% of steps, and predicted "
        f"the rest from the network. {inputs} it {outcome}. A forest cannot predict beyond the "
        "values that it has seen, so it lags behind any trend."
    )


def on_effects(results: Results, baseline: str) -> dict[str, list[str]]:
    """By comparison, at the largest k."""
    assert results.effects is not None
    together = f"Compared with {baseline}"
    if results.effects.empty:
        why = "no recommender has all its replicates both there and in another arm"
        return {together: [f"There are no effects: {why}."]}
    table = last_effects(results)
    measures = main_effects(table, results.schema)
    caveat = ["With one replicate there are no intervals, so these differences may be chance."]
    caveat *= bool(table["low"].isna().all())
    arms = table.groupby(["arm", *results.swept], sort=False, dropna=False)
    if arms.ngroups > MOST_ARMS_AND_POINTS:
        each = (_overall(table[table["measure"] == m], m, results) for m in measures)
        return {together: [*each, *caveat]}
    return {
        f"{arm} compared with {baseline}{_point(results.swept, values)}": [
            *_of_one_arm(rows, measures, results),
            *caveat,
        ]
        for (arm, *values), rows in arms
    }


def _point(keys: list[str], values: list[Any]) -> str:
    """Named after both arms, since one of them may have discarded the key."""
    told = [f"{key} is {spelled(v)}" for key, v in zip(keys, values, strict=True) if pd.notna(v)]
    return f", where {listed(told)}" if told else ""


def _overall(effects: pd.DataFrame, measure: str, results: Results) -> str:
    sizes = extremes(effects["effect"].set_axis(names_of(effects, results.keys)), measure)
    share = f"{_is_significant(effects).sum():,} of {counted(len(effects), 'comparison')}"
    when = f" {at_step(effects['step'])}" * bool(results.whole["step"].any())
    name = in_a_sentence(measure, results.schema)
    return f"The difference in {name}{when} was {sizes}. It is significant in {share}."


def _of_one_arm(effects: pd.DataFrame, measures: list[str], results: Results) -> Iterator[str]:
    uncertain, has_steps = [], results.whole["step"].any()
    for measure in measures:
        rows = effects[effects["measure"] == measure]
        is_told = _is_significant(rows) | rows["low"].isna()
        when = f" {at_step(rows['step'])}" if has_steps else ""
        if is_told.any():
            label = results.schema[measure].label
            lone = rows["recommender"][rows["low"].isna() & effects["low"].notna().any()]
            doubt = f" Under {listed(lone)}, only one replicate has it, so that may be chance."
            yield f"{label}{when} was {_differences(rows, is_told, measure)}." + doubt * any(lone)
        elif len(rows):
            uncertain.append(in_a_sentence(measure, results.schema) + when)
    if uncertain:
        yield f"There was no significant difference in {listed(uncertain)}."


def _differences(effects: pd.DataFrame, is_told: pd.Series, measure: str) -> str:
    sizes = [
        f"{difference(abs(size), measure)} {'lower' if size < 0 else 'higher'}"
        if round(size, decimals(measure, size))
        else "about the same"
        for size in effects["effect"][is_told]
    ]
    alike = effects["recommender"][is_told].groupby(np.array(sizes), sort=False)
    clauses = [f"{size} under {listed(names)}" for size, names in alike]
    if not is_told.all():
        clauses.append(
            f"not significantly different under {listed(effects['recommender'][~is_told])}"
        )
    return "; ".join(clauses)


def _is_significant(effects: pd.DataFrame) -> pd.Series:
    """Beyond chance, and beyond rounding."""
    return (effects["low"] > 1e-9) | (effects["high"] < -1e-9)
