"""The main findings about the measures, as sentences computed from them."""

from collections.abc import Iterator

import pandas as pd

from metrics.catalog import BUILT_IN
from metrics.effects import paired_effects
from metrics.measure import Measure
from metrics.series import mean_of_all
from simulation.loop.schema import Schema
from simulation.study.results import Results
from simulation.views.figures import MOST_ARMS_AND_POINTS, at_last_step, with_points_as_arms
from simulation.views.labels import at_step, counted, in_a_sentence, listed, names_of
from simulation.views.report.quantities import decimals, extremes, number, percent_range, range_of


def findings(results: Results) -> dict[str, list[str]]:
    """By arm or sweep point; or, if those are many, of all together."""
    schema, main = results.schema, results.schema.main
    table = schema.headline(results.whole)
    table = with_points_as_arms(table, results.swept)
    if (count := table["arm"].nunique()) > MOST_ARMS_AND_POINTS:
        last, compared = at_last_step(table, results.keys), ["arm", "recommender"]
        means = _means(last, schema, names_of(last, compared))
        told = [*_at_the_end(means, schema, _lists(table)), *_utility(table, main, compared)]
        return {f"Across all {count:,} settings": told}
    sentences = {}
    for arm, runs in table.groupby("arm", sort=False):
        first, last = (
            _means(runs[runs["step"] == step], schema, runs["recommender"])
            for step in (0, runs["step"].max())
        )
        over_time = _over_time(runs, main, first, last) if runs["step"].any() else ()
        sentences["" if count == 1 and arm == "default" else str(arm)] = [
            *over_time,
            *_at_the_end(last, schema, _lists(runs)),
            *_utility(runs, main, ["recommender"]),
            *_by_user_group(results, runs),
        ]
    return sentences


def audit_findings(results: Results) -> dict[str, list[str]]:
    table, by = results.metrics, results.manifest["audit"]["by"]
    table = table[table["k"] == table["k"].max()]
    table = table.set_index(names_of(table, by) if by else pd.Index(["all"]))
    parts = f"Across {counted(len(table), 'part')}, by {listed(by)}" if by else ""
    return {parts: list(_at_the_end(table, results.schema, f"In lists of {table['k'].iloc[0]:,}"))}


def _means(table: pd.DataFrame, schema: Schema, names: pd.Series) -> pd.DataFrame:
    measures = table.filter(BUILT_IN | schema.extra).astype(float)
    return mean_of_all(measures.groupby(names, sort=False))


def _over_time(
    runs: pd.DataFrame, main: str, first: pd.DataFrame, last: pd.DataFrame
) -> Iterator[str]:
    if clauses := _trends(runs, main, first[main], last[main]):
        yield f"From the first step to the last, {in_a_sentence(main)} {'; '.join(clauses)}."
    if main != "vd":
        return
    change = (last - first).round(3)
    if change["vd_random"].abs().max() >= 0.005:
        cause = ""
        if change["mr"].any():
            cause = (
                f", while the minority's share of people was {percent_range(first['mr'])} at first "
                f"and {percent_range(last['mr'])} at last"
            )
        yield (
            f"The disparity of random lists changed by {range_of(change['vd_random'], signed=True)}"
            f"{cause}. What the recommenders add to that changed by "
            f"{range_of(change['vd_excess'], signed=True)}."
        )
    if change["hr"].abs().max() >= 0.005:
        yield (
            f"Links within a group made up {percent_range(first['hr'])} of all at first, and "
            f"{percent_range(last['hr'])} at last. By chance they would make up "
            f"{percent_range(first['hr_random'])} at first, and "
            f"{percent_range(last['hr_random'])} at last."
        )


def _trends(runs: pd.DataFrame, main: str, first: pd.Series, last: pd.Series) -> list[str]:
    """A change counts if the 95% confidence interval of the replicates' own leaves out 0."""
    ends = runs[runs["step"].isin([0, runs["step"].max()])]
    ends = ends.assign(arm=ends["step"].astype(str))
    changes = paired_effects(ends, "0", ["recommender"], [main]).set_index("recommender")
    by_verb: dict[str, list[str]] = {}
    for name in (last - first).dropna().index:
        low, effect, high = changes.loc[name, ["low", "effect", "high"]]
        if pd.isna(low):
            verb = "went, in the one replicate,"
        elif low <= 0 <= high or not round(effect, decimals(main)):
            verb = "made no significant change, going"
        else:
            verb = "rose" if effect > 0 else "fell"
        values = f"from {number(first[name], main)} to {number(last[name], main)} under {name}"
        by_verb.setdefault(verb, []).append(values)
    significant_first = sorted(by_verb, key=lambda verb: verb not in ("rose", "fell"))
    return [f"{verb} {listed(by_verb[verb])}" for verb in significant_first]


