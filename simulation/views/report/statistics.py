"""What the correlations and the forecast say, or why they say nothing. Flat series do not count."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from metrics import correlations, forecast
from simulation.study.results import Results
from simulation.views.figures import shown_correlations, shown_forecast
from simulation.views.labels import counted, in_a_sentence, listed, names_of
from simulation.views.quantities import number, span
from simulation.views.verdict.design import settings_of

_SET_BY = {"mr": "minority_ratio", "hr": "homophily_ratio"}


def on_correlations(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), correlations.FEWEST_STEPS
    if steps < fewest:
        yield f"Correlations need at least {fewest} steps, and this study has {steps}."
        return
    table, main = shown_correlations(results), results.schema.main
    table = table[(table["list_measure"] == main) & table["spearman"].notna()]
    table = table.assign(run=names_of(table, results.keys)) if len(table) else table
    levels, changes = (table[table["series"] == series] for series in correlations.SERIES)
    if levels.empty:
        yield (
            f"There are no correlations with {in_a_sentence(main)}: in each run, it or the "
            "network is flat, or defined at too few steps."
        )
        return
    varied = [name for name in _varied(results) if name in levels["network_measure"].array]
    for name in varied:
        own = levels[levels["network_measure"] == name]
        sizes = span(number(value) for value in own["spearman"].agg(["min", "max"]))
        yield (
            f"The scenario varies the {in_a_sentence(name)}. Its correlation with "
            f"{in_a_sentence(main)} over time is {sizes}, in {listed(own['run'], 4, '; ')}."
        )
    if varied:
        yield (
            "Whatever else changes in the network follows from that, so its correlations name no "
            "further cause. Step-to-step changes cannot show a setting that moves in equal steps."
        )
    else:
        yield (
            f"Each network property was set against {in_a_sentence(main)}. "
            f"{_significant(levels, results, 'correlations over time')} "
            f"{_significant(changes, results, 'correlations of step-to-step changes')} Any two "
            "things that both trend are correlated, so the changes are the better guide. About 1 "
            "in 20 is significant by chance alone, and more when each step depends on the last."
        )
    everything = results.whole.groupby(results.keys, dropna=False).ngroups
    if left_out := everything - levels["run"].nunique():
        yield f"Left out as flat or undefined: {left_out:,} of {everything:,} series."


def _varied(results: Results) -> list[str]:
    """The measures whose settings follow a schedule."""
    networks = [each.network for each in settings_of(results)]
    return [name for name, key in _SET_BY.items() if any(_moves(n.get(key)) for n in networks)]


def _moves(schedule: Any) -> bool:
    if isinstance(schedule, Mapping):
        is_ramp = "start" in schedule
        return (
            schedule["start"] != schedule.get("end")
            if is_ramp
            else any(map(_moves, schedule.values()))
        )
    return isinstance(schedule, list) and len(set(schedule)) > 1


def _significant(table: pd.DataFrame, results: Results, what: str) -> str:
    table = table[table["n"] >= correlations.FEWEST_TO_TELL]
    if table.empty:
        return f"The {what} cannot be judged: the steps are too few, or too even."
    is_significant = table["spearman_p"] < correlations.SIGNIFICANCE
    count, verb = is_significant.sum(), "is" if is_significant.sum() == 1 else "are"
    told = f"Of the {what}, {count:,} of {len(table):,} {verb} significant"
    # A property is named only if it stands out in most series, and not by luck in one.
    shares = is_significant.groupby(table["network_measure"], sort=False).mean()
    if count <= 2 * correlations.SIGNIFICANCE * len(table):
        return f"{told}{', about as many as chance would give' * bool(count)}."
    usual = listed(in_a_sentence(name, results.schema) for name in shares.index[shares > 0.5])
    return f"{told}{usual and f'; in most series, those of {usual}'}."


def on_forecast(results: Results) -> Iterator[str]:
    steps, fewest = results.whole["step"].nunique(), forecast.FEWEST_STEPS
    if steps < fewest:
        yield f"A forecast needs at least {fewest} steps, and this study has {steps}."
        return
    if (table := shown_forecast(results)) is None:
        yield "There are too many settings to forecast them all here; `results.forecast()` does."
        return
    errors = table.assign(run=table.groupby(results.keys, dropna=False).ngroup())
    errors = errors.pivot(index="run", columns="inputs", values="rmse")
    sets = errors.reindex(columns=["all", "others", "mr_hr", "mr", "hr"])
    if (fullest := sets.bfill(axis="columns")["all"].dropna()).empty:
        yield "There is no forecast: visibility disparity or the network is flat or undefined."
        return
    wins = (fullest < errors[forecast.LAST_VALUE][fullest.index]).sum()
    inputs = "With all ten properties"
    if errors["all"][fullest.index].isna().any():
        inputs = "Some properties are undefined at a step. With the largest set that it could use,"
    yield (
        "A random forest learned visibility disparity from the first 60% of steps, and predicted "
        f"the rest from the network. {inputs} it did better than simply holding the last known "
        f"value in {wins:,} of {counted(len(fullest), 'case')} where the disparity is not flat. A "
        "forest cannot predict beyond the values that it has seen, so it lags behind any trend."
    )
