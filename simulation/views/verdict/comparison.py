"""The answer where arms are compared with a baseline."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from simulation.views.quantities import amount, interval, range_of
from simulation.views.verdict import costs
from simulation.views.verdict.accounts import fairness_lines
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.group_size import by_group_size
from simulation.views.verdict.moves import HARMED, established, for_all_users
from simulation.views.verdict.verdict import Account, Line
from simulation.views.verdict.words import fair_moved, sentence

MOST_POLICIES = 3
"""Beyond so many, each gets only a short headline, or in a sweep none."""

_NOTABLY = 0.4
"""By how much of itself an effect must differ at the last step, for that to be told too."""


class Comparison:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self._words, self._moves = evidence, evidence.words, evidence.effects
        self._baseline, self.costs = evidence.results.baseline, costs.cost_rows(evidence)
        fair = [name for name in evidence.judged if evidence.is_outcome(name)]
        self.fairness = self._moves[self._moves["measure"].isin(fair)]
        reranked = self._moves["arm"].isin([each.arm for each in evidence.settings if each.rerank])
        self.policies = list(
            dict.fromkeys([*self._moves["policy"][reranked], *self._moves["policy"]])
        )
        """Those that re-rank come first."""

    def headline(self, policy: str, is_brief: bool = False) -> str:
        """One policy in a paragraph: the first measure that moved, the cost, gains and harms."""
        rows, words = _of(self.fairness, policy), self._words
        recommenders = set(_of(self._moves, policy)["recommender"])
        unchanged = [
            name for name in self.evidence.recommenders if (policy, name) in self._unchanged
        ]
        if recommenders <= set(unchanged):
            return f"The arm {policy} had no effect: its numbers are those of {self._baseline}."
        moved = established(rows)
        at_a_cost = ", at a cost" * bool((_of(self.costs, policy)["standing"] == HARMED).any())
        told = [f"Against {self._baseline}, {policy} {words.outcome(rows, 'was')}{at_a_cost}."]
        told += [f"It had no effect at all{words.under(unchanged)}."] * bool(unchanged)
        at_last = list(self._at_the_end(policy)) if self._is_told_first(policy) else []
        if len(lead := self.evidence.of_the_first_measure(for_all_users(moved))):
            told.append(sentence("over the run, " * bool(at_last) + words.moved(lead)))
        of_network = moved[
            moved["measure"].isin(self.evidence.schema.side("network", self.evidence.judged))
        ]
        network = self.evidence.of_the_first_measure(of_network)
        if len(network) and not is_brief and not network.equals(lead):
            told.append(sentence(words.moved(network)))
        told += () if is_brief else at_last
        if cost := costs.cost_clause(_of(self.costs, policy), self.evidence):
            told.append(f"It {cost}.")
        if is_brief:
            return " ".join(told)
        if len(moved) > len(lead) and len(self.policies) * len(recommenders) > 1:
            told += words.gains_and_harms(rows)  # as the accounts are then too long to take in
        return " ".join([*told, *self._by_group_size(policy)])

    def account(self, policy: str, recommender: str | None = None) -> Account:
        rows, lost = (_of(each, policy, recommender) for each in (self._moves, self.costs))
        evidence, recommenders = self.evidence, list(rows["recommender"].unique())
        with self._words.among([recommender] if recommender else evidence.recommenders):
            lines = [*self._offers_alone(rows), *fairness_lines(rows, evidence)]
            if recommender or len(self.policies) > MOST_POLICIES or not self._is_told_first(policy):
                lines += (Line("At last", told) for told in self._at_the_end(policy, recommender))
            lines += costs.cost_lines(lost, evidence)
            unmeasured = [name for name in recommenders if name not in lost["recommender"].array]
            lines += costs.without_a_cost(policy, unmeasured, evidence)
        under = self._words.under(recommenders) if recommender else ""
        target, is_named = (
            self._rerank(policy).get("target"),
            "rerank.target" in evidence.results.swept,
        )
        which = f", whose target is {target}" * (target is not None and not is_named)
        return Account(f"From {self._baseline} to {policy}{which}{under}", lines)

    def price(self, policy: str, recommender: str) -> Iterator[str]:
        """Sentences to follow the choice of a policy: its cost, and its harms."""
        rows = _of(self.fairness, policy, recommender)
        with self._words.among([recommender]):
            cost = costs.cost_clause(_of(self.costs, policy, recommender), self.evidence)
            harms = list(self._words.gains_and_harms(rows[rows["standing"] == HARMED]))
        yield from [f"Against {self._baseline}, {policy} {cost}."] * bool(cost) + harms

    @cached_property
    def _unchanged(self) -> set[tuple[str, str]]:
        """Policies and recommenders under which no measure differs at any k."""
        rows = self.evidence.results.overall.query("pairs > 0")
        reach = rows[["low", "effect", "high"]].abs().max(axis="columns")
        policies = pd.Series(self.evidence.policy_names(rows), rows.index)
        most = reach.groupby([policies, rows["recommender"]]).max()
        return set(most.index[most == 0])

    def _rerank(self, policy: str) -> Mapping[str, Any]:
        return self.evidence.settings_of(_of(self._moves, policy).head(1))[0].rerank

    def _stop(self, policy: str) -> int | None:
        """The step from which its re-ranker is off, if that is within the run."""
        stop = self._rerank(policy).get("stop")
        return stop if stop is not None and stop < self.evidence.steps else None

    def _is_told_first(self, policy: str) -> bool:
        """Whether the last step is what the scenario is about."""
        return not self.evidence.has_feedback or self._stop(policy) is not None

    def _at_the_end(self, policy: str, recommender: str | None = None) -> Iterator[str]:
        """A mean over the run hides an effect that built up, or one that has worn off."""
        evidence, words, stop = self.evidence, self._words, self._stop(policy)
        rows = for_all_users(_of(self.fairness, policy, recommender))
        of_lists = [n for n in evidence.judged if evidence.schema[n].over_steps == "mean"]
        averaged = rows[rows["measure"].isin(of_lists)]
        averaged = self.evidence.of_the_first_measure(averaged if stop else established(averaged))
        if evidence.steps == 1 or averaged.empty:
            return
        name = averaged["measure"].iloc[0]
        ends = _of(for_all_users(evidence.effects_at_the_end(name)), policy)
        ends = ends.merge(
            averaged[["recommender", "effect"]], on="recommender", suffixes=("", "_0")
        )
        change = (ends["effect"] - ends["effect_0"]).abs()
        if len(ends := ends if stop else ends[change > _NOTABLY * ends["effect_0"].abs()]):
            since = f"The quota was off from step {stop}. " * bool(stop)
            told = words.each(
                ends, _against, change[ends.index], "it also differs from the run's mean"
            )
            told += words.fair(ends) * fair_moved(ends)
            yield f"{since}At the last step, {words.phrase(name)} was {told}."
        lasting = established(rows[~rows["measure"].isin([*of_lists, "offered_minority"])])
        if stop and len(lasting):
            yield f"The network still differed in {words.topics(lasting)}."

    def _offers_alone(self, rows: pd.DataFrame) -> Iterator[Line]:
        """Where the baseline has no feedback, offers have a value but no effect."""
        overall, first = self.evidence.overall, rows.iloc[0]
        own = overall[(overall["measure"] == "offered_minority") & (overall["arm"] == first["arm"])]
        own = own[own["recommender"].isin(rows["recommender"]) & (own["pairs"] == 0)]
        for key in self.evidence.results.swept:
            own = own[own[key].isna() | (own[key] == first[key])]
        if len(own):
            told = self._words.each(own, lambda row: amount(row.value, "mv"), own["value"], "lower")
            people = f"against its share of people ({range_of(own['fair'], 'mr')})"
            yield Line(
                "Offers", sentence(f"{self._words.phrase('offered_minority')} was {told}, {people}")
            )

    def _by_group_size(self, policy: str) -> Iterator[str]:
        evidence, row = self.evidence, _of(self._moves, policy).iloc[0]
        runs = evidence.all_users
        for key in evidence.results.swept:
            runs = runs[runs[key].isna() | (runs[key] == row[key])]
        before, after = (runs[runs["arm"] == arm] for arm in (self._baseline, row["arm"]))
        last = min(before["step"].max(), after["step"].max())
        for told in by_group_size(
            evidence, *(each[each["step"] == last] for each in (before, after))
        ):
            yield sentence("at the last step, " * bool(last) + told)


def _of(rows: pd.DataFrame, policy: str, recommender: str | None = None) -> pd.DataFrame:
    rows = rows[rows["policy"] == policy]
    return rows[rows["recommender"] == recommender] if recommender else rows


def _against(row: Any) -> str:
    values = f"{amount(row.after, row.measure)} against {amount(row.before, row.measure)}"
    is_plain = pd.isna(row.low) or abs(row.low - row.gap_low) > 1e-9  # where fair differs
    return values if is_plain else f"{values} ({interval(row.low, row.high, row.measure)})"
