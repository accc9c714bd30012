"""The answer where arms are compared with a baseline."""

from collections.abc import Iterator
from functools import cached_property

import pandas as pd

from simulation.views.labels import counted, listed, quoted
from simulation.views.quantities import amount, range_of
from simulation.views.verdict import costs
from simulation.views.verdict.accounts import fairness_lines
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.group_size import by_group_size
from simulation.views.verdict.last_step import at_the_last_step, timing
from simulation.views.verdict.moves import HARMED, established, for_all_users
from simulation.views.verdict.verdict import Account, Line
from simulation.views.verdict.words import sentence

MOST_POLICIES = 3
"""Beyond so many, each gets only a short headline, or in a sweep none."""


class Comparison:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self._words, self._moves = evidence, evidence.words, evidence.effects
        self.costs = costs.cost_rows(evidence)
        fair = [name for name in evidence.judged if evidence.is_outcome(name)]
        self.fairness = self._moves[self._moves["measure"].isin(fair)]
        names, arms = self._moves["policy"], [each.arm for each in evidence.settings if each.rerank]
        self.placebos = list(names[self._moves["arm"].isin(evidence.pure_placebos)].unique())
        in_order = dict.fromkeys([*names[self._moves["arm"].isin(arms)], *names])
        self.policies = [name for name in in_order if name not in self.placebos]
        """Those that re-rank come first."""

    def headline(self, policy: str, is_brief: bool = False) -> str:
        """One policy in a paragraph: what moved first, what it cost, and its gains and harms."""
        evidence, words, rows = self.evidence, self._words, _of(self.fairness, policy)
        recommenders = list(_of(self._moves, policy)["recommender"].unique())
        unchanged = [name for name in recommenders if (policy, name) in self._unchanged]
        baseline = self._baseline(policy)
        if unchanged == recommenders:
            steps = evidence.all_users.groupby("arm")["step"].max() + 1
            if steps[_of(self._moves, policy)["arm"].iloc[0]] > (shared := steps[baseline]):
                return (
                    f"The arm {policy} is like {baseline} for {counted(shared, 'step')}, and then "
                    f"has nothing to be compared with. Give {baseline} as many `steps`."
                )
            return f"The arm {policy} had no effect: its numbers are those of {baseline}."
        lost = _of(self.costs, policy)
        at_a_cost = ", at a cost" * bool((lost["standing"] == HARMED).any())
        told = [
            f"Against {self._baseline(policy)}, {policy} {words.outcome(rows, 'was')}{at_a_cost}."
        ]
        told += [f"It had no effect at all{words.under(unchanged)}."] * bool(unchanged)
        told += self._main_moves(policy, is_brief)
        if cost := costs.cost_clause(lost, evidence):
            told.append(f"It {cost}.")
        if is_brief:
            return " ".join(told)
        is_one_of_several = len(self.policies) * len(recommenders) > 1
        if is_one_of_several and established(rows)["measure"].nunique() > 1:
            told += words.gains_and_harms(rows)  # as the accounts are then too long to take in
        return " ".join([*told, *self._by_group_size(policy)])

    def account(self, policy: str, recommender: str | None = None) -> Account:
        rows, lost = (_of(each, policy, recommender) for each in (self._moves, self.costs))
        evidence, recommenders = self.evidence, list(rows["recommender"].unique())
        has_headline = (
            not (recommender or evidence.goal or policy in self.placebos)
            and len(self.policies) <= MOST_POLICIES
        )
        with self._words.among([recommender] if recommender else evidence.recommenders):
            lines = [*self._offers_alone(rows), *fairness_lines(rows, evidence)]
            if not (has_headline and self._is_about_the_end(policy)):
                at_last = at_the_last_step(_of(self.fairness, policy, recommender), evidence)
                lines += (Line("At last", told) for told in at_last)
            lines += costs.cost_lines(lost, evidence)
            unmeasured = [name for name in recommenders if name not in lost["recommender"].array]
            lines += costs.without_a_cost(policy, unmeasured, evidence)
        heading = f"From {self._baseline(policy)} to {policy}"
        target = evidence.settings_of(rows.head(1))[0].rerank.get("target")
        if target is not None and "rerank.target" not in evidence.results.swept:
            if isinstance(target, dict):
                target = listed((f"{share} for {quoted(g)}" for g, share in target.items()), 6)
            heading += f", whose target is {target}"
        return Account(heading + self._words.under(recommenders) * bool(recommender), lines)

    def price(self, policy: str, recommender: str) -> Iterator[str]:
        """Sentences to follow the choice of a policy: its cost, and its harms."""
        rows = _of(self.fairness, policy, recommender)
        with self._words.among([recommender]):
            cost = costs.cost_clause(_of(self.costs, policy, recommender), self.evidence)
            harms = list(self._words.gains_and_harms(rows[rows["standing"] == HARMED]))
        yield from [f"Against {self._baseline(policy)}, {policy} {cost}."] * bool(cost) + harms

    def _baseline(self, policy: str) -> str:
        return self.evidence.results.baselines[_of(self._moves, policy)["arm"].iloc[0]]

    def _main_moves(self, policy: str, is_brief: bool) -> Iterator[str]:
        """The first measure that moved, the first of the network's, and perhaps the last step."""
        evidence, rows = self.evidence, _of(self.fairness, policy)
        moved = for_all_users(established(rows))
        at_last = list(at_the_last_step(rows, evidence)) if self._is_about_the_end(policy) else []
        if len(lead := evidence.of_the_first_measure(moved)):
            yield sentence("over the run, " * bool(at_last) + self._words.moved(lead))
        if is_brief:
            return
        of_network = evidence.schema.side("network", evidence.judged)
        network = evidence.of_the_first_measure(moved[moved["measure"].isin(of_network)])
        if len(network) and not network.equals(lead):
            yield sentence(self._words.moved(network))
        yield from at_last

    def _is_about_the_end(self, policy: str) -> bool:
        """As a schedule is, or a quota for only a part of the run."""
        is_timed = bool(timing(_of(self._moves, policy), self.evidence))
        return is_timed or not self.evidence.has_feedback

    @cached_property
    def _unchanged(self) -> set[tuple[str, str]]:
        """Policies and recommenders under which no measure differs at any k."""
        rows = self.evidence.results.overall.query("pairs > 0")
        reach = rows[["low", "effect", "high"]].abs().max(axis="columns")
        policies = pd.Series(self.evidence.policy_names(rows), rows.index)
        most = reach.groupby([policies, rows["recommender"]]).max()
        return set(most.index[most == 0])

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
            share = self._words.phrase("offered_minority")
            yield Line("Offers", sentence(f"{share} was {told}, {people}"))

    def _by_group_size(self, policy: str) -> Iterator[str]:
        evidence, row = self.evidence, _of(self._moves, policy).iloc[0]
        runs = evidence.all_users
        for key in evidence.results.swept:
            runs = runs[runs[key].isna() | (runs[key] == row[key])]
        before, after = (runs[runs["arm"] == arm] for arm in (self._baseline(policy), row["arm"]))
        last = min(before["step"].max(), after["step"].max())
        before, after = (each[each["step"] == last] for each in (before, after))
        for told in by_group_size(evidence, before, after):
            yield sentence("at the last step, " * bool(last) + told)


def _of(rows: pd.DataFrame, policy: str, recommender: str | None = None) -> pd.DataFrame:
    rows = rows[rows["policy"] == policy]
    return rows[rows["recommender"] == recommender] if recommender else rows
