"""What a reader must know before acting on the answer."""

from collections.abc import Iterator

import pandas as pd

from simulation.loop.schema import COSTS, PROJECTED
from simulation.views.labels import counted, listed
from simulation.views.quantities import amount, percent
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.indifference import Indifference
from simulation.views.verdict.levels import short_lists, with_direction
from simulation.views.verdict.moves import HARMED, IMPROVED

_OFFERS_THAT_MEET = {"stranger_rate": "of strangers", "cross_group_rate": "across groups"}
_NOTABLY = 0.05


def unlike_terms(evidence: Evidence) -> Iterator[str]:
    """Where settings differ in how they measure, which must be known before all else."""
    results, directed = evidence.results, evidence.all_users.get("reciprocity", pd.Series()).notna()
    if evidence.has_many_groups and (groups := results.groups) is not None:
        labels = groups.groupby(["arm", *results.swept], dropna=False)["group"].agg(frozenset)
        if labels.nunique() > 1:
            yield (
                "The settings divide people into different groups. Fewer and larger groups look "
                "fairer on the very same lists, so a difference in the measures of groups need not "
                "be one in fairness."
            )
    if directed.any() and directed.groupby(evidence.setting_names).any().nunique() > 1:
        yield (
            "Some settings have direction and others do not. Degrees and PageRank then measure "
            "different things, so a difference may show only what folding hides."
        )


def caveats(evidence: Evidence) -> Iterator[str]:
    """Those that belong to the answer itself."""
    if told := [*_idle_rates(evidence), *_free_quota(evidence)]:
        yield " ".join(told)
    yield from _idle_keys(evidence)
    yield from _other_numbers_of_offers(evidence)
    if evidence.has_feedback and "offered" not in evidence.overall["measure"].array:
        yield "Feedback had no effect: it applied at no step."
    elif evidence.has_feedback and evidence.steps == 1:
        yield "Feedback had no effect on the network: its links count from the next step."
    swept = [
        key for key in evidence.results.swept if key.startswith(("network", "feedback", "agent"))
    ]
    if evidence.goal and swept:
        yield f"The choice also picks {listed(swept)}, which a policy may not be able to set."
    yield from _held_still(evidence)
    yield from _what_fair_means(evidence)


def notes(evidence: Evidence) -> Iterator[str]:
    baseline, arms = evidence.results.baseline, {s.arm for s in evidence.settings if s.feedback}
    if evidence.has_rerank and evidence.is_comparison and arms and baseline not in arms:
        yield (
            f"As {baseline} has no feedback, a quota's effects include those of feedback, and "
            "offers are not compared. A baseline with feedback would show the quota's own."
        )
    if evidence.lists_are_too_short:
        yield (
            f"A list of {evidence.k} is nearest to proportion if it leaves a small group out, so "
            "only shares over all lists are judged, and not how far each is from proportion."
        )
    yield from with_direction(evidence.all_users)
    yield from short_lists(evidence.all_users, evidence.words)
    yield " ".join(_method(evidence))


def _free_quota(evidence: Evidence) -> Iterator[str]:
    reranked, overall = {each.arm for each in evidence.settings if each.rerank}, evidence.overall
    has_recall = (overall["arm"].isin(reranked) & (overall["measure"] == "recall")).any()
    has_own_cost = bool(set(evidence.costs) - {*COSTS, "kept"})
    if not reranked or has_own_cost:
        return
    indifference, why = Indifference(evidence), "people accept as much whatever they are shown"
    if not (blind := indifference.everywhere()):
        quotas = [each for each in evidence.settings if each.rerank and each.feedback]
        if count := sum(indifference.holds(each, evidence.recommenders[0]) for each in quotas):
            yield f"In {counted(count, 'setting')} {why}, so there offers cannot show a cost."
        return
    under = evidence.words.under(blind)
    if has_recall:
        yield from [f"Offers cannot show a quota's cost{under}: {why}."] * evidence.has_feedback
        return
    why = why if evidence.has_feedback else "nobody responds to the lists"
    no_truth = "there are no hidden links to find. Set network.holdout or feedback.cross_group_rate"
    if evidence.schema.kind == "ratings":
        no_truth = "no list can miss a held-out item. Set candidates to all, with a holdout"
    yield f"Nothing in this scenario could give a quota a cost{under}: {why}, and {no_truth}."


def _idle_rates(evidence: Evidence) -> Iterator[str]:
    for rate, shares in Indifference(evidence).idle_rates.items():
        if len(shares):
            under, most = evidence.words.under(shares.index), shares.max()
            few = f"at most {percent(most)} of offers" if most >= 0.0005 else "next to no offers"
            effect, few = ("next to no", few) if most else ("no", "no offers")
            yield f"The {rate} had {effect} effect{under}: {few} were {_OFFERS_THAT_MEET[rate]}."


