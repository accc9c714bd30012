"""Means and their intervals, as a table for a paper."""

import re
from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from metrics.overall import overall
from simulation.errors import InputError
from simulation.study.results import Results
from simulation.validation import as_list
from simulation.views.figures import at_last_step
from simulation.views.labels import spelled
from simulation.views.quantities import MINUS, number
from simulation.views.verdict.evidence import evidence_of

_ENDINGS = ("", "_low", "_high")
_ESCAPED = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
    **{"Δ": r"$\Delta$", MINUS: "$-$"},
}


class PaperTable(pd.DataFrame):
    """A column for each measure's mean, and `_low` and `_high` for its 95% interval."""

    _metadata: ClassVar[list[str]] = ["measure_labels", "has_effects"]

    @property
    def _constructor(self) -> Any:
        return PaperTable

    def to_latex(self, buf: Any = None, **options: Any) -> str | None:
        """A booktabs table, with all text escaped and each interval beside its mean.

        `options` are those of pandas' `Styler.to_latex`, such as `caption` and `label`.
        """
        labels = getattr(self, "measure_labels", {})
        keys = self.index.to_frame(index=False).astype(object)
        cells = {
            _escaped(key): [_escaped(spelled(v)) if pd.notna(v) else "" for v in keys[key]]
            for key in keys
        }
        shown = [name for name in self if name in labels or name.rpartition("_")[0] not in self]
        table = pd.DataFrame(dict(enumerate([*cells.values(), *map(self._cells, shown)])))
        table.columns = [*cells, *(_escaped(labels.get(name, name)) for name in shown)]
        usual = {"hrules": True, "column_format": "l" * len(cells) + "r" * len(shown)}
        return table.style.hide(axis="index").to_latex(buf, **usual | options)

    def _cells(self, name: str) -> list[str]:
        def written(value: float) -> str:
            return _escaped(number(value, name, signed=getattr(self, "has_effects", False)))

        return [
            "--"
            if pd.isna(mean)
            else written(mean)
            if pd.isna(low)
            else f"{written(mean)} [{written(low)}, {written(high)}]"
            for mean, low, high in self.reindex(
                columns=[name, f"{name}_low", f"{name}_high"]
            ).to_numpy(float)
        ]


def paper_table(
    results: Results,
    measures: str | Sequence[str] | None,
    k: int | None,
    step: int | None,
    effects: bool,
) -> PaperTable:
    names = list(dict.fromkeys([] if measures is None else as_list(measures)))
    results.refuse_unknown(*names, k=k)
    if effects and results.effects is None:
        raise InputError("need a second arm, to compare with the baseline", "effects")
    if not names:
        evidence = evidence_of(results)
        names = [*(evidence.judged[:2] or [evidence.lead]), *evidence.costs]
    runs = _at_step(results, results.schema.headline(results.whole, k), step)
    chosen = {name: results.schema[name] for name in names}
    # Without a baseline, an arm has one row, however many of the baseline's points it pairs with.
    rows = overall(
        runs, results.baselines if effects else {}, ["recommender"], chosen, results.swept
    )
    rows = rows[rows["pairs"] > 0] if effects else rows
    index = (rows if effects else runs)[results.keys].drop_duplicates(ignore_index=True)
    columns = ["effect", "low", "high"] if effects else ["value", "value_low", "value_high"]
    table: dict[str, pd.Series] = {}
    for name in names:
        found = index.merge(rows[rows["measure"] == name], "left", results.keys)
        table |= {name + end: found[c] for c, end in zip(columns, _ENDINGS, strict=True)}
    lengths = runs.groupby(results.keys, sort=False, dropna=False)["step"].nunique()
    if lengths.nunique() > 1 and not effects:  # or a longer run's total would pass for a gain
        index["run_steps"] = lengths.to_numpy()
    index = index.drop(columns="arm") if set(index["arm"]) == {"default"} else index
    frame = PaperTable(index.assign(**table).set_index(list(index)))
    at_k = f"@{runs['k'].iloc[0]}"
    frame.measure_labels = {
        n: each.label + at_k * (each.of == "lists") for n, each in chosen.items()
    }
    frame.has_effects = effects
    return frame


def _at_step(results: Results, runs: pd.DataFrame, step: int | None) -> pd.DataFrame:
    if step is None:
        return runs
    if step != -1 and step not in range(runs["step"].max() + 1):
        raise InputError(
            f"should be from 0 to {runs['step'].max()}, or -1 for the last, not {step!r}", "step"
        )
    return at_last_step(runs, results.keys) if step == -1 else runs[runs["step"] == step]


def _escaped(text: object) -> str:
    """pandas' own escaping leaves out `<`, `|` and a `[` that would follow a line's end."""
    return re.sub(r"\s+", " ", str(text)).translate(str.maketrans(_ESCAPED))
