"""The answer where one arm is followed over time."""

from collections.abc import Iterator

import pandas as pd

from simulation.loop.schema import PROJECTED
from simulation.views.quantities import amount, extremes, range_of
from simulation.views.verdict.accounts import fairness_lines
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.group_size import by_group_size
from simulation.views.verdict.levels import levels
from simulation.views.verdict.moves import HARMED, established
from simulation.views.verdict.verdict import Account, Line
from simulation.views.verdict.words import capitalised, gains_and_harms, sentence

_NOTABLE = 0.02


def over_time(evidence: Evidence) -> tuple[list[str], list[Account]]:
    """Of a study of one setting: from its first step to its last, and how it ends."""
    rows, runs = evidence.trends, evidence.all_users
    ending = " ".join([*_at_the_end(evidence, runs), *_at_the_top(evidence)])
    if rows.empty:
        return [*_offers(evidence), ending], []
    first, last = (runs[runs["step"] == step] for step in (0, runs["step"].max()))
    period = f"From {_when(first, runs)} to {_when(last, runs)}"
    told = [f"{period}, {clause}." for clause in by_group_size(evidence, first, last)]
    opening = "Allowing for group size," if told else f"{period},"
    subject = "the system" if evidence.has_feedback else "the recommendations"
    outcomes = rows[[evidence.is_outcome(name) for name in rows["measure"]]]
    change = [f"{opening} {subject} {evidence.words.outcome(outcomes, 'grew')}."]
    judged = pd.concat(gains_and_harms(outcomes))
    if len(moved := evidence.of_the_first_measure(judged)):
        change.append(sentence(evidence.words.moved(moved)))
    if len(judged) > len(moved):
        change += evidence.words.gains_and_harms(outcomes)
    answer = [*_offers(evidence), *_whole_run_share(evidence), *told, " ".join(change), ending]
    return answer, [Account(period, fairness_lines(rows, evidence))]


def drift(evidence: Evidence, arm: str) -> Iterator[str]:
    """What feedback did to the network in the baseline, which effects alone do not tell."""
    own = [each for each in evidence.settings if each.arm == arm]
    if len(own) != 1 or not own[0].feedback or evidence.steps == 1:
        return
    setting = evidence.setting_names[evidence.all_users["arm"] == arm].iloc[0]
    rows = established(evidence.trends[evidence.trends["setting"] == setting])
    network = [n for n in evidence.judged if evidence.schema[n].of == "network" and n != "mr"]
    for found in (rows[rows["standing"] == HARMED], rows):
        if measure := next((name for name in network if name in found["measure"].array), ""):
            # With any that moved the other way, or one recommender would stand for all.
            told = evidence.words.moved(rows[rows["measure"] == measure], with_fair=False)
            yield f"Over the run of {arm} itself, {told}."
            return


def each_on_its_own(evidence: Evidence) -> Iterator[Account]:
    """How each arm and sweep point changed over time, and how it ended."""
    for setting, runs in evidence.all_users.groupby(evidence.setting_names, sort=False):
        lines = fairness_lines(evidence.trends[evidence.trends["setting"] == setting], evidence)
        lines += (Line("Level", told) for told in _at_the_end(evidence, runs))
        period = ", from the first step to the last" * bool(runs["step"].any())
        yield Account(f"{setting}{period}", lines)


def _offers(evidence: Evidence) -> Iterator[str]:
    told: list[str] = []
    for name, rows in evidence.overall.dropna(subset="value").groupby("measure"):
        values = extremes(rows.set_index("recommender")["value"], str(name))
        if name == "offered_minority":
            people = range_of(rows["fair"], "mr")
            told.insert(
                0, f"{evidence.words.phrase(name)} was {values}, against {people} of people"
            )
        elif name == "accepted":
            told.append(f"accepted offers came to {values}")
    yield from [f"Over the whole run, {'; and '.join(told)}."] * bool(told)


def _whole_run_share(evidence: Evidence) -> Iterator[str]:
    """The first and last steps can both be fair, and all those between them not."""
    rows, words = evidence.overall[evidence.overall["measure"] == "mv"], evidence.words
    below, above = rows["fair"] - rows["value_high"], rows["value_low"] - rows["fair"]
    for side, margin in {"less": below, "more": above}.items():
        is_off = (margin > 0) & ((rows["value"] - rows["fair"]).abs() >= _NOTABLE)
        if len(own := rows[is_off]) and not evidence.has_feedback:
            share = extremes(own.set_index("recommender")["value"], "mv")
            yield (
                f"Over the whole run, {words.minority} had {side} than its share"
                f"{words.under(own['recommender'])}. {capitalised(words.phrase('mv'))} was "
                f"{share}, against {range_of(own['fair'], 'mr')} of people."
            )


def _at_the_top(evidence: Evidence) -> Iterator[str]:
    """A fair share of a long list can hide who is at its top."""
    shares = evidence.results.overall.query("measure == 'mv'").set_index("recommender")
    top, whole = (shares["value"][shares["k"] == k] for k in (shares["k"].min(), evidence.k))
    if (gaps := (top - whole).abs()).max() >= _NOTABLE / 2:
        name, words = gaps.idxmax(), evidence.words
        yield (
            f"Over the run, {words.minority} had {amount(top[name], 'mv')} of the first "
            f"{shares['k'].min()} places{words.under([name])}, and {amount(whole[name], 'mv')} of "
            f"the first {evidence.k}."
        )


def _at_the_end(evidence: Evidence, runs: pd.DataFrame) -> Iterator[str]:
    last = runs[runs["step"] == runs["step"].max()]
    when = f"At {_when(last, runs)}, " if runs["step"].any() else ""
    yield from levels(evidence.means(last), evidence.words, when)
    # A replay's last snapshots have no later links to be judged on.
    for name in ("recall", "mae"):
        if name in runs and len(known := runs[runs[name].notna()]):
            latest = known[known["step"] == known["step"].max()]
            values, at = evidence.means(latest)[name], ""
            if latest["step"].max() < runs["step"].max():
                at = f", last known at {_when(latest, runs)},"
            yield sentence(f"{evidence.words.phrase(name)}{at} was {extremes(values, name)}")


def _when(rows: pd.DataFrame, runs: pd.DataFrame) -> str:
    step, time = rows["step"].iloc[0], rows["time"].iloc[0]
    if beyond := step - runs["step"][runs["time"] == time].min():
        return f"step {step} ({beyond} beyond the data)"
    if PROJECTED in rows and rows[PROJECTED].iloc[0]:
        return f"{time} (projected)"
    return f"step {step}" if str(time) == str(step) else str(time)
