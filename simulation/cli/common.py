"""What the commands share."""

import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

    from simulation.study.results import Results

DONE, SOME_RUN_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

_MOST_ROWS = 20
"""So that the verdict stays in sight."""


def add_folder_options(parser: ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add(
        "--out",
        metavar="DIR",
        help=f"the results folder (default: results/{default}-<fingerprint>)",
    )
    afresh = "start afresh, and replace the folder's results once the new ones are whole"
    add("--overwrite", action="store_true", help=afresh)
    change = "change a setting; may be repeated"
    add("--set", metavar="a.b=VALUE", action="append", default=[], help=change)


def print_verdict(results: "Results") -> None:
    print(f"\n{results.verdict.text(min(shutil.get_terminal_size((100, 0)).columns, 110))}")


def print_groups(results: "Results", k: int) -> None:
    """Only where the other tables cannot tell of each group."""
    from simulation.loop.schema import has_many_groups
    from simulation.views.groups.standings import standings
    from simulation.views.report.tables import ratios_by_group

    if has_many_groups(results.metrics) and (rows := standings(results, k)) is not None:
        ratios, count = ratios_by_group(rows), rows["case"].nunique()
        some = f", in {ratios.shape[1] - 1} of {count:,} cases" * (ratios.shape[1] <= count)
        print(f"\nEach group's share of lists of {k} over its share of people{some}:\n")
        print_summary(ratios)


def print_folder(folder: Path) -> None:
    print(f"\nReport:  {folder / 'report.html'}")
    if (figure := folder / "figures" / "verdict.png").exists():
        print(f"Figure:  {figure}")
    print(f"Results: {folder}")


def print_summary(summary: "pd.DataFrame") -> None:
    """Of measures, indexed by what tells the rows apart."""
    shares = summary.select_dtypes(float).round(3) + 0.0  # never "-0.000"
    keys = summary.index.to_frame(index=False).astype(str).fillna("-")
    table = keys.join(summary.assign(**shares).reset_index(drop=True)).head(_MOST_ROWS)
    print(table.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    if len(summary) > _MOST_ROWS:
        print(f"... and {len(summary) - _MOST_ROWS:,} more rows")
