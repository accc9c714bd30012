"""How fair some lists were, where there is nothing to compare them with but chance."""

from collections.abc import Iterator

import pandas as pd

from metrics.overall import fair_values
from simulation.loop.schema import has_many_groups
from simulation.views.labels import listed
from simulation.views.quantities import amount, extremes, range_of
from simulation.views.verdict.words import Words, sentence

_SEGREGATED = 0.1


def levels(means: pd.DataFrame, words: Words, when: str = "") -> Iterator[str]:
    """`means` has a column per measure, and a row for each thing compared, under its name."""
    main = words.schema.main
    if main not in means or (means := means[means[main].notna()]).empty:
        yield sentence(f"{when}{words.phrase(main)} is undefined: there were no lists to measure")
        return
    if "mv" in means and means["mv"].notna().all():
        shares = f"{extremes(means['mv'], 'mv')}, against {range_of(means['mr'], 'mr')} of people"
        yield sentence(f"{when}{words.phrase('mv')} was {shares}")
        when = ""
    chance = ", where 0 is fair" * (main == "delta_gap")
    if (random := words.schema[main].chance) in means:
        chance = f", where random lists would have {range_of(means[random], main)}"
    yield sentence(f"{when}{words.phrase(main)} was {extremes(means[main], main)}{chance}")
    yield from segregation(means, words)
    yield from chosen_measures(means, words)


def segregation(means: pd.DataFrame, words: Words) -> Iterator[str]:
    """A fair share overall can hide that the two groups see different lists."""
    sides = means.reindex(columns=["mv_minority_users", "mv_majority_users"])
    gaps = sides.diff(axis="columns").iloc[:, 1].abs()
    if gaps.max() >= _SEGREGATED:
        own, others = (amount(value, "mv") for value in sides.iloc[gaps.argmax()])
        under = f", most of all for {gaps.idxmax()}" * (len(means) > 1)
        groups = "groups" if has_many_groups(means) else "two groups"
        yield (
            f"The {groups} saw different lists{under}: {words.minority} had {own} of the places "
            f"in its own lists, and {others} in {words.rest}."
        )


def chosen_measures(means: pd.DataFrame, words: Words) -> Iterator[str]:
    """Those that the setting `measures` names."""
    for name, measure in words.schema.extra.items():
        if (has := means[name].notna()).any():
            fair = fair_values(means[has], measure)
            would = f", where {range_of(fair, name)} would be fair" if fair.notna().any() else ""
            only = "" if has.all() else f" for {listed(means.index[has])}"
            yield f"{measure.label} was {extremes(means[name], name)}{only}{would}."
        if not has.all():
            which = listed(means.index[~has])
            yield f"{measure.label} had no value then for {which}, in one replicate or more."


def short_lists(table: pd.DataFrame, words: Words) -> Iterator[str]:
    if (most := table["short_lists"].max()) > 0:
        yield f"Up to {most:,.0f} lists were shorter than {words.k}, and count as they are."


def with_direction(table: pd.DataFrame) -> Iterator[str]:
    if "reciprocity" in table and table["reciprocity"].notna().any():
        where = "Links are" if table["reciprocity"].notna().all() else "Where links are"
        so = "so " * (where == "Links are")
        yield f"{where} directed, {so}a list holds people to follow, and a degree counts followers."
