"""A user's files, however they were saved, give the clean file's result or a clear error."""

import datetime
import gzip
import re
import unicodedata
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import finished, frame, load_report_of, snapshots, written

from simulation import InputError, limits

EDGES = """source,target,time
007,7,2020-01-15
NA,007,2020-02-20
a#b,Rémøy,2021-03-25
7,Rémøy,2021-04-13
"""
PEOPLE = "id,group\n007,F\n7,M\nNA,M\na#b,M\nRémøy,F\n"
EARLY = {frozenset(link) for link in [("007", "7"), ("NA", "007")]}
EXPECTED = [
    {
        "time": "2020",
        "people": ["007", "7", "NA"],
        "minority": ["007"],
        "links": EARLY,
        "features": None,
    },
    {
        "time": "2021",
        "people": ["007", "7", "NA", "Rémøy", "a#b"],
        "minority": ["007", "Rémøy"],
        "links": EARLY | {frozenset(link) for link in [("a#b", "Rémøy"), ("7", "Rémøy")]},
        "features": None,
    },
]


def read(edges=EDGES, people=PEOPLE, suffix=".csv", **settings):
    files = {"edges": written(f"e{suffix}", edges), "people": written(f"p{suffix}", people)}
    return snapshots(**files, **{"every": "year"} | settings)


