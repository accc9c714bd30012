"""`fairloop calibrate`."""

from argparse import ArgumentParser

from simulation.cli import common


def main(words: list[str]) -> int:
    arguments = _parser().parse_args(words)
    from simulation.data.offers.settings import LogSettings
    from simulation.validation import construct

    settings = construct(LogSettings, common.settings_of(arguments))
    from simulation.study.calibration import calibrated, written

    done = written(calibrated(settings), settings, arguments.out, arguments.overwrite)
    common.print_verdict(done.verdict)
    assert done.path
    common.print_folder(done.path)
    print(f"In a scenario: `feedback: {done.path / 'feedback.yaml'}`, or paste that file's block")
    return common.DONE


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        description="Fit how people accept offers to a log of real ones.",
        epilog="--set takes any setting of a table, such as columns.accepted=clicked.",
    )
    parser.prog += " calibrate"
    add = parser.add_argument
    add("--offers", metavar="FILE", required=True, help="a table of user, item, rank and accepted")
    add("--people", metavar="FILE", required=True, help="a table of id and group")
    add("--edges", metavar="FILE", help="a table of source and target, for mutual friends")
    common.add_group_options(parser)
    common.add_folder_options(parser, "calibration")
    return parser
