"""Measures and their moves, in the groups' own names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from metrics.catalog import BUILT_IN
from metrics.scale import negligible
from simulation.loop.schema import has_many_groups
from simulation.study.results import Results
from simulation.views.labels import in_a_sentence, listed, quoted
from simulation.views.quantities import amount, range_of
from simulation.views.verdict.moves import HARMED, IMPROVED, MOVED, for_all_users

_PHRASES = {  # as the subject of a sentence, and as a topic among others
    "mr": ("the share of {minority} among people", "group size"),
    "hr": ("the share of links within a group", "mixing"),
    "deg_mr": ("the relative degree of {minority}", "relative degree"),
    "degree_gini": ("inequality of degree (Gini)", "degree inequality"),
    "popularity_gini": ("inequality of popularity (Gini)", "popularity inequality"),
    "offered_minority": ("the share of {minority} in offers", "share of offers"),
    "accepted_minority": ("the share of {minority} in accepted offers", "accepted offers"),
    "mv": ("the share of {minority} in lists of {k}", "share of all lists"),
    "mv_minority_users": ("the share of {minority} in its own lists of {k}", "its own lists"),
    "mv_majority_users": ("the share of {minority} in others' lists of {k}", "others' lists"),
    "exposure": ("the share of {minority} in the exposure of lists of {k}", "exposure"),
    "vd": ("visibility disparity in lists of {k}", "visibility disparity"),
    "rvd": ("relative disparity in lists of {k}", "relative disparity"),
    "vd_excess": ("visibility disparity above that of random lists of {k}", "visibility disparity"),
    "rvd_excess": ("relative disparity above that of random lists of {k}", "relative disparity"),
    "pagerank_top": ("the share of {minority} in PageRank's top tenth", "PageRank's top"),
    "pagerank_share": ("the share of {minority} in PageRank", "share of PageRank"),
    "tvd": ("the distance of lists of {k} from proportion (TVD)", "distance from proportion"),
    "tvd_excess": ("the TVD above that of random lists of {k}", "distance from proportion"),
    "impact_ratio": ("the impact ratio in lists of {k}", "impact ratio"),
    "exposure_gini": ("inequality of exposure (Gini) in lists of {k}", "exposure inequality"),
    "coverage": ("the share of {items} in any list of {k}", "coverage"),
    "delta_gap": ("the popularity lift of lists of {k}", "popularity lift"),
    "hits_gap": ("{rest} lead over {minority} in hit rate at {k}", "hit rates"),
    "kept": ("the share of the plain top {k} that is kept", "what is kept"),
    "accepted": ("accepted offers", "accepted offers"),
    "recall": ("recall at {k}", "recall"),
    "mae": ("the error of all predicted ratings", "error"),
    "mae_listed": ("the error of predicted ratings in lists of {k}", "error"),
}
_SCALES = {
    "vd": "0 is half for each group",
    "rvd": "0 is every list in proportion",
    "tvd": "0 is every list in proportion",
    "impact_ratio": "the least that any group has of its share",
}
_FAIR_IS = {"mr": "its share of people", "hr_random": "what chance would give"}
_UNNAMED = (None, "minority", "true")
_MOST_TOLD_APART = 2
_OTHERS_TOLD_BY_THEIR_ENDS = (2, 3)


class Words:
    def __init__(self, results: Results, k: int) -> None:
        self._results, self.schema, self.k = results, results.schema, k
        read = {each.get("minority") for each in results.manifest["inputs"].values()} - {None}
        label = results.manifest.get("minority", read.pop() if len(read) == 1 else None)
        self.minority = "the minority" if label in _UNNAMED else f'"{label}"'
        self.by_mainstreaminess = any(
            "user_groups" in r for r in results.manifest["inputs"].values()
        )
        self.rest = "everyone else's" if has_many_groups(results.metrics) else "the majority's"
        self._items = "items" if self.schema.kind == "ratings" else "people"
        self._recommenders = len(set(results.metrics.get("recommender", ())))

    @property
    def baseline(self) -> str:
        """What effects are differences from, where several arms are meant."""
        baseline, placebos = self._results.baseline, self._results.placebos.values()
        return baseline + " or its own placebo" * bool(set(placebos) - {baseline})

    def phrase(self, measure: str) -> str:
        """A measure as the subject of a sentence."""
        if measure in _PHRASES:
            return _PHRASES[measure][0].format(
                minority=self.minority, k=self.k, items=self._items, rest=self.rest
            )
        at_k = f" in lists of {self.k}" * (self.schema[measure].of == "lists")
        return in_a_sentence(measure, self.schema) + at_k

    def topics(self, rows: pd.DataFrame) -> str:
        """The measures of some `moves`, in a word or two each, by whose they are."""
        alike: dict[str, list[str]] = {}
        for name, own in rows.groupby("measure", sort=False):
            topic = _PHRASES[name][1] if name in _PHRASES else in_a_sentence(name, self.schema)
            everyones = for_all_users(own)
            if len(everyones):
                alike.setdefault(self.under(everyones["recommender"]), []).append(topic)
            if len(some := own[~own["recommender"].isin(everyones["recommender"])]):
                alike.setdefault(self.under(some["recommender"]), []).append(f"some users' {topic}")
        return "; ".join(listed(alike[under]) + under for under in sorted(alike, key=bool))

    def gains_and_harms(self, rows: pd.DataFrame) -> Iterator[str]:
        """Every measure of some `moves` that improved, and every one that was harmed."""
        for side, own in zip((IMPROVED, HARMED), gains_and_harms(rows), strict=True):
            yield from [f"{side}: {self.topics(own)}."] if len(own) else []

    def outcome(self, rows: pd.DataFrame, verb: str) -> str:
        """What some `moves` come to, after their subject."""
        if rows.empty:
            return "cannot be judged, as no measure of fairness is defined on both sides"
        if rows["low"].isna().all():
            return "cannot be judged with one replicate"
        gains, harms = gains_and_harms(rows)
        if (moved := pd.concat([gains, harms])).empty:
            has_moved = (rows["standing"] == MOVED).any()
            otherwise = "showed no established difference in fairness"
            return f"{verb} neither fairer nor less fair" if has_moved else otherwise
        slightly = "slightly " * bool(moved["is_slight"].all())
        own = (name for name in moved["measure"] if name not in BUILT_IN)
        is_fairness = all(self.schema[name].fair is not None for name in own)
        sides = ("fairer", "less fair") if is_fairness else ("better", "worse")
        ways = dict(zip(sides, (gains, harms), strict=True))
        told = " on some counts, and ".join(slightly + way for way in ways if len(ways[way]))
        told += " on others" * bool(len(gains) and len(harms))
        return f"{verb} {told}{self.under(moved['recommender'])}"

    @contextmanager
    def among(self, recommenders: list[str]) -> Iterator[None]:
        """For sentences under a heading that has named these."""
        before, self._recommenders = self._recommenders, len(recommenders)
        yield
        self._recommenders = before

    def under(self, recommenders: Any) -> str:
        """Nothing, if they are all that there are."""
        names = list(dict.fromkeys(recommenders))
        return f" under {listed(names, 7)}" * (len(names) < self._recommenders)

    def each(
        self,
        rows: pd.DataFrame,
        told: Callable[[Any], str],
        size: pd.Series,
        others: str = "less so",
    ) -> str:
        """Something of each recommender's row; or, if they are many, of the largest in `size`.

        `others` says how the rest stand to that one.
        """
        texts = pd.Series([told(row) for row in rows.itertuples()], rows.index)
        if texts.nunique() == 1:
            return texts.iloc[0] + self.under(rows["recommender"])
        if len(rows) <= _MOST_TOLD_APART:
            return " and ".join(texts + " under " + rows["recommender"])
        most = size.idxmax()
        rest = listed(rows["recommender"].drop(most), 7)
        return f"{texts[most]} under {rows['recommender'][most]} (and {others} under {rest})"

    @staticmethod
    def verb(rows: pd.DataFrame, is_established: bool) -> str:
        """Only what is established rose or fell, and not where just its fair value moved."""
        is_established &= all(
            amount(r.before, r.measure) != amount(r.after, r.measure) for r in rows.itertuples()
        )
        ways = {(rows["effect"] > 0).all(): "rose", (rows["effect"] < 0).all(): "fell"}
        return ways.get(True, "went") if is_established else "went"

    def moved(self, rows: pd.DataFrame, is_established: bool = True, with_fair: bool = True) -> str:
        """From and to, for `moves` of one measure."""
        measure, group = rows["measure"].iloc[0], rows.iloc[0].get("user_group", "all")
        whose = f"{group} mainstreaminess" if self.by_mainstreaminess else quoted(group)
        subject = self.phrase(measure) + f" for users of {whose}" * (group != "all")
        ways = [rows["relation"] if with_fair else rows["measure"], rows["effect"] > 0]
        told = []
        for (relation, _), own in (
            rows.groupby(ways, sort=False) if is_established else [(("", 0), rows)]
        ):
            size = (own["gap_after"] - own["gap_before"]).abs()
            values = self.each(
                own, from_to, size, "less so" if is_established else "by less, either way,"
            )
            differ = len(set(map(from_to, own.itertuples()))) > 1
            if differ and len(own) - 1 in _OTHERS_TOLD_BY_THEIR_ENDS:  # a smaller may end fairer
                first, *rest = own.loc[size.sort_values(ascending=False).index].itertuples()
                ends = listed(f"{amount(r.after, measure)} under {r.recommender}" for r in rest)
                values = f"{from_to(first)} under {first.recommender} (and to {ends})"
            fair = self.fair(own, relation) * with_fair
            told.append(f"{self.verb(own, is_established)} {values}{fair}")
        return f"{subject} {'; and '.join(told)}"

    def fair(self, rows: pd.DataFrame, relation: str = "") -> str:
        """The end of a sentence on some `moves`, which says what would be fair."""
        measure, relation = self.schema[rows["measure"].iloc[0]], relation or "against"
        if measure.name in _SCALES:
            return f" ({_SCALES[measure.name]})"
        if not isinstance(measure.fair, str):
            is_told = measure.fair is not None and not measure.better
            return f", {relation} the fair {measure.fair:g}" if is_told else ""
        before, after = (range_of(values, measure.name) for values in _fair_values(rows))
        level = f"{before}, then {after}" if fair_moved(rows) else after
        return f", {relation} {_FAIR_IS.get(measure.fair, 'its fair value')} ({level})"


def gains_and_harms(rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A harm to some users counts, while a gain must be one for all."""
    return for_all_users(rows[rows["standing"] == IMPROVED]), rows[rows["standing"] == HARMED]


def fair_moved(rows: pd.DataFrame) -> bool:
    """Whether what is fair differs between the two sides of some `moves`."""
    before, after = _fair_values(rows)
    return bool((after - before).abs().max() >= negligible(rows["measure"].iloc[0], after.mean()))


def from_to(row: Any) -> str:
    return f"from {amount(row.before, row.measure)} to {amount(row.after, row.measure)}"


def capitalised(clause: str) -> str:
    """Unlike `str.capitalize`, it leaves the capitals of names alone."""
    return clause[0].upper() + clause[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def _fair_values(rows: pd.DataFrame) -> list[pd.Series]:
    return [rows[side] - rows[f"gap_{side}"] for side in ("before", "after")]
