"""Mail among Enron's employees (Perry and Wolfe, arXiv 1011.1703; Zhou et al. 2007)."""

import csv
from pathlib import Path

from simulation.data.datasets.dataset import GITHUB, Dataset, Tables, read_text_cells

_COLUMNS = {
    "employees.tsv": ["id", "name", "department", "long_department", "title", "group", "seniority"],
    "messages.tsv": ["message", "file", "time", "subject", "source"],
    "recipients.tsv": ["message", "number", "target"],
}


def _parse(files: dict[str, Path]) -> Tables:
    employees, messages, recipients = (
        read_text_cells(files[name], sep="\t", names=columns, quoting=csv.QUOTE_NONE)
        for name, columns in _COLUMNS.items()
    )
    return {
        "people": employees.assign(group=employees["group"].str.lower()),
        "edges": messages.merge(recipients, on="message"),
    }


ENRON = Dataset(
    name="enron",
    description="156 employees of Enron, linked by mail",
    url=f"{GITHUB}/patperry/interaction-proc/cf8dfd6b5e1d0684bc1e67e012bf8b8a3e2225a4/data/enron/",
    defaults={
        "every": "month",
        "first": "2000-07",
        "last": "2002-01",
        "horizon": 5,
        "minority": "female",
        "feature_columns": {"subject": "text"},
    },
    parse=_parse,
)
