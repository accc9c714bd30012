"""`fairloop report`."""

from argparse import ArgumentParser

from simulation.cli.common import DONE, print_folder, print_verdict


def main(words: list[str]) -> int:
    parser = ArgumentParser(
        description="Make report.html, its figures and statistics again, with no runs."
    )
    parser.prog += " report"
    parser.add_argument("folder", metavar="DIR", help="a results folder")
    folder = parser.parse_args(words).folder
    from simulation.study.derived import report_again

    results = report_again(folder)
    print_verdict(results.verdict)
    print_folder(results.folder)
    return DONE
