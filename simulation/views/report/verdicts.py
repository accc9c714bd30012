"""What the correlations, the forecast and the effects say, or why they say nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics import correlations, forecast
from simulation.experiment.results import Results
from simulation.views.analysis import correlated, main_effects
from simulation.views.figures import MOST_ARMS_AND_POINTS, headline, last_effects
from simulation.views.glossary import LABELS
from simulation.views.report.wording import (
    counted,
    decimals,
    extremes,
    in_a_sentence,
    listed,
    number,
)
from simulation.views.style import names_of


def on_correlations(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), correlations.FEWEST_STEPS
    if steps < fewest:
        yield f"Correlations need at least {fewest} steps, and this study has {steps}."
        return
    table = headline(results.correlations())
    of_network, (main, _) = correlated(table)
    table = table[table["network_measure"].isin(of_network) & (table["list_measure"] == main)]
    levels, changes = (table[table["series"] == series] for series in correlations.SERIES)
    if levels["spearman"].isna().all():
        yield "There are no correlations, because the network or its lists never changed."
        return
    of_levels, of_changes = (_significant(each) for each in (levels, changes))
    yield (
        f"Each network property was set against {in_a_sentence(main)}, "
        f"for each recommender and setting. Of these correlations, {of_levels}."
    )
    if changes["spearman"].isna().all():
        yield "Their step-to-step changes are too few, or too even, to be correlated."
    else:
        yield (
            f"Of the step-to-step changes, {of_changes}. Any two things that both trend are "
            "correlated, so the changes are the better guide; chance alone gives at least 1 in 20."
        )
    if levels["spearman"].isna().any():
        yield "A measure that is constant has no correlation, and is left blank."


def _significant(table: pd.DataFrame) -> str:
    p = table["spearman_p"].dropna()
    counts = table["network_measure"][
        table["spearman_p"] < correlations.SIGNIFICANCE
    ].value_counts()
    most = listed(map(in_a_sentence, counts.index[counts == counts.max()]), most=5)
    verb = "is" if counts.sum() == 1 else "are"
    return f"{counts.sum():,} of {len(p):,} {verb} significant{most and f', most often for {most}'}"


def on_forecast(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), forecast.FEWEST_STEPS
    if steps < fewest:
        yield f"A forecast needs at least {fewest} steps, and this study has {steps}."
        return
    table = headline(results.forecast())
    errors = table.assign(run=table.groupby(results.keys, dropna=False).ngroup())
    errors = errors.pivot(index="run", columns="inputs", values="rmse")
    usable = errors.dropna(subset=["all", forecast.LAST_VALUE])
    if usable.empty:
        yield "There is no forecast: visibility disparity or the network is constant or undefined."
        return
    wins = (usable["all"] < usable[forecast.LAST_VALUE]).sum()
    yield (
        "A random forest learned visibility disparity from the first 60% of steps, and predicted "
        "the rest from the network. With all ten properties it did better than simply holding the "
        f"last known value in {wins:,} of {counted(len(usable), 'case')}. A forest cannot predict "
        "beyond the values that it has seen, so it lags behind any trend."
    )


def on_effects(results: Results, baseline: str) -> dict[str, list[str]]:
    """By comparison, at the last step and the largest k."""
    assert results.effects is not None
    together = f"Compared with {baseline}"
    if results.effects.empty:
        return {together: ["There are no effects: no arm shares a recommender's runs with it."]}
    table = last_effects(results)
    measures = main_effects(table)
    caveat = ["With one replicate there are no intervals, so these differences may be chance."]
    caveat *= bool(table["low"].isna().all())
    arms = table.groupby(names_of(table, ["arm", *results.swept]), sort=False)
    if arms.ngroups > MOST_ARMS_AND_POINTS:
        each = (_overall(table[table["measure"] == m], m, results.keys) for m in measures)
        return {together: [*each, *caveat]}
    when = ", at the last step" if table["step"].any() else ""
    return {
        f"{arm} compared with {baseline}{when}": [*_of_one_arm(rows, measures), *caveat]
        for arm, rows in arms
    }


def _overall(effects: pd.DataFrame, measure: str, keys: list[str]) -> str:
    sizes = extremes(effects["effect"].set_axis(names_of(effects, keys)), measure)
    clear = f"{_is_clear(effects).sum():,} of {counted(len(effects), 'comparison')}"
    return f"The difference in {in_a_sentence(measure)} was {sizes}. It is clear in {clear}."


def _of_one_arm(effects: pd.DataFrame, measures: list[str]) -> Iterator[str]:
    unclear = []
    for measure in measures:
        rows = effects[effects["measure"] == measure]
        is_told = _is_clear(rows) | rows["low"].isna()
        if is_told.any():
            yield f"{LABELS[measure]} was {_differences(rows, is_told, measure)}."
        elif len(rows):
            unclear.append(in_a_sentence(measure))
    if unclear:
        yield f"There was no clear difference in {listed(unclear)}."


def _differences(effects: pd.DataFrame, is_told: pd.Series, measure: str) -> str:
    sizes = [
        f"{number(abs(size), measure)} {'lower' if size < 0 else 'higher'}"
        if round(size, decimals(measure))
        else "about the same"
        for size in effects["effect"][is_told]
    ]
    alike = effects["recommender"][is_told].groupby(np.array(sizes), sort=False)
    clauses = [f"{size} under {listed(names)}" for size, names in alike]
    if not is_told.all():
        clauses.append(f"not clearly different under {listed(effects['recommender'][~is_told])}")
    return "; ".join(clauses)


def _is_clear(effects: pd.DataFrame) -> pd.Series:
    """Beyond chance, and beyond rounding."""
    return (effects["low"] > 1e-9) | (effects["high"] < -1e-9)