def lines(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def in_header(change):
    return lambda text: change(text.partition("\n")[0]) + "\n" + text.partition("\n")[2]


SAVINGS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "double colons": lambda text: text.replace(",", "::"),
    "pipes": lambda text: text.replace(",", "|"),
    "spaces": lambda text: text.replace(",", " "),
    "aligned": lines(lambda line: "".join(f"{cell:>12}" for cell in line.split(","))),
    "commented header": lambda text: "# Exported\n# " + text.replace(",", " "),
    "byte-order mark": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "header case": in_header(str.upper),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", "\xa0\n"),
    "quoted": lines(lambda line: ", ".join(f'"{cell}"' for cell in line.split(","))),
    "empty rows": lambda text: text.replace("\n", "\n\n,\n  \n"),
    "title": lambda text: 'Our network, "final"\nExported;2024\n\n' + text,
    "title that names the columns": lambda text: (
        "ID and group, or source to target by time\nID\n" + text
    ),
    "comment that names the columns": lambda text: (
        "# Format: id group source target time\n## " + text.replace(",", " ")
    ),
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "trailing separator": lines(lambda line: line + ","),
    "trailing separator in rows": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "other columns": lines(lambda line: '"a,b",' + ",".join(line.split(",")[::-1])),
    "line break in a note": lambda text: re.sub(
        r"(?<=[0-9FM])\n", ',"a\nb"\n', in_header(lambda h: h + ",note")(text)
    ),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "rows twice": lambda text: text + text.partition("\n")[2],
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_any_ordinary_saving_gives_the_clean_result(saving):
    assert read(SAVINGS[saving](EDGES), SAVINGS[saving](PEOPLE)) == EXPECTED


def test_each_table_is_read_in_its_own_way():
    assert read(unicodedata.normalize("NFD", EDGES), PEOPLE.replace(",", ";")) == EXPECTED


def test_gzip_parquet_and_dataframes():
    assert read(*(gzip.compress(text.encode()) for text in (EDGES, PEOPLE)), ".CSV.GZ") == EXPECTED
    edges, people = frame(EDGES).astype({"time": "datetime64[ns]"}), frame(PEOPLE)
    assert read(edges.to_parquet(), people.to_parquet(), ".parquet") == EXPECTED
    people = people.astype({"group": "category"}).set_index("id")
    assert snapshots(edges=edges.set_axis([5] * 4), people=people, every="year") == EXPECTED


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        for row in [book.create_sheet(title) and [], *rows]:
            book[title].append(row)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_workbook_with_typed_cells_a_title_and_a_sheet_for_each_table():
    edges = [
        [7 if cell == "7" else cell for cell in row[:2]] + [datetime.date.fromisoformat(row[2])]
        for row in frame(EDGES).to_numpy()
    ]
    edges[1][2] = "2020-02-20"
    header, people = ["Source", "Target", "Time"], [row.split(",") for row in PEOPLE.split()]
    book = workbook(links=[["Links"], [], [*header, "Id"], *edges, [" "]], staff=people)
    assert snapshots(edges=book, people=book, every="year") == EXPECTED
    book = workbook(old=[header, edges[0]], new=[header, *edges], staff=people)
    with pytest.raises(InputError, match=r"sheets \['old', 'new'\]; choose one with `sheet`"):
        snapshots(edges=book, people=book, every="year")
    assert snapshots(edges={"file": book, "sheet": "New"}, people=book, every="year") == EXPECTED


def test_ids_that_a_frame_holds_as_numbers():
    edges = pd.DataFrame({"source": [1, 2**60 + 1, 3], "target": [2.0, 1.0, np.nan]})
    people = pd.DataFrame({"id": ["1", 2, 2**60 + 1], "group": [True, False, False]})
    (network,) = snapshots(edges=edges, people=people, minority=True)
    assert network["links"] == {frozenset("12"), frozenset(["1", str(2**60 + 1)])}
    assert network["minority"] == ["1"]
    with pytest.raises(InputError, match="long id rounded as a number"):
        snapshots(edges=edges.astype(float), people=people)


def test_columns_by_other_names_or_by_position():
    renamed = EDGES.replace("source,target,time", "From,To,Sent on")
    names = {"source": "from", "target": "to", "time": "sent on", "group": "sex"}
    assert read(renamed, PEOPLE.replace("group", "sex"), columns=names) == EXPECTED
    bare = "# Nodes: 5, Edges: 4\n" + "".join(
        f"x\t{row}\n".replace(",", "\t") for row in EDGES.split()[1:]
    )
    places = {"source": 1, "target": 2, "time": 3}
    for people in (PEOPLE, PEOPLE.partition("\n")[2]):
        assert read(bare, people, header=False, columns=places) == EXPECTED
    own = {"file": written("own.txt", bare), "header": False, "columns": places}
    assert snapshots(edges=own, people=frame(PEOPLE), every="year") == EXPECTED


def test_a_comment_that_names_the_columns_never_shifts_them():
    edges, people = (
        "# Format: source target weight\n2 3 1\n3 4\t1\n",
        "id,group\n1,F\n2,M\n3,M\n4,M\n",
    )
    with pytest.raises(InputError, match="rows below have other numbers of cells"):
        read(edges, people, every=None)
    ends = {"columns": {"source": 0, "target": 1}, "layout": "pairs"}
    (network,) = read(edges, people, every=None, header=False, **ends)
    assert network["links"] == set(map(frozenset, ["23", "34"]))
    with pytest.raises(InputError, match=r"row\.names = FALSE"):
        read('"source" "target"\n"1" "2" "3"\n"2" "3" "4"\n', people, every=None)


def test_short_rows_without_a_header_are_counted_wherever_they_are():
    rows = ["7", "7,NA", *EDGES.split()[1:]]
    for order in (rows, rows[::-1]):
        settings = {"header": False, "columns": {"time": 2}}
        assert read("\n".join(order), **settings) == EXPECTED
        load_report = load_report_of(edges="e.csv", people="p.csv", every="year", **settings)
        assert load_report["rows_dropped_for"] == {"no target": 1, "no time": 1}


def test_tables_as_pandas_saves_them():
    people = pd.DataFrame({"group": [1, 0, 0, None]}).rename_axis("id")
    people.to_parquet("p.parquet")
    people.to_csv("p.csv")
    edges = written("e.csv", "source,target,weight\n0,1,1\n,,5\n")
    for file in ("p.parquet", "p.csv"):
        assert snapshots(edges=edges, people=file, minority=1.0)[0]["minority"] == ["0"]
    assert load_report_of(edges=edges, people=people)["rows_dropped_for"] == {"no source": 1}
    with pytest.raises(InputError, match="as tags in row 1, which is several values"):
        snapshots(edges=edges, people=people.assign(tags=[np.ones(2)] * 4), feature_columns="tags")


def test_another_encoding_is_refused_until_it_is_named():
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        files = EDGES.encode(encoding), PEOPLE.encode(encoding)
        with pytest.raises(
            InputError, match=r"network.people: p.csv is not utf-8 text.*`encoding`"
        ):
            read(*files)
        assert read(*files, encoding=encoding) == EXPECTED


def test_a_lone_quotation_mark_never_swallows_rows():
    subjects = ["subject", '"Hello', "b", 'the "end" of it', "d"]
    mail = "".join(
        f"{row},{subject}\n" for row, subject in zip(EDGES.split(), subjects, strict=True)
    )
    for text in (mail, mail.replace('"end"', "end")):
        with pytest.raises(InputError, match=r"quotation mark .* line 2 .*`quotes: false`"):
            read(text)
        assert read(text, quotes=False) == EXPECTED


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ("", "e.csv is empty"),
        ("source,target,time\n", "e.csv has no rows"),
        (EDGES.replace("target", "taget"), "no column 'target' among .* did you mean 'taget'"),
        (EDGES.partition("\n")[2], "set `header: false`"),
        (EDGES.replace("time", "source"), "two columns called 'source'"),
        (EDGES.replace("time", "day"), r"no column 'time' among 'source', 'target', 'day'"),
        (EDGES.replace("NA,", "N,A,"), "more than 3 cells in row 3"),
        (EDGES.replace("NA,", "N,A,B,"), "more than 3 cells in row 3"),
        (EDGES.replace("007,7", "0,0,7,7"), "more than 3 cells in row 2"),
        (EDGES.replace("2020-02-20", "soon"), "'soon' as time in row 3"),
        ("source,target,time\nu1,u2,2020\n", r"no row that can be used.*\['u1', 'u2'\].*\['007'"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(edges, message):
    with pytest.raises(InputError, match=message):
        read(edges)


@pytest.mark.parametrize("suffix", [".csv.gz", ".parquet", ".xlsx"])
def test_a_damaged_file_is_refused(suffix):
    cut = gzip.compress(PEOPLE.encode())[:-12]
    with pytest.raises(InputError, match=f"p{suffix} is damaged"):
        read(cut, cut, suffix)


def test_every_row_is_accounted_for(caplog):
    extra = "7,007,2021-05-01\n7,7,2019-01-01\n7,,2020-01-01\n7,NA,NA\n"
    extra += "7,who,2020-01-01\nx,7,2020-01-01\n"
    people = PEOPLE + "x,\nlonely,m\n7, m \n,F\n"
    assert read(EDGES + extra, people) == EXPECTED
    load_report = load_report_of(edges="e.csv", people="p.csv", every="year")
    expected = {
        "rows_read": 10,
        "links": 4,
        "rows_merged": 1,
        "rows_dropped": 5,
        "rows_dropped_for": {
            "no target": 1,
            "no time": 1,
            "someone in no group": 2,
            "a self-link": 1,
        },
        "people": 5,
        "people_without_group": 2,
        "people_without_links": 1,
        "people_rows_merged": 1,
        "people_rows_without_id": 1,
    }
    assert {key: load_report[key] for key in expected} == expected
    finished(network={"kind": "replay", "edges": "e.csv", "people": "p.csv", "every": "year"})
    assert "1 rows with a self-link; 2 people in no group, such as 'who', 'x'" in caplog.text


def test_input_past_a_limit_is_refused_unread(monkeypatch):
    with Path("huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 10**9)
    with pytest.raises(InputError, match=r"huge.csv holds about 6.0 GB; the limit .* is 5 GB"):
        snapshots(edges="huge.csv", people=frame(PEOPLE))
    monkeypatch.setattr(limits, "FILE_BYTES", 10**6)
    with pytest.raises(InputError, match=r"e.csv.gz holds about"):
        read(gzip.compress(b"a,b\n" * 10**6), gzip.compress(PEOPLE.encode()), ".csv.gz")
    monkeypatch.setattr(limits, "ROWS", 4)
    for edges, people, suffix in [
        (EDGES, PEOPLE, ".csv"),
        (b"", frame(PEOPLE).to_parquet(), ".parquet"),
    ]:
        with pytest.raises(InputError, match="more than 4 rows"):
            read(edges, people, suffix)
