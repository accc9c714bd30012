"""Working papers of the National Bureau of Economic Research (Davies 2022; CC0)."""

from pathlib import Path

from simulation.data.datasets.dataset import GITHUB, Dataset, Tables, read_text_cells


def _parse(files: dict[str, Path]) -> Tables:
    authors, papers, seats = (
        read_text_cells(files[name]).rename(columns={"author": "id", "paper": "event"})
        for name in ("authors.csv", "papers.csv", "paper_authors.csv")
    )
    papers["time"] = papers["year"] + "-" + papers["month"].str.zfill(2)
    groups = authors["female"].map({"1": "female", "0": "male"})
    return {
        "people": authors[["id", "name"]].assign(group=groups),
        "memberships": seats.merge(papers[["event", "time", "title"]], on="event"),
    }


NBER = Dataset(
    name="nber",
    description="Economists, linked by writing NBER working papers together",
    url=f"{GITHUB}/bldavies/nberwp/d57fbc5e2233c654c7a7576676ef6b7c95ad723d/data-raw/",
    defaults={
        "every": "year",
        "first": "2000",
        "last": "2015",
        "horizon": 5,
        "minority": "female",
        "feature_columns": {"title": "text"},
    },
    parse=_parse,
)
