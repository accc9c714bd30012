"""What a calibration found, as a verdict and as a page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from simulation.data import pairs
from simulation.study.calibration import Calibration
from simulation.views.labels import listed, quoted
from simulation.views.quantities import percent
from simulation.views.report import setup
from simulation.views.report.layout import Section, page
from simulation.views.report.tables import table_of
from simulation.views.verdict.verdict import Account, Line, Verdict
from simulation.views.verdict.words import capitalised

_MOST_LINES = 12
_NOTABLE = 0.01
_HEADINGS = {
    "acceptance": ("Rank", "The chance of acceptance, where every other rate is 1"),
    "group_rate": ("Group", "Times that, against the group that got the most offers"),
    "cross_group_rate": ("Pair", "Times that, against an offer from the user's own group"),
    "stranger_rate": ("Friends", "Times that, against the fewest mutual friends above none"),
    "mutual_friends_rate": ("Friends", "Times that, against the fewest mutual friends above none"),
}
_NO_EXPERIMENT = (
    "A log is no experiment. Its top ranks hold better matches as well as better places, and a "
    "simulation gives both to whomever a quota moves up. So it may understate a quota's cost."
)
_METHOD = (
    "Brackets hold 95% intervals, which allow for one user's offers being alike. A scenario takes "
    "the estimates as exact; sweep a rate over its interval to see whether that matters."
)


def calibration_verdict(done: Calibration) -> Verdict:
    rows, log = done.estimates, done.log
    verdict = Verdict("What makes people accept an offer?")
    verdict.answer.append(
        f"Of {len(log.accepted):,} offers, {percent(log.accepted.mean())} were accepted. "
        + " ".join(_across_groups(rows))
    )
    if (read := log.inputs["offers"])["rows_dropped"] > _NOTABLE * read["rows_read"]:
        why = listed(
            f"{count:,} with {reason}" for reason, count in read["rows_dropped_for"].items()
        )
        verdict.answer.append(
            f"That leaves out some of the log's {read['rows_read']:,} rows: {why}."
        )
    if done.without_own_offers and "cross_group_rate" in done.feedback:
        verdict.answer.append(
            f"Users of {listed(map(quoted, done.without_own_offers), 4)} were offered their own "
            "group too seldom to tell whether they prefer it, and are taken not to."
        )
    verdict.answer += [" ".join(_by_friends(done)), _on_held_out(done)]
    if len(unknown := rows[rows["estimate"].isna()]):
        verdict.answer.append(
            f"The log cannot tell the rate of {listed(unknown['applies_to'], 4)} from the others, "
            "since they always come together. It is left at 1, and the others hold its effect."
        )
    for (label, heading), own in rows.groupby(rows["setting"].map(_HEADINGS), sort=False):
        lines = [Line(label, _told(row)) for row in own.head(_MOST_LINES).itertuples()]
        more = f"; the first {_MOST_LINES} of {len(own):,}" * (len(own) > _MOST_LINES)
        verdict.accounts.append(Account(heading + more, lines))
    verdict.notes += [*_not_in_the_log(done), _NO_EXPERIMENT, _METHOD]
    return verdict


def calibration_page(done: Calibration, manifest: Mapping[str, Any], settings: Any) -> str:
    rows = done.estimates
    cells = [
        [_estimate(row), *(f"{count:,.0f}" for count in row[-5:])] for row in rows.itertuples()
    ]
    columns = [
        "Estimate",
        "Offers",
        "Accepted",
        "Held-out offers",
        "Of those accepted",
        "Predicted",
    ]
    keys = rows[["setting", "applies_to"]].set_axis(["setting", "for"], axis="columns")
    how = "The prediction for the held-out users is from a fit to the other four fifths."
    section = Section("Every rate", [how], tables=[table_of("Rates", keys, columns, cells)])
    facts = [("Data", setup.what_was_read(manifest))]
    return page(manifest, done.verdict, facts, [section], settings)


def _estimate(row: Any) -> str:
    if pd.isna(row.estimate):
        return "unknown"
    if row.setting == "acceptance":
        return f"{percent(row.estimate)} ({percent(row.low)} to {percent(row.high)})"
    return f"{row.estimate:.2f} ({row.low:.2f} to {row.high:.2f})"


def _told(row: Any) -> str:
    return f"{capitalised(row.applies_to)}: {_estimate(row)}, from {row.offers:,} offers."


def _across_groups(rows: pd.DataFrame) -> Iterator[str]:
    rows = rows[rows["setting"] == "cross_group_rate"].dropna(subset="estimate")
    if rows.empty:
        yield "It cannot compare offers within and across groups, which are left equally welcome."
        return
    sides = {"less": rows[rows["high"] < 1], "more": rows[rows["low"] > 1]}
    for side, own in sides.items():
        if len(own):
            told = listed(
                (f"{r.estimate:.2f} times for {r.applies_to}" for r in own.itertuples()), 4
            )
            yield f"Other things equal, offers across groups were {side} welcome: {told}."
    if not any(map(len, sides.values())):
        yield (
            "Offers across groups are not established to be more or less welcome. A quota's cost "
            "that a scenario derives from their rates may be chance."
        )


def _by_friends(done: Calibration) -> Iterator[str]:
    rows = done.estimates.dropna(subset="estimate")
    rows = rows[rows["setting"].isin(["stranger_rate", "mutual_friends_rate"])]
    if done.log.mutual_friends is None:
        yield (
            "Without edges, mutual friends are left out. Any effect of theirs is then put down to "
            "ranks and groups."
        )
    elif len(own := rows[(rows["high"] < 1) | (rows["low"] > 1)]):
        ends = own.iloc[sorted({0, len(own) - 1})].itertuples()
        told = listed(f"{row.estimate:.2f} times with {row.applies_to}" for row in ends)
        yield f"Mutual friends mattered: {told}."
    else:
        yield "No effect of mutual friends is established."
    if done.log.mutual_friends is not None and "stranger_rate" not in rows["setting"].array:
        yield "The log cannot compare strangers with others, so they are left as welcome as any."


def _on_held_out(done: Calibration) -> str:
    loss = done.held_out.set_index("model")["log_loss"]
    ranks = done.estimates[done.estimates["setting"] == "acceptance"]
    actual, predicted = ranks[["held_out_accepted", "held_out_predicted"]].sum()
    told = (
        f"For a fifth of users, held out of the fit, it predicted {predicted:,.0f} acceptances, "
        f"and there were {actual:,.0f}. Its log loss was {loss['calibrated']:.4f}, against "
        f"{loss['by rank']:.4f} by rank alone and {loss['one rate']:.4f} with one rate for all."
    )
    is_no_better = loss["calibrated"] >= loss["by rank"] and len(ranks) < len(done.estimates)
    return told + " So groups and friends did not help it to predict." * bool(is_no_better)


def _not_in_the_log(done: Calibration) -> Iterator[str]:
    log, shown = done.log, done.feedback["shown"]
    users = len(np.unique(log.users)) / len(log.groups.codes)
    yield (
        "Set `active_share` yourself, to the share of people who get offers in one step; it is 0.2 "
        f"otherwise. Over the whole log, {percent(users)} of people got any."
    )
    if deeper := int((log.ranks > shown).sum()):
        yield (
            f"`shown` is {shown}, the deepest rank that half of all lists reach. A simulation "
            f"makes no offers like the {deeper:,} below it."
        )
    if repeats := len(log.users) - len(pairs.union(pairs.directed(log.users, log.items))):
        yield (
            f"{repeats:,} offers repeat an earlier one, and each counts. A simulation repeats "
            "none unless `repeat_declined` is set."
        )