def _lists(runs: pd.DataFrame) -> str:
    when = "At the last step, in" if runs["step"].any() else "In"
    return f"{when} lists of {runs['k'].iloc[0]:,}"


def _at_the_end(means: pd.DataFrame, schema: Schema, lists: str) -> Iterator[str]:
    """`means` has a row for each thing that is compared, under its name."""
    means = means[means[main := schema.main].notna()]
    if means.empty:
        yield f"{lists}, {in_a_sentence(main)} is undefined: there were no lists to measure."
        return
    chance = ""
    if "vd_random" in means:
        chance = f", where random lists would have {range_of(means['vd_random'])}"
    yield f"{lists}, {in_a_sentence(main)} was {extremes(means[main], main)}{chance}."
    if main == "vd":
        yield (
            f"The minority was {percent_range(means['mr'])} of people, and had "
            f"{percent_range(means['mv'])} of the places in lists."
        )
        yield from _segregation(means)
    for name, measure in schema.extra.items():
        if (has := means[name].notna()).any():
            under = "" if has.all() else f" for {listed(means.index[has])}"
            told = f"{extremes(means[name], name)}{under}{_fair_at(means[has], measure)}"
            yield f"{measure.label} was {told}."
        if not has.all():
            which = listed(means.index[~has])
            yield f"{measure.label} had no value then for {which}, in one replicate or more."
    if (short := means["short_lists"].max()) > 0:
        yield f"Up to {short:,.0f} lists were shorter than that, and are measured as they are."


def _fair_at(means: pd.DataFrame, measure: Measure) -> str:
    fair = pd.Series(means.get(measure.fair) if isinstance(measure.fair, str) else measure.fair)
    return f", where {range_of(fair, measure.name)} would be fair" if fair.notna().any() else ""


def _utility(runs: pd.DataFrame, main: str, keys: list[str]) -> Iterator[str]:
    """A replay's last snapshots have no later links to be judged on."""
    measure = "hits_eligible" if main == "vd" else "coverage"
    last = at_last_step(runs[runs[measure].notna()], keys)
    whole = last.groupby(keys)["replicate"].transform("size") == runs["replicate"].nunique()
    if len(last := last[whole]):
        values = last[measure].groupby(names_of(last, keys), sort=False).mean()
        when = f" {at_step(last['step'])}" if runs["step"].any() else ""
        yield f"The {in_a_sentence(measure)}{when} was {extremes(values, measure)}."


def _by_user_group(results: Results, runs: pd.DataFrame) -> Iterator[str]:
    """On ratings, the mean of all users can hide that a quota overshoots for some."""
    if not results.schema.parts:
        return
    keys = [*results.keys, "replicate", "step", "k"]
    table = results.whole.loc[runs.index[runs["step"] == runs["step"].max()], keys]
    table = table.merge(results.whole).query("user_group != 'all'")
    lifts = mean_of_all(table.groupby(["user_group", "recommender"], sort=False)["delta_gap"])
    groups = lifts.dropna().groupby("user_group", sort=False)
    if told := [f"{range_of(each, 'delta_gap')} for {group}" for group, each in groups]:
        yield f"By how mainstream the users' taste is, the lift was {'; '.join(told)}."


def _segregation(means: pd.DataFrame) -> Iterator[str]:
    """A fair share overall can hide that the two groups see different lists."""
    gaps = (means["mv_minority_users"] - means["mv_majority_users"]).abs()
    if gaps.max() >= 0.1:
        most = means.loc[[gaps.idxmax()]]
        under = f", most of all for {gaps.idxmax()}" * (len(means) > 1)
        yield (
            f"The two groups saw different lists{under}: the minority had "
            f"{percent_range(most['mv_minority_users'])} of the places in its own lists, and "
            f"{percent_range(most['mv_majority_users'])} in the majority's."
        )
