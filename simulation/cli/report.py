"""`fairloop report`."""

from argparse import ArgumentParser

from simulation.cli.common import DONE


def main(words: list[str]) -> int:
    parser = ArgumentParser(
        description="Make report.html, its figures, correlations and forecast again, with no runs."
    )
    parser.prog += " report"
    parser.add_argument("folder", metavar="DIR", help="a results folder")
    folder = parser.parse_args(words).folder
    from simulation.study.derived import report_again

    print(f"Report: {report_again(folder)}")
    return DONE
