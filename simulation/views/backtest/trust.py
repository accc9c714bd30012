"""Which measures a projection can be trusted on, and how far ahead."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from metrics.scale import negligible
from simulation.study.backtest import Backtest
from simulation.views.labels import counted, in_a_sentence, listed
from simulation.views.quantities import difference
from simulation.views.verdict.verdict import Account, Line, Verdict
from simulation.views.verdict.words import capitalised

TRUSTED, ROUGH, STEADY, UNTRUSTED = "Trusted", "Rough", "Steady", "Untrusted"
_MOST_OF_HOLDING = {TRUSTED: 0.5, ROUGH: 0.8}
"""The largest error, as a share of that of holding the last value."""
_MOST_CUT_OFFS = 0.6
_OF_THE_NETWORK = "nodes edges mr hr assortativity deg_mr cc degree_gini reciprocity"
_OF_LISTS = {"vd": "mv vd vd_excess exposure_gini", "tvd": "impact_ratio tvd exposure_gini"}
_NAMES = {"nodes": "the number of people", "edges": "the number of links"}
_METHOD = (
    "An error is the mean distance from what happened. A measure is trusted as far as its error "
    "is at most half that of holding the last value, and rough up to four fifths, both there and "
    "on the way, and if it beat holding from most cut-offs. So few cut-offs are only a guide."
)
_SCOPE = (
    "This tests the network's own course, without quotas or feedback. It cannot test what a "
    "policy would do, or foresee a change in how people join and link."
)


def shown(backtest: Backtest, table: pd.DataFrame) -> pd.DataFrame:
    """The main measures' rows at the smallest k, each with a `subject`. A network's come once."""
    schema = backtest.schema
    names = [*_OF_THE_NETWORK.split(), *_OF_LISTS[schema.main].split(), *schema.extra]
    rows = table[(table["k"] == table["k"].min()) & table["measure"].isin(names)]
    is_shared = rows["measure"].isin(schema.side("network", names))
    rows = rows[~is_shared | (rows["recommender"] == rows["recommender"].iloc[0])]
    under = (" under " + rows["recommender"]).where(~is_shared, "")
    subjects = rows["measure"].map(lambda name: _NAMES.get(name) or in_a_sentence(name, schema))
    rows = rows.assign(subject=subjects + (under if table["recommender"].nunique() > 1 else ""))
    return rows.sort_values("measure", key=lambda own: own.map(names.index), kind="stable")


def standings(backtest: Backtest) -> pd.DataFrame:
    """For each subject: its `standing`, and its errors at the `ahead` up to which that holds."""
    subjects = shown(backtest, backtest.errors).groupby("subject", sort=False)
    return pd.DataFrame([_standing(rows.sort_values("ahead")) for _, rows in subjects])


def _standing(rows: pd.DataFrame) -> dict[str, Any]:
    last, misses = rows.iloc[-1], rows[["error", "error_holding"]]
    for standing, most in _MOST_OF_HOLDING.items():
        there, so_far = (e["error"] <= most * e["error_holding"] for e in (misses, misses.cumsum()))
        holds = there & so_far & (rows["beat_holding"] >= _MOST_CUT_OFFS)
        if holds.any():
            return rows[holds].iloc[-1].to_dict() | {"standing": standing}
    is_steady = misses.max(axis=None) < negligible(last["measure"], last["actual"])
    return last.to_dict() | {"standing": STEADY if is_steady else UNTRUSTED}


def backtest_verdict(backtest: Backtest) -> Verdict:
    rows, periods = standings(backtest), int(backtest.errors["ahead"].max())
    verdict = Verdict(f"How far can this network be projected, up to {counted(periods, 'period')}?")
    trusted = rows[rows["standing"] == TRUSTED]
    for ahead, own in list(trusted.groupby("ahead"))[::-1]:
        far = "all " * (ahead == periods > 1) + counted(ahead, "period")
        verdict.answer.append(f"Can be trusted {far} ahead: {listed(own['subject'], 30)}.")
    verdict.answer += ["No measure can be trusted."] * trusted.empty
    for standing, opening in {
        ROUGH: "Only a rough guide",
        STEADY: "Hardly moved, so a projected change would mean little",
        UNTRUSTED: "Cannot be trusted, being little or no better than holding the last value",
    }.items():
        if len(own := rows[rows["standing"] == standing]):
            limit = (" (" + own["ahead"].astype(str) + " ahead)").where(own["ahead"] < periods, "")
            verdict.answer.append(f"{opening}: {listed(own['subject'] + limit, 30)}.")
    if straight := int((rows["error_line"] <= rows["error"]).sum()):
        verdict.answer.append(
            f"A straight line was at least as close on {straight} of these {len(rows)}. What a "
            "projection adds there is a network for policies to act on."
        )
    verdict.answer += _coverage(shown(backtest, backtest.errors))
    cut_offs = list(backtest.projections["cut_off"].unique())
    heading = f"Projected from {listed(cut_offs)}; lists of {backtest.errors['k'].min()}"
    lines = [Line(row.standing, _account(row)) for row in rows.itertuples()]
    verdict.accounts.append(Account(heading, lines))
    verdict.notes += [_METHOD, _SCOPE]
    return verdict


def _account(row: Any) -> str:
    error, holding, line = (
        difference(size, row.measure, signed=False)
        for size in (row.error, row.error_holding, row.error_line)
    )
    way = "high" if row.bias > 0 else "low"
    always = f", always too {way}" * bool(abs(row.bias) >= row.error * (1 - 1e-9) > 0)
    return (
        f"{capitalised(row.subject)}: {row.ahead} ahead it was off by {error}{always}; holding by "
        f"{holding}, and a straight line by {line}."
    )


def _coverage(errors: pd.DataFrame) -> Iterator[str]:
    if (covered := errors["covered"].dropna()).empty:
        yield "With one replicate there are no intervals to check."
        return
    share = (covered * errors["cut_offs"]).sum() / errors["cut_offs"][covered.index].sum()
    advice = " They are too narrow: go by the errors here." * bool(share < 0.85)
    yield f"The replicates' 95% intervals held what happened in {share:.0%} of cases.{advice}"
