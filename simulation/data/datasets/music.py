"""The named data sets of listeners and what they played."""

from pathlib import Path
from typing import TYPE_CHECKING

from simulation.data.datasets.dataset import Dataset, Tables, read_text_cells
from simulation.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_EVENTS = "user_events.txt"
_GROUP_FILES = {group: f"{group}_main_users.txt" for group in ("low", "medium", "high")}


def _lfm1b(files: dict[str, Path]) -> Tables:
    """Wundervald's sample of LFM-1b (Kowald, Schedl and Lex 2020), from a local folder."""
    import pandas as pd

    from simulation.data.tables.header import Columns
    from simulation.data.tables.layout import Layout
    from simulation.data.tables.reader import table_of

    def users_in(name: str) -> pd.Series:
        return table_of(files[name], name, "folder", Columns(("user_id",)), Layout()).ids("user_id")

    people = pd.concat(
        pd.DataFrame({"id": users_in(name), "group": group}) for group, name in _GROUP_FILES.items()
    ).drop_duplicates()
    if (twice := people["id"].duplicated()).any():
        raise InputError(f"the user {people['id'][twice].iloc[0]} is in two group files", "folder")
    return {"people": people, "ratings": _play_counts(files[_EVENTS])}


def _play_counts(events: Path) -> pd.DataFrame:
    """A block at a time, since the events are sixteen times as many as the counts."""
    import pyarrow as pa
    from pyarrow import csv

    keys = ["user", "item"]
    try:
        blocks = csv.open_csv(
            events,
            csv.ReadOptions(column_names=[*keys, "album", "track", "time"], block_size=2**25),
            csv.ParseOptions(delimiter="\t"),
            csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.int64()), include_columns=keys, null_values=[]
            ),
        )
        counts = [pa.table(block).group_by(keys).aggregate([([], "count_all")]) for block in blocks]
    except pa.ArrowInvalid as error:
        problem = f"{events} should have user, artist, album, track and time between tabs: {error}"
        raise InputError(problem, "folder") from None
    summed = pa.concat_tables(counts).group_by(keys).aggregate([("count_all", "sum")])
    return summed.to_pandas().rename(columns={"count_all_sum": "rating"})


LFM1B = Dataset(
    name="lfm1b",
    kind="ratings",
    description="3,000 listeners of LFM-1b, from your copy of zenodo.org/record/3475975",
    url="",
    parse=_lfm1b,
    local_files=(_EVENTS, *_GROUP_FILES.values()),
)


def _lastfm(files: dict[str, Path]) -> Tables:
    """Last.fm's HetRec 2011 play counts (Cantador, Brusilovsky and Kuflik 2011; non-commercial)."""
    plays = read_text_cells(files["user_artists.dat"], sep="\t")
    return {"ratings": plays.set_axis(["user", "item", "rating"], axis="columns")}


LASTFM = Dataset(
    name="lastfm",
    kind="ratings",
    description="How often 1,892 listeners played their top artists on Last.fm",
    url="https://files.grouplens.org/datasets/hetrec2011/hetrec2011-lastfm-2k.zip",
    parse=_lastfm,
)
