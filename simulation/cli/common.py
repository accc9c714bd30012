"""What the commands share."""

import shutil
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from simulation.scenario.scenario import Scenario
    from simulation.study.results import Results
    from simulation.views.verdict.verdict import Verdict

DONE, SOME_RUN_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130
RUN_OPTIONS = ("out", "workers", "device", "scheduler", "overwrite")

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


def add_scenario_options(parser: ArgumentParser, default: str) -> None:
    add = parser.add_argument
    add("scenario", metavar="SCENARIO", help="a YAML file or a shipped scenario's name")
    add_folder_options(parser, default)
    add("--workers", metavar="N", type=int, help="processes (default: as cores and memory allow)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster of this scheduler")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="auto prefers a GPU")


def add_group_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--groups", metavar="COLUMN", action="append", help="of people; repeat it to cross them")
    add("--directed", action=BooleanOptionalAction, help="whether each source follows its target")
    for side in ("minority", "majority"):
        add(f"--{side}", metavar="GROUP", action="append", help=f"the {side}; may be repeated")


def scenario_of(arguments: Namespace) -> Scenario:
    from simulation.scenario.overrides import parse_assignment
    from simulation.scenario.scenario import Scenario

    return Scenario.load(arguments.scenario, *map(parse_assignment, arguments.set))


def settings_of(arguments: Namespace) -> dict[str, Any]:
    """The options of a command that reads tables, with those of `--set` laid over them."""
    from simulation.scenario.overrides import expanded, merged, parse_assignment

    settings = {k: v for k, v in vars(arguments).items() if k not in ("out", "overwrite", "set")}
    for change in arguments.set:
        settings = merged(settings, expanded(parse_assignment(change)))
    return settings


def print_verdict(verdict: Verdict) -> None:
    print(f"\n{verdict.text(min(shutil.get_terminal_size((100, 0)).columns, 110))}")


def print_groups(results: Results, k: int) -> None:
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


def print_summary(summary: pd.DataFrame) -> None:
    """Of measures, indexed by what tells the rows apart."""
    shares = summary.select_dtypes(float).round(3) + 0.0  # never "-0.000"
    keys = summary.index.to_frame(index=False).astype(str).fillna("-")
    table = keys.join(summary.assign(**shares).reset_index(drop=True)).head(_MOST_ROWS)
    print(table.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))
    if len(summary) > _MOST_ROWS:
        print(f"... and {len(summary) - _MOST_ROWS:,} more rows")
