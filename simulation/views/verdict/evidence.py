"""What a verdict rests on: the measures that it judges, at which k, and how they moved."""

from copy import copy
from functools import cached_property

import numpy as np
import pandas as pd

from metrics.catalog import BUILT_IN
from metrics.measure import Measure
from metrics.overall import fair_values
from metrics.scale import negligible
from metrics.series import mean_of_all
from simulation.loop.schema import COSTS, has_many_groups
from simulation.study.results import Results
from simulation.views.labels import names_of, point_name
from simulation.views.verdict.design import Setting, settings_of
from simulation.views.verdict.moves import moves
from simulation.views.verdict.words import Words

MOST_SETTINGS_OVER_TIME = 7
_MANY_PEOPLE = 0.1

_OF_THE_NETWORK = ["deg_mr", "hr", "degree_gini", "mr"]
_NOT_BY_THEIR_ENDS = ("offered_minority", "hits_gap")
"""One step has few offers; and its own links to find, which replicates may all share."""
_OF_SINGLE_LISTS = ("rvd", "rvd_excess", "tvd", "tvd_excess")
_SAME_SHARE = negligible("mr", 0)


class Evidence:
    """Of a study with at least one whole run."""

    def __init__(self, results: Results) -> None:
        self.results, self.schema, self.goal = results, results.schema, results.goal
        self.settings: list[Setting] = settings_of(results)
        self.has_feedback = any(each.feedback for each in self.settings)
        self.has_rerank = any(each.rerank for each in self.settings)
        self.k = int(self.goal.k if self.goal and self.goal.k else self._usual_k())
        self.has_many_groups = has_many_groups(results.whole)
        self._of_sizes = "hr_random" if self.schema.main == "tvd" else "mr"
        """A measure that follows the groups' shares of people."""
        self.words = Words(results, self.k)
        self.all_users = self.schema.headline(results.whole, self.k)
        """The rows of `metrics` at that k, as `overall` has those of that table."""
        self.overall = self.schema.headline(results.overall, self.k)
        self.steps = int(self.all_users["step"].max()) + 1
        self.recommenders = list(self.all_users["recommender"].unique())
        self.is_comparison = bool((self.overall["pairs"] > 0).any())
        self._defined, self._at_the_end = set(self.overall["measure"]), dict[str, pd.DataFrame]()

    @cached_property
    def sizes_differ(self) -> bool:
        """Whether the groups' shares differ between what is compared, as random lists then do."""
        if self.is_comparison:
            differences = self.overall["effect"][self.overall["measure"] == self._of_sizes]
            return bool(differences.abs().max() >= _SAME_SHARE)
        return self._shares_vary

    @cached_property
    def lists_are_too_short(self) -> bool:
        """Whether a list comes nearest to proportion by leaving out the minority, or many people.

        So it does with any group that is due less than half a place.
        """
        if self.schema.kind == "ratings":
            return False
        smaller = np.minimum(self.all_users["mr"], 1 - self.all_users["mr"])
        if (self.k * smaller).between(0, 0.5, "neither").any():
            return True
        if not self.has_many_groups or (groups := self.results.groups) is None:
            return False
        left_out = groups[(groups["k"] == self.k) & (self.k * groups["share"] < 0.5)]
        steps = left_out.groupby([*self.results.keys, "replicate", "step"], dropna=False)
        return bool(steps["share"].sum().max() > _MANY_PEOPLE)

    @cached_property
    def judged(self) -> list[str]:
        """The measures of fairness, in the order in which they are told."""
        return self._judged(self.sizes_differ)

    @property
    def lead(self) -> str:
        return next(iter(self.judged), self.schema.main)

    @cached_property
    def costs(self) -> list[str]:
        names = [self.goal.cost, *COSTS] if self.goal else COSTS
        return [name for name in dict.fromkeys(names) if name and name in self._defined]

    def measure(self, name: str) -> Measure:
        """A goal that the fair value would not meet says itself which way is better."""
        measure, goal = copy(self.schema[name]), self.goal
        if goal and name == goal.measure and not measure.better:
            fair, (least, most) = fair_values(self.all_users, measure).mean(), goal.bounds
            margin = negligible(name, fair)
            if goal.at_most is None and not fair >= least - margin:
                measure.better = "higher"
            elif goal.at_least is None and not fair <= most + margin:
                measure.better = "lower"
        return measure

    def in_order(self, rows: pd.DataFrame) -> list[str]:
        """The measures of fairness that some rows have."""
        names = dict.fromkeys([*self.judged, *self._judged(self._shares_vary)])
        return [name for name in names if name in rows["measure"].array]

    def of_the_first_measure(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[rows["measure"].isin(self.in_order(rows)[:1])]

    def is_outcome(self, measure: str) -> bool:
        """Without feedback the network is given, and no recommender or policy has a part in it."""
        return measure != "mr" and (self.has_feedback or self.schema[measure].of != "network")

    @cached_property
    def effects(self) -> pd.DataFrame:
        """The `moves` from the baseline to each other arm and sweep point, which is a `policy`."""
        names = [*self.judged, *self.costs] or [self.lead]
        return self._effects({name: self.measure(name) for name in names})

    def effects_at_the_end(self, name: str) -> pd.DataFrame:
        """The same of one measure at the last step."""
        if name not in self._at_the_end:
            measure = self.measure(name)
            measure.over_steps = "last"
            self._at_the_end[name] = self._effects({name: measure})
        return self._at_the_end[name]

    @cached_property
    def trends(self) -> pd.DataFrame:
        """The `moves` from the first step to the last, in each arm and sweep point or `setting`."""
        table = self.all_users.assign(setting=self.setting_names)
        last = table.groupby("setting")["step"].transform("max")
        table = table[((table["step"] == 0) | (table["step"] == last)) & (last > 0)]
        table = table.assign(arm=(table["step"] > 0).map({False: "first", True: "last"}), step=0)
        names = [name for name in self._judged(self._shares_vary) if name not in _NOT_BY_THEIR_ENDS]
        measures = {name: self.measure(name) for name in names or [self.lead]}
        return moves(table, "first", ["setting", "recommender"], measures)

    @cached_property
    def setting_names(self) -> pd.Series:
        """Of each row of `all_users`."""
        return names_of(self.all_users, ["arm", *self.results.swept])

    @cached_property
    def pure_placebos(self) -> set[str]:
        """The placebo arms that differ from the baseline by their swaps alone."""

        def rests(arm: str) -> list[object]:
            own = (each for each in self.settings if each.arm == arm)
            return [({**s.network, "rewire": None}, s.rerank, s.feedback, s.agent) for s in own]

        usual = rests(self.results.baseline)
        placebos = self.results.placebos.values()
        return {arm for arm in placebos if all(each in usual for each in rests(arm))}

    def means(self, runs: pd.DataFrame) -> pd.DataFrame:
        """Of every measure, by recommender."""
        measures = runs.filter(BUILT_IN | self.schema.extra).astype(float)
        return mean_of_all(measures.groupby(runs["recommender"], sort=False))

    def settings_of(self, rows: pd.DataFrame) -> list[Setting]:
        """For each row of a table with the results' keys."""
        keys = {each.arm: list(each.point) for each in self.settings}
        known = {(each.arm, *each.point.values()): each for each in self.settings}
        records = rows[["arm", *self.results.swept]].to_dict("records")
        return [known[row["arm"], *(row[key] for key in keys[row["arm"]])] for row in records]

    def policy_names(self, rows: pd.DataFrame) -> list[str]:
        """Such as `quota (target 0.3)`. A swept key may be only the baseline's."""
        swept = self.results.swept
        own = {(each.arm, key) for each in self.settings for key in each.point}
        setting = rows.groupby(["arm", *swept], sort=False, dropna=False).ngroup()
        names = []
        for arm, *values in rows[["arm", *swept]][~setting.duplicated()].to_numpy(object):
            told = ", ".join(
                "the baseline's " * ((arm, key) not in own) + point_name(key, value, swept)
                for key, value in zip(swept, values, strict=True)
                if pd.notna(value)
            )
            names.append(arm if not told else told if arm == "default" else f"{arm} ({told})")
        return [names[each] for each in setting]

    def _usual_k(self) -> int:
        """People see only the top of a list; and a list of nearly everyone cannot be unfair."""
        table = self.results.whole
        if self.has_feedback:
            return table["k"].min()
        most = table["nodes" if "nodes" in table else "items"].min() / 3
        return max(table["k"][table["k"] <= most], default=table["k"].min())

    @cached_property
    def _shares_vary(self) -> bool:
        shares = self.all_users.get(self._of_sizes, pd.Series([0.0]))
        return bool(shares.max() - shares.min() >= _SAME_SHARE)

    def _judged(self, sizes_differ: bool) -> list[str]:
        if self.schema.kind == "ratings":
            names = ["popularity_gini"] * self.has_feedback + [
                "delta_gap",
                "exposure_gini",
                "coverage",
            ]
        else:
            names = self._of_people(sizes_differ)
            if self.has_many_groups:  # after the minority's lead, if there is one
                at = int(self.schema.main == "vd")
                names[at:at] = ["impact_ratio", "tvd_excess" if sizes_differ else "tvd"]
            if self.lists_are_too_short:
                names = [name for name in names if name not in _OF_SINGLE_LISTS]
        if self.results.swept and not self.is_comparison:  # which tells only its first few
            names = [*self.schema.extra, *names]
        names = [*([self.goal.measure] if self.goal else []), *names, *self.schema.extra]
        return [n for n in dict.fromkeys(names) if n in self._defined and n not in self.costs]

    def _of_people(self, sizes_differ: bool) -> list[str]:
        # Between groups of other sizes, `vd` would call a minority that fills the lists fairer.
        disparity = ["rvd_excess"] if sizes_differ else ["rvd", "vd"]
        if not (self.has_rerank or self.has_feedback):
            if (self.all_users["mr"] - 0.5).abs().max() < _SAME_SHARE:  # then `vd` is twice `rvd`
                return ["vd", "mv", *_OF_THE_NETWORK]
            is_sweep = len(self.settings) > 1 and not self.is_comparison
            return [*disparity[:is_sweep], "mv", *disparity, *_OF_THE_NETWORK]
        names = ["offered_minority", *_OF_THE_NETWORK] * self.has_feedback
        names += ["mv", *disparity, "exposure_gini", "hits_gap", *_OF_THE_NETWORK]
        if {each.rerank.get("kind") for each in self.settings} - {None} == {"cluster_quota"}:
            return [*["degree_gini"] * self.has_feedback, "exposure_gini", *names]
        return names

    def _effects(self, measures: dict[str, Measure]) -> pd.DataFrame:
        results, parts = self.results, list(self.schema.parts)
        table = results.whole[results.whole["k"] == self.k]
        # A mean over all listeners can hide that a quota overshoots for some.
        is_part = (table[parts] != "all").any(axis="columns")
        table = table.assign(**{n: table[n].mask(is_part) for n in measures if n != "delta_gap"})
        rows = moves(table, results.baselines, ["recommender", *parts], measures, results.swept)
        return rows.assign(policy=pd.Series(self.policy_names(rows), dtype=object))


def evidence_of(results: Results) -> Evidence:
    if "evidence" not in results.shared:
        results.shared["evidence"] = Evidence(results)
    return results.shared["evidence"]
