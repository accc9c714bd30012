"""The named data sets of people and their links."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING

from simulation.data.datasets.dataset import GITHUB, Dataset, Tables, read_text_cells

if TYPE_CHECKING:
    import pandas as pd

_OF_PAPERS = {"every": "year", "last": "2015", "feature_columns": {"title": "text"}}
_USUAL = {"minority": "female", "horizon": 5}


def _by_gender(people: pd.DataFrame, gender: pd.Series) -> pd.DataFrame:
    """It is the usual `group`, and `groups` can cross it by its own name."""
    return people.assign(group=gender, gender=gender)


def _norwegian(files: dict[str, Path]) -> Tables:
    """Directors of Norwegian companies, by month (Seierstad and Opsahl 2011; CC BY-NC 3.0)."""
    import pandas as pd

    directors = read_text_cells(files["data_people.txt"], sep=" ", encoding="latin-1")
    people = _by_gender(directors[["id"]], directors["gender"].map({"1": "male", "2": "female"}))
    seats = pd.concat(
        read_text_cells(path, sep=" ", names=["event", "id"]).assign(
            time=path.stem.removeprefix("net2m_")
        )
        for name, path in files.items()
        if name.startswith("net2m_")
    )
    return {"people": people, "memberships": seats.assign(company=seats["event"].array)}


NORWEGIAN = Dataset(
    name="norwegian",
    description="Directors of 384 Norwegian companies, linked by sitting on a board together",
    url=f"{GITHUB}/stivalaa/ALAAMEE/23b80aa6284cfbf7692c0bb23756caa43f5695e6"
    "/examples/simple/bipartite/Seierstad_director_interlocks/data/",
    defaults={
        **_USUAL,
        "every": "month",
        "first": 50,
        "last": 62,
        "horizon": 50,
        "largest_component": True,
        "link_when": "same_time",
        "feature_columns": {"company": "category"},
    },
    parse=_norwegian,
)


_ENRON_COLUMNS = {
    "employees.tsv": ["id", "name", "department", "long_department", "title", "group", "seniority"],
    "messages.tsv": ["message", "file", "time", "subject", "source"],
    "recipients.tsv": ["message", "number", "target"],
}


def _enron(files: dict[str, Path]) -> Tables:
    """Mail among Enron's employees (Perry and Wolfe, arXiv 1011.1703; Zhou et al. 2007)."""
    employees, messages, recipients = (
        read_text_cells(files[name], sep="\t", names=columns, quoting=csv.QUOTE_NONE)
        for name, columns in _ENRON_COLUMNS.items()
    )
    return {
        "people": _by_gender(employees, employees["group"].str.lower()),
        "edges": messages.merge(recipients, on="message"),
    }


ENRON = Dataset(
    name="enron",
    description="156 employees of Enron, linked by mail",
    url=f"{GITHUB}/patperry/interaction-proc/cf8dfd6b5e1d0684bc1e67e012bf8b8a3e2225a4/data/enron/",
    defaults={
        **_USUAL,
        "every": "month",
        "first": "2000-07",
        "last": "2002-01",
        "feature_columns": {"subject": "text"},
    },
    parse=_enron,
)


def _dblp(files: dict[str, Path]) -> Tables:
    """Papers of 15 computing venues (Bonifati, Mior, Naumann and Noack 2021; dblp is CC0)."""
    import pandas as pd

    papers = pd.concat(map(read_text_cells, files.values()))
    papers = papers[papers["authors"] != ""].rename(columns={"paper_id": "event", "year": "time"})
    seats = papers.assign(authors=papers["authors"].str.split("; ")).explode(
        "authors", ignore_index=True
    )
    seats[["id", "name"]] = seats["authors"].str.split(": ", n=1, expand=True)
    return {
        "people": seats[["id", "name"]].drop_duplicates(),
        "memberships": seats[["event", "id", "time", "title", "venue"]],
    }


DBLP = Dataset(
    name="dblp",
    description="Authors at 15 computer science venues, linked by papers; gender from names",
    url=f"{GITHUB}/HPI-Information-Systems/GenderAnalysis"
    "/da1ff3d2e594e89979d6bf9623ebbb92ec12456e/input/",
    defaults={**_USUAL, **_OF_PAPERS, "first": "2007", "gender_from": "name"},
    parse=_dblp,
)


def _nber(files: dict[str, Path]) -> Tables:
    """Working papers of the National Bureau of Economic Research (Davies 2022; CC0)."""
    authors, papers, seats = (
        read_text_cells(files[name]).rename(columns={"author": "id", "paper": "event"})
        for name in ("authors.csv", "papers.csv", "paper_authors.csv")
    )
    papers["time"] = papers["year"] + "-" + papers["month"].str.zfill(2)
    groups = authors["female"].map({"1": "female", "0": "male"})
    return {
        "people": _by_gender(authors[["id", "name"]], groups),
        "memberships": seats.merge(papers[["event", "time", "title"]], on="event"),
    }


NBER = Dataset(
    name="nber",
    description="Economists, linked by writing NBER working papers together",
    url=f"{GITHUB}/bldavies/nberwp/d57fbc5e2233c654c7a7576676ef6b7c95ad723d/data-raw/",
    defaults={**_USUAL, **_OF_PAPERS, "first": "2000"},
    parse=_nber,
)
