"""The report's tables. Each is narrow enough for a sheet of A4."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from simulation.loop.schema import COSTS, Schema
from simulation.study.results import Results
from simulation.study.summary import OF_A_COST, at_the_end
from simulation.views.groups.standings import sizes_of
from simulation.views.labels import over_replicates, spelled
from simulation.views.quantities import MINUS, amount, difference, interval, number
from simulation.views.verdict.evidence import Evidence
from simulation.views.verdict.words import capitalised

_MOST_ROWS = 300
_MOST_MEASURES = 4
_MOST_CASES = 6
_OF_GROUPS = {  # each column's title, and a measure that is written alike
    "Sizes, and shares of lists of {k}": {
        "people": ("People", "nodes"),
        "share": ("Share of people", "mr"),
        "visibility": ("Share of lists", "mv"),
        "visibility_random": ("By chance", "mv"),
        "ratio": ("Lists over people", "impact_ratio"),
    },
    "Links and offers": {
        "degree": ("Mean degree", "deg"),
        "hit_rate": ("Hit rate", "hits"),
        "offered": ("Times offered", "offered"),
        "accepted": ("Times accepted", "accepted"),
        "accepted_by": ("Offers it accepted", "accepted"),
    },
}


class Table(NamedTuple):
    caption: str
    keys: list[str]
    columns: list[str]
    rows: list[tuple[list[str], list[str]]]
    """Each is its keys and its cells."""


def effect_tables(evidence: Evidence) -> Iterator[Table]:
    """For each measure that the verdict judges, every comparison."""
    effects = evidence.effects
    keys = ["policy", "recommender", *evidence.schema.parts]
    for name in [*evidence.costs, *evidence.judged]:
        if (rows := effects[effects["measure"] == name]).empty:
            continue
        cells = [
            [
                amount(row.before, name),
                amount(row.after, name),
                difference(row.effect, name),
                interval(row.low, row.high, name) if pd.notna(row.low) else "",
                row.standing if evidence.is_outcome(name) else "Given",
            ]
            for row in rows.head(_MOST_ROWS).itertuples()
        ]
        when = "at the end" if evidence.schema[name].over_steps == "last" else "over the whole run"
        caption = capitalised(evidence.words.phrase(name) + f", {when}" * (evidence.steps > 1))
        columns = [
            f"In {evidence.words.baseline}",
            "In this arm",
            "Difference",
            "95% interval",
            "Finding",
        ]
        yield table_of(caption, rows[keys].rename(columns={"policy": "arm"}), columns, cells)


def last_step_tables(results: Results) -> Iterator[Table]:
    if results.schema.kind == "audit":
        summary, caption = results.summary(), "At each list length"
    else:
        over = over_replicates(results.manifest["seeds"]["replicates"])
        summary, caption = (
            at_the_end(results),
            f"At the last step, in lists of {results.metrics['k'].max()}; {over}",
        )
    keys = summary.index.to_frame(index=False)
    keys = keys.drop(columns="arm") if set(keys.get("arm", ())) == {"default"} else keys
    return measure_tables(caption, summary, results.schema, keys)


def measure_tables(
    caption: str, rows: pd.DataFrame, schema: Schema, keys: pd.DataFrame | None = None
) -> Iterator[Table]:
    """Of a column per measure, a few at a time. Without `keys`, the index names the networks."""
    keys = pd.DataFrame({"network": rows.index}) if keys is None else keys
    for start in range(0, rows.shape[1], _MOST_MEASURES):
        part = rows.iloc[:_MOST_ROWS, start : start + _MOST_MEASURES]
        names = [name.removesuffix("_at_start") for name in part]
        labels = [
            schema[n].label + ", at first" * (n != title)
            for n, title in zip(names, part, strict=True)
        ]
        cells = [list(map(number, row, names, strict=True)) for row in part.to_numpy(float)]
        yield table_of(caption, keys, labels, cells)


def gap_table(rows: pd.DataFrame) -> Table:
    """Of `gaps`."""
    cells = [
        [
            amount(row.mv, "mv"),
            *(difference(part, "mv") for part in (row.group_size, row.degree, row.rest)),
            f"{row.p:.2g}",
        ]
        for row in rows.head(_MOST_ROWS).itertuples()
    ]
    keys = pd.DataFrame({"case": rows.index} if len(rows) > 1 else {}, range(len(rows)))
    columns = ["Share of lists", "Group size", "Degree", "The rest", "p"]
    return table_of("The minority's share of lists, and its gap from a half", keys, columns, cells)


def group_tables(rows: pd.DataFrame, k: int) -> Iterator[Table]:
    """Of `standings`."""
    keys = rows[["case", "group"] if rows["case"].nunique() > 1 else ["group"]]
    for caption, columns in _OF_GROUPS.items():
        shown = rows.filter(columns).dropna(axis="columns", how="all").head(_MOST_ROWS)
        cells = [
            [amount(value, columns[name][1]) for name, value in row.items()]
            for row in shown.to_dict("records")
        ]
        if shown.shape[1]:
            yield table_of(caption.format(k=k), keys, [columns[name][0] for name in shown], cells)


def ratios_by_group(rows: pd.DataFrame) -> pd.DataFrame:
    """Of `standings`, for a terminal: a row per group, and a column for each of the first cases."""
    cases = rows["case"].unique()[:_MOST_CASES]
    ratios = rows.pivot(index="group", columns="case", values="ratio")[cases]
    sizes, ratios = sizes_of(rows), ratios.rename(columns={"": "ratio"})
    return sizes.to_frame().join(ratios.rename(columns={sizes.name: f"{sizes.name} "}))


def whole_run_cells(results: Results) -> pd.DataFrame:
    """The summary's offers and costs as text for a terminal, each with its effect and interval."""
    summary, cells = results.summary(), {}
    for name in (name for name in ("offered_minority", *COSTS) if name in summary):
        rows = summary.reindex(columns=[name + end for end in OF_A_COST.values()])
        texts = rows.map(lambda value, name=name: number(value, name, True).replace(MINUS, "-"))
        value, effect, low, high = (texts[column].where(rows[column].notna()) for column in rows)
        cells[name] = value.str.removeprefix("+").fillna("-")
        if effect.notna().any():
            cells[f"{name} change"] = (
                effect + (" (" + low + " to " + high + ")").fillna("")
            ).fillna("-")
    return summary.filter(["run_steps"]).assign(**cells) if cells else pd.DataFrame()


def table_of(caption: str, keys: pd.DataFrame, columns: list[str], cells: list[list[str]]) -> Table:
    more = f". The first {_MOST_ROWS} of {len(keys):,} rows" * (len(keys) > _MOST_ROWS)
    named = (
        [spelled(v) if pd.notna(v) else "" for v in row] for row in keys.astype(object).to_numpy()
    )
    return Table(caption + more, list(keys), columns, list(zip(named, cells, strict=False)))
