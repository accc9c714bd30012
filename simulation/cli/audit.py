"""`fairloop audit`."""

from argparse import ArgumentParser

from simulation.cli.common import (
    DONE,
    add_folder_options,
    add_group_options,
    print_folder,
    print_groups,
    print_summary,
    print_verdict,
    settings_of,
)


def main(words: list[str]) -> int:
    arguments = _parser().parse_args(words)
    from simulation.data.served.settings import AuditSettings
    from simulation.validation import construct

    settings = construct(AuditSettings, settings_of(arguments))

    from simulation.study.audit import Audit, write_audit
    from simulation.study.loading import load_results

    results = load_results(write_audit(Audit(settings), arguments.out, arguments.overwrite))
    print_verdict(results.verdict)
    print()
    print_summary(results.summary())
    print_groups(results, results.metrics["k"].max())
    print_folder(results.folder)
    return DONE


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        description="Measure how visible each group is in lists that were made anywhere.",
        epilog="--set takes any setting of a table, such as columns.user=member, "
        "people.encoding=cp1252 or header=false.",
    )
    parser.prog += " audit"
    add = parser.add_argument
    add("--lists", metavar="FILE", required=True, help="a table of user, item and rank or score")
    add("--people", metavar="FILE", required=True, help="a table of id and group")
    add("--edges", metavar="FILE", help="a table of source and target, for the random baseline")
    add("--k", type=int, action="append", help="where to cut the lists; may be repeated")
    add("--by", metavar="COLUMN", action="append", help="keep its values apart; may be repeated")
    add_group_options(parser)
    add_folder_options(parser, "audit")
    return parser
