"""A mean over the run hides an effect that built up, came late or has worn off."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simulation.views.quantities import amount, interval
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.moves import established, for_all_users
from simulation.views.verdict.words import fair_moved

_NOTABLY = 0.4
"""By how much of itself an effect must differ at the last step, for that to be told too."""


def timing(rows: pd.DataFrame, evidence: Evidence) -> str:
    """Of one policy's `moves`: a sentence if its re-ranker applied for only a part of the run."""
    rerank = evidence.settings_of(rows.head(1))[0].rerank
    start, stop = rerank.get("start") or 0, rerank.get("stop") or evidence.steps
    ends = {f"began at step {start}": start > 0, f"was off from step {stop}": stop < evidence.steps}
    told = " and ".join(clause for clause, holds in ends.items() if holds)
    return told and f"The quota {told}."


def at_the_last_step(rows: pd.DataFrame, evidence: Evidence) -> Iterator[str]:
    """Of one policy's `moves` of fairness."""
    rows, words = for_all_users(rows), evidence.words
    if evidence.steps == 1 or rows.empty:
        return
    of_lists = [name for name in evidence.judged if evidence.schema[name].over_steps == "mean"]
    when, averaged = timing(rows, evidence), rows[rows["measure"].isin(of_lists)]
    averaged = evidence.of_the_first_measure(averaged if when else established(averaged))
    if averaged.empty:
        return
    name, keys = averaged["measure"].iloc[0], ["policy", "recommender"]
    of_the_run = averaged[keys].assign(of_the_run=averaged["effect"])
    ends = for_all_users(evidence.effects_at_the_end(name)).merge(of_the_run, on=keys)
    change = (ends["effect"] - ends["of_the_run"]).abs()
    if len(ends := ends if when else ends[change > _NOTABLY * ends["of_the_run"].abs()]):
        told = words.each(ends, _against, change[ends.index], "it differs from the run's mean too")
        fair = words.fair(ends) * fair_moved(ends)
        yield f"{when} At the last step, {words.phrase(name)} was {told}{fair}.".strip()
    lasting = established(rows[~rows["measure"].isin([*of_lists, "offered_minority"])])
    if "off" in when and len(lasting):
        moved = (lasting["gap_after"] - lasting["gap_before"]).abs()
        most = lasting[lasting["measure"] == lasting["measure"][moved.idxmax()]]
        told = words.each(most, _against, moved[most.index])
        name = words.phrase(most["measure"].iloc[0])
        yield f"What lasted most in the network: {name} was {told}."


def _against(row: Any) -> str:
    values = f"{amount(row.after, row.measure)} against {amount(row.before, row.measure)}"
    is_plain = pd.isna(row.low) or abs(row.low - row.gap_low) > 1e-9  # where fair differs
    return values if is_plain else f"{values} ({interval(row.low, row.high, row.measure)})"
