"""Papers of 15 computer science venues (Bonifati, Mior, Naumann and Noack 2021; dblp is CC0)."""

from pathlib import Path

from simulation.data.datasets.dataset import GITHUB, Dataset, Tables, read_text_cells


def _parse(files: dict[str, Path]) -> Tables:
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
    defaults={
        "every": "year",
        "first": "2007",
        "last": "2015",
        "horizon": 5,
        "minority": "female",
        "gender_from": "name",
        "feature_columns": {"title": "text"},
    },
    parse=_parse,
)
