"""What a reader must know of networks that are not the real one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics.scale import negligible
from metrics.series import mean_of_all
from simulation.loop.schema import PROJECTED
from simulation.scenario.sweep import spelled
from simulation.views.labels import in_a_sentence, listed
from simulation.views.quantities import amount, range_of
from simulation.views.verdict.evidence import Evidence

_MOST_TOLD = 3
_NOT_SET_BY_BBA = ("cc", "deg", "deg_mr", "degree_gini")


def projection(evidence: Evidence) -> Iterator[str]:
    """It comes before the answer, which would otherwise pass for history."""
    table = evidence.all_users
    if PROJECTED not in table or (rows := table[table[PROJECTED]]).empty:
        return
    first = rows.loc[rows.groupby(evidence.setting_names)["step"].idxmin()]
    arms = list(rows["arm"].unique())
    where = f" in {listed(arms)}" * (len(arms) < table["arm"].nunique())
    yield (
        f"From {listed(first['time'].unique(), _MOST_TOLD)} on, the network{where} is projected, "
        "and not observed. It assumes that people join and link as they lately did. The intervals "
        "leave out that error, which `fairloop backtest` measures."
    )
    last = table.groupby("arm")["step"].max()
    for arm, other in evidence.results.baselines.items():
        if arm in arms and last.get(other, last[arm]) < rows["step"][rows["arm"] == arm].min():
            yield f"No comparison covers the projected steps of {arm}, as {other} ends before them."


def not_held(evidence: Evidence) -> Iterator[str]:
    """Where `relabel` changed more than it was asked to: the worst case of each measure."""
    cases = evidence.results.manifest.get("not_held", [])
    for name in dict.fromkeys(case["measure"] for case in cases):
        own = [case for case in cases if case["measure"] == name]
        worst = max(own, key=lambda case: np.ptp(case["values"]))
        before, after = (amount(value, name) for value in worst["values"])
        where = ", ".join(filter(None, [worst["arm"], spelled(tuple(worst["point"].items()))]))
        where = f"in {len(own):,} settings. In {where} it" if len(own) > 1 else f"in {where}. It"
        yield (
            f"Relabelling could not hold the {in_a_sentence(name)} {where} went from {before} to "
            f"about {after}, so some of a difference may be due to that."
        )


def transforms(evidence: Evidence) -> Iterator[str]:
    results, settings = evidence.results, evidence.settings
    if results.placebos:
        yield (
            "Any swap of links destroys triangles, which moves recommenders whatever the mixing. "
            "So a rewired arm is read against its placebo, which has as many swaps and the mixing "
            "as it was. "
            + (
                f"What else an arm changes is in its placebo too, so the effects of "
                f"{listed(mixed)} are those of that change and of swapping together."
                if (mixed := sorted(set(results.placebos.values()) - evidence.pure_placebos))
                else "A placebo's own effects are those of swapping alone."
            )
        )
    elif any(each.network.get("rewire") for each in settings):
        yield (
            "Rewiring destroys triangles too, and the more so the further its target is. Without "
            "a placebo, a difference between such networks need not come of their mixing."
        )
    read = (each.get("features", {}) for each in results.manifest["inputs"].values())
    networks = (each.network for each in settings if each.network.get("rewire"))
    if any(read) and any(each.get("features") != "none" for each in networks):
        yield (
            "Rewiring leaves people's features as they are. A recommender that reads them, such as "
            "gcn, may go by those more than by the new links; `features: none` would show it."
        )
    if any(each.network.get("relabel") for each in settings):
        yield (
            "A relabelled network has the real links, with other people in each group. It shows "
            "what that does to the lists, and not how such people would have linked."
        )


def beside_the_real(evidence: Evidence) -> pd.DataFrame:
    """A row for each setting that has a `node_pool`, and before it one for that pool."""
    rows: dict[str, pd.Series] = {}
    table, swept = evidence.all_users, evidence.results.swept
    for pool in evidence.results.manifest.get("node_pools", []):
        runs = table[(table["arm"] == pool["arm"]) & (table["step"] == pool["step"])]
        for key in pool["point"].keys() & set(swept):
            runs = runs[runs[key] == pool["point"][key]]
        if len(runs):
            real = pd.Series(pool["measures"], dtype=float)
            rows.setdefault(f"The real network{pool['time'] and ', '}{pool['time']}", real)
            own = mean_of_all(runs[real.index].astype(float).groupby(runs["arm"])).iloc[0]
            rows[evidence.setting_names[runs.index[0]]] = own
    return pd.DataFrame(rows).T


def stand_in(evidence: Evidence) -> Iterator[str]:
    """A simulated network takes only features from its pool."""
    if (rows := beside_the_real(evidence)).empty:
        return
    real, others = rows.iloc[0], rows[rows.index.isin(evidence.setting_names)]
    told = [
        f"the {in_a_sentence(name)} is {range_of(others[name], name)} "
        f"(really {amount(real[name], name)})"
        for name in _NOT_SET_BY_BBA
        if (others[name] - real[name]).abs().max() > 10 * negligible(name, real[name])
    ]
    if told:
        yield (
            f"The simulated networks are not the real one: {listed(told)}. "
            "A difference from the real network may come of that alone; `relabel` and `rewire` "
            "change the real one itself."
        )
