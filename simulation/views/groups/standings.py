"""Each group's share of lists against its share of people, over a whole run or in an audit."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from metrics.effects import discoveries
from simulation.study.results import Results
from simulation.views.labels import names_of
from simulation.views.parts import part_names
from simulation.views.quantities import span

FEWEST_TO_JUDGE = 30
"""People. With fewer, one or two of them can move a group's share of lists by a fifth."""
_LEAST_SHORTFALL = 0.02
_MEANS = ["people", "share", "visibility", "visibility_random", "degree", "hit_rate"]


def standings(results: Results, k: int) -> pd.DataFrame | None:
    """A row per `case` and group: an audit's part, or a recommender in one `setting`.

    `ratio` is visibility over share, with a 95% interval. It `is_below` 1 if that stands among all
    the rows. Folders without `groups.csv` have none.
    """
    if results.groups is None:
        return None
    if (key := f"standings at {k}") not in results.shared:
        table = results.groups.query("k == @k and people > 0")
        is_audit = results.schema.kind == "audit"
        rows = _of_parts(table, results) if is_audit else _of_runs(table, results)
        p = 2 * stdtr(rows["freedom"], -(rows["ratio"] - 1).abs() / rows["error"].clip(1e-12))
        margin = stdtrit(rows["freedom"], 0.975) * rows["error"]
        results.shared[key] = rows.assign(
            low=(rows["ratio"] - margin).clip(lower=0),
            high=rows["ratio"] + margin,
            is_small=rows["people"].round() < FEWEST_TO_JUDGE,
            is_below=discoveries(np.asarray(p, float)) & (rows["ratio"] <= 1 - _LEAST_SHORTFALL),
        )
    return results.shared[key]


def lowest(rows: pd.DataFrame) -> pd.DataFrame:
    """For each case, the row with the lowest ratio among groups that are large enough to judge."""
    judged = rows[~rows["is_small"]].dropna(subset="ratio")
    return judged.loc[judged.groupby("case", sort=False)["ratio"].idxmin()]


def sizes_of(rows: pd.DataFrame) -> pd.Series:
    """Each group's people as text, with their range if cases differ."""
    people = rows.groupby("group", sort=False)["people"]
    return people.agg(lambda own: span(f"{count:,.0f}" for count in (own.min(), own.max())))


def _of_runs(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    table, keys = results.whole_of(table), [*results.keys, "group"]
    has_lists = table["visibility"].notna().groupby([table[k] for k in keys], dropna=False)
    table = table[table["visibility"].notna() | ~has_lists.transform("any")]
    runs = table.groupby([*keys, "replicate"], sort=False, dropna=False)
    offers = runs[["offered", "accepted", "offered_to", "accepted_by"]].sum(min_count=1)
    totals = runs[_MEANS].mean().join(offers).astype(float).reset_index()
    totals["ratio"] = totals["visibility"] / totals["share"]
    replicates = totals.drop(columns="replicate").groupby(keys, sort=False, dropna=False)
    rows = replicates.mean().assign(
        error=replicates["ratio"].sem(), freedom=replicates["ratio"].count() - 1.0
    )
    rows = rows.reset_index()
    return rows.assign(**cases_of(rows, results))


def cases_of(rows: pd.DataFrame, results: Results) -> dict[str, pd.Series]:
    """Names for rows with the results' keys. `where` ends a clause; a lone case's is empty."""
    setting = names_of(rows, ["arm", *results.swept])
    telling = {" in ": setting, " under ": rows["recommender"]}
    where = pd.Series("", rows.index, object)
    for word, names in telling.items():
        where += word + names if names.nunique() > 1 else ""
    return {"setting": setting, "case": names_of(rows, results.keys), "where": where}


def _of_parts(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    by = list(results.settings()["by"])
    rows = table.merge(results.metrics[[*by, "k", "lists"]])
    return rows.assign(
        case=(parts := part_names(rows, by)),
        where=" in " + parts if parts.nunique() > 1 else "",
        ratio=rows["visibility"] / rows["share"],
        error=rows["visibility_error"] / rows["share"],
        freedom=rows["lists"] - 1.0,
    )
