"""Directors of Norwegian companies, month by month (Seierstad and Opsahl 2011; CC BY-NC 3.0)."""

from pathlib import Path

from simulation.data.datasets.dataset import GITHUB, Dataset, Tables, read_text_cells


def _parse(files: dict[str, Path]) -> Tables:
    import pandas as pd

    directors = read_text_cells(files["data_people.txt"], sep=" ", encoding="latin-1")
    people = directors[["id"]].assign(group=directors["gender"].map({"1": "male", "2": "female"}))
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
        "every": "month",
        "first": 50,
        "last": 62,
        "horizon": 50,
        "largest_component": True,
        "minority": "female",
        "link_when": "same_time",
        "feature_columns": {"company": "category"},
    },
    parse=_parse,
)