def _other_numbers_of_offers(evidence: Evidence) -> Iterator[str]:
    rows = evidence.overall[evidence.overall["measure"] == "offered"]
    change = (rows["effect"] / rows["baseline_value"]).abs()
    if change.max() > _NOTABLY:
        most = rows.loc[[change.idxmax()]]
        made, usual = (
            amount(most[side].item(), "offered") for side in ("paired_value", "baseline_value")
        )
        other = evidence.results.baselines[most["arm"].item()]
        yield (
            f"Not all arms made as many offers, which moves the accepted ones too: {made} in "
            f"{evidence.policy_names(most)[0]}, against {usual} in {other}."
        )


def _idle_keys(evidence: Evidence) -> Iterator[str]:
    overall = evidence.results.overall
    keys = [*evidence.results.keys, "k", *evidence.schema.parts, "measure"]
    for key in evidence.results.swept:
        rows = overall[overall["arm"].isin({s.arm for s in evidence.settings if key in s.point})]
        alike = rows.groupby([other for other in keys if other != key], dropna=False)["value"]
        is_same = (alike.transform("nunique") <= 1) & (alike.transform("size") > 1)
        is_idle = is_same.groupby(rows["recommender"], sort=False).all()
        if is_idle.any():
            under = evidence.words.under(is_idle.index[is_idle])
            yield f"The setting {key} had no effect{under}: all its values gave the same numbers."


def _held_still(evidence: Evidence) -> Iterator[str]:
    arms = {each.arm for each in evidence.settings if each.network.get("kind") == "replay"}
    table = evidence.all_users[evidence.all_users["arm"].isin(arms)]
    but = " other than by accepted offers" * evidence.has_feedback
    if evidence.schema.kind == "ratings" and evidence.steps > 1:
        yield f"The data is one snapshot, held still: nobody joins, and nothing is rated{but}."
    if not table["step"].any():
        return
    # A replay without times numbers its steps, and one with times repeats its last period.
    is_numbered = (table["time"].astype(str) == table["step"].astype(str)).all()
    read = (str(each.get("snapshots", "")) for each in evidence.results.manifest["inputs"].values())
    is_untimed = is_numbered and any(told.startswith("one,") for told in read)
    runs = table.groupby([*evidence.results.keys, "replicate"], dropna=False)
    repeats = table[(table["step"] > 0) & (is_untimed | (table["time"] == runs["time"].shift()))]
    if len(repeats):
        end = "is one snapshot" if is_untimed else f"ends at {repeats['time'].iloc[0]}"
        what = "projection" if PROJECTED in repeats and repeats[PROJECTED].iloc[0] else "data"
        yield (
            f"The {what} {end}, and from step {repeats['step'].min()} the network was held still: "
            f"nobody joins, and no link forms{but}. Those steps are no forecast"
            + "; `network.project` makes one" * (what == "data" and not is_untimed)
            + "."
        )


def _what_fair_means(evidence: Evidence) -> Iterator[str]:
    """Where the judgement and the minority's own interest part ways."""
    if evidence.results.effects is None or not evidence.has_rerank:
        return
    rows, minority = evidence.effects, evidence.words.minority
    seen = "offered_minority" if "offered_minority" in rows["measure"].array else "mv"
    rows = rows[(rows["measure"] == seen) & (rows["relation"] != "")]
    rows = rows[rows["arm"].isin({each.arm for each in evidence.settings if each.rerank})]
    told = []
    if ((rows["standing"] == IMPROVED) & (rows["effect"] < 0) & (rows["gap_before"] > 0)).any():
        told.append(f"{minority} had more than its share, so a fairer share is a loss for it")
    if ((rows["standing"] == HARMED) & (rows["effect"] > 0) & (rows["gap_after"] > 0)).any():
        told.append(f"a gain for {minority} beyond its share counts as less fair")
    if told:
        yield f"Fair here means in proportion: {'; and '.join(told)}."


def _method(evidence: Evidence) -> Iterator[str]:
    replicates = evidence.results.manifest["seeds"]["replicates"]
    if evidence.steps > 1 and len(evidence.settings) > 1:
        what = "Offers and lists" if evidence.has_feedback else "Lists"
        lengths = evidence.all_users.groupby(evidence.setting_names)["step"].max()
        if lengths.nunique() == 1:
            yield f"{what} are over all {evidence.steps:,} steps, and the network is at the last."
        else:
            yield (
                f"Runs have from {lengths.min() + 1:,} to {evidence.steps:,} steps. A comparison "
                "is over those that both have, while a run's own total is over all of its steps."
            )
    if replicates == 1:
        yield "With one replicate there are no intervals, so any difference may be chance."
        return
    yield f"Numbers are means of {counted(replicates, 'replicate')}; brackets hold 95% intervals."
    if any(each.network.get("kind") in ("replay", "ratings") for each in evidence.settings):
        yield "Replicates share the data, so they say nothing of other data."
