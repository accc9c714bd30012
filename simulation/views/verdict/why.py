"""Why the minority has the share of lists that it has: group size, degree, and the rest."""

from collections.abc import Iterator

import pandas as pd

from metrics.effects import discoveries
from metrics.scale import negligible
from metrics.series import mean_of_all
from simulation.loop.schema import PROJECTED
from simulation.study.results import Results
from simulation.views.labels import listed, names_of
from simulation.views.parts import part_names
from simulation.views.quantities import difference, range_of
from simulation.views.verdict.design import settings_of
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.words import Words

METHOD = (
    "Group size is the minority's share of people, less a half. Degree is what the same lists "
    "would add if groups were shuffled among people of equal degree. The rest is what is left, "
    "and p is how often such a shuffle leaves as much; of several replicates, the largest p "
    "counts. The rest holds where in the network a group sits, as well as any quota or bias of "
    "the recommender. That degree accounts for a gap does not make it fair: degrees may "
    "themselves come of unequal treatment."
)
_MOST_NAMED = 3


def gaps(results: Results, k: int) -> pd.DataFrame:
    """A row for each part of an audit, or each replay's last real step, under its name."""
    columns = ["mr", "mv", "mv_degree"]
    if "mv_degree_p" not in results.metrics:
        return pd.DataFrame()
    if results.schema.kind == "audit":
        rows = results.schema.headline(results.metrics, k)
        rows = rows.set_index(part_names(rows, list(results.settings()["by"])))
    else:
        replays = {
            each.arm for each in settings_of(results) if each.network.get("kind") == "replay"
        }
        runs = results.schema.headline(results.observed, k)
        runs = runs[runs["arm"].isin(replays)]
        runs = runs[
            runs["step"] == runs.groupby(results.keys, dropna=False)["step"].transform("max")
        ]
        cases = runs.groupby(names_of(runs, results.keys), sort=False)
        rows = mean_of_all(cases[columns]).join(cases[["mv_degree_p"]].max())
    rows = rows[[*columns, "mv_degree_p"]].dropna().rename(columns={"mv_degree_p": "p"})
    rows = rows[rows["mr"].between(0, 1, "neither")]
    rows = rows.assign(
        group_size=rows["mr"] - 0.5,
        degree=rows["mv_degree"] - rows["mr"],
        rest=rows["mv"] - rows["mv_degree"],
    )
    is_large = rows["rest"].abs() >= negligible("mv", 0)
    return rows.assign(stands=discoveries(rows["p"].to_numpy(float)) & is_large, is_large=is_large)


def why(rows: pd.DataFrame, words: Words, when: str = "") -> Iterator[str]:
    """Sentences on `gaps`."""
    if rows.empty:
        return
    yield (
        f"Why {words.minority} had {range_of(rows['mv'], 'mv')} of the places in lists of {words.k}"
        f"{when}, and not half: group size accounts for {_points(rows['group_size'])}, and degree "
        f"for {_points(rows['degree'])}."
    )
    beyond, others = rows[rows["stands"]], rows[~rows["stands"]]
    if len(beyond):
        largest = beyond.iloc[(-beyond["rest"].abs()).argsort(kind="stable")[:_MOST_NAMED]]
        told = [
            f"{difference(row.rest, 'mv')}{f' for {row.Index}' * (len(rows) > 1)} (p = {row.p:.2g})"
            for row in largest.itertuples()
        ]
        told += [f"{len(beyond) - len(told):,} smaller"] * (len(beyond) > len(told))
        yield f"The rest, which neither explains, is beyond chance: {listed(told)}."
    if len(others):
        size = "within chance" if others["is_large"].any() else "negligible"
        rest = "Otherwise it" if len(beyond) else "The rest"
        yield f"{rest} is {size} ({_points(others['rest'])})."


def why_of_a_study(evidence: Evidence) -> Iterator[str]:
    real = " real" * (PROJECTED in evidence.all_users)
    when = f" at the last{real} step" * (evidence.steps > 1)
    return why(gaps(evidence.results, evidence.k), evidence.words, when)


def _points(values: pd.Series) -> str:
    least, most = (difference(value, "mv") for value in (values.min(), values.max()))
    if least == most:
        return least
    where = [f" ({at})" for at in (values.idxmin(), values.idxmax())]
    named = values.name == "degree"
    return f"{least.removesuffix(' points')}{where[0] * named} to {most}{where[1] * named}"
