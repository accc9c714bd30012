"""How fair some lists were, where there is nothing to compare them with but chance."""

from collections.abc import Iterator

import pandas as pd

from metrics.overall import fair_values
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
    if "mv" in means:
        shares = f"{extremes(means['mv'], 'mv')}, against {range_of(means['mr'], 'mr')} of people"
        yield sentence(f"{when}{words.phrase('mv')} was {shares}")
        when = ""
    chance = ", where 0 is fair" * (main == "delta_gap")
    if "vd_random" in means:
        chance = f", where random lists would have {range_of(means['vd_random'], 'vd')}"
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
        yield (
            f"The two groups saw different lists{under}: {words.minority} had {own} of the places "
            f"in its own lists, and {others} in the majority's."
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
