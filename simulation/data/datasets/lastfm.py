"""Last.fm's HetRec 2011 play counts (Cantador, Brusilovsky and Kuflik 2011; non-commercial)."""

from pathlib import Path

from simulation.data.datasets.dataset import Dataset, Tables, read_text_cells


def _parse(files: dict[str, Path]) -> Tables:
    plays = read_text_cells(files["user_artists.dat"], sep="\t")
    return {"ratings": plays.set_axis(["user", "item", "rating"], axis="columns")}


LASTFM = Dataset(
    name="lastfm",
    kind="ratings",
    description="How often 1,892 listeners played their top artists on Last.fm",
    url="https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip",
    parse=_parse,
)
