"""`fairloop backtest`."""

from argparse import ArgumentParser

from simulation.cli import common


def main(words: list[str]) -> int:
    parser = ArgumentParser(
        description="Project a scenario's real network from earlier cut-offs, and compare with "
        "what happened."
    )
    parser.prog += " backtest"
    add = parser.add_argument
    common.add_scenario_options(parser, "<name>-backtest")
    add("--periods", metavar="N", type=int, required=True, help="how far ahead to project")
    add("--cut-offs", metavar="N", type=int, default=5, help="from how many (default: 5)")
    arguments = parser.parse_args(words)
    scenario = common.scenario_of(arguments)
    from simulation.study.backtest import backtest

    options = {name: getattr(arguments, name) for name in (*common.RUN_OPTIONS, "cut_offs")}
    done = backtest(scenario, arguments.periods, **options)
    common.print_verdict(done.verdict)
    assert done.path
    common.print_folder(done.path)
    return common.DONE
