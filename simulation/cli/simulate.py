"""`fairloop SCENARIO`."""

import sys
from argparse import ArgumentParser
from typing import TYPE_CHECKING

from simulation.cli import common

if TYPE_CHECKING:
    from simulation.study.results import Results

_MOST_FAILURES = 5


def main(words: list[str]) -> int:
    arguments = _parser().parse_args(words)
    scenario = common.scenario_of(arguments)
    from simulation.study.executors.local import Local
    from simulation.study.runner import run

    if words == sys.argv[1:]:  # the command itself, and not a call from someone's program
        from models import allocator

        allocator.take_over()
    if arguments.dry_run:
        scenario.read.log()
        if not (where := arguments.scheduler):
            (here := Local(scenario, arguments.device)).refuse_runs_too_large()
            where = here.device
        for key in (runs := scenario.runs()):
            print(f"{key}: {scenario.variants[key.arm, key.point].steps} steps")
        print(f"{scenario.name} would make {len(runs)} runs on {where}")
        return common.DONE
    results = run(scenario, **{name: getattr(arguments, name) for name in common.RUN_OPTIONS})
    _conclude(results)
    return common.SOME_RUN_FAILED if results.failed else common.DONE


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        description="Simulate recommendation fairness in social networks over time.",
        epilog="`%(prog)s list` shows what ships, `%(prog)s report DIR` makes a report again, "
        "`%(prog)s audit` measures lists that were made anywhere, `%(prog)s calibrate` fits "
        "feedback to a log of offers, and `%(prog)s backtest` checks projections. "
        "Exit status: 0 done, 1 some run failed, 2 bad input.",
    )
    common.add_scenario_options(parser, "<name>")
    dry = "check the scenario, and only print its runs"
    parser.add_argument("--dry-run", action="store_true", help=dry)
    return parser


def _conclude(results: Results) -> None:
    from simulation.study.results import failure_line

    common.print_verdict(results.verdict)
    if len(results.whole):
        _print_tables(results)
    if results.failed:
        count = len(results.failed)
        print(f"\nFailed runs: {count}. The command tries them again, without --overwrite.")
    for failure in results.failed[:_MOST_FAILURES]:
        print(f"  {failure_line(failure)}")
    common.print_folder(results.folder)


def _print_tables(results: Results) -> None:
    from simulation.study.summary import at_the_end
    from simulation.views.labels import over_replicates
    from simulation.views.report.tables import whole_run_cells
    from simulation.views.verdict.evidence import evidence_of

    over = over_replicates(results.manifest["seeds"]["replicates"])
    of_what = f"(k = {results.metrics['k'].max()}, {over})"
    if len(costs := whole_run_cells(results)):
        changes = (
            f", and the change from {evidence_of(results).words.baseline} with its 95% interval"
        )
        print(f"\nOver the whole run {of_what}{changes * (results.effects is not None)}:\n")
        common.print_summary(costs)
    print(f"\nAt the last step {of_what}:\n")
    common.print_summary(at_the_end(results))
    common.print_groups(results, evidence_of(results).k)
