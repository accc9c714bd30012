"""`fairloop list`."""

from argparse import ArgumentParser

from simulation.cli.common import DONE


def main(words: list[str]) -> int:
    ArgumentParser(usage="%(prog)s list", description="Show what ships.").parse_args(words)
    from simulation.data.datasets import DATASETS
    from simulation.scenario.components import KINDS
    from simulation.scenario.paths import question_of, shipped_scenarios

    print("Scenarios")
    for name, path in shipped_scenarios().items():
        print(f"  {name:<{31 if '/' in name else 20}}{question_of(path)}")
    print("\nData sets")
    for name, dataset in DATASETS.items():
        print(f"  {name:<20}{dataset.description}")
    titles = "Networks", "Recommenders", "Re-rankers", "Feedback"
    for title, table in zip(titles, KINDS.values(), strict=True):
        print(f"\n{title}\n  {', '.join(table)}")
    return DONE
