"""Cao et al.'s own sources, on small files in their published formats."""

import json
from pathlib import Path

import pytest
from helpers import frame, links, load_report_of, snapshots, two_groups

from simulation import InputError, Scenario
from simulation.data.datasets.aminer import _names

MAIL = (
    "Message-ID: <{id}.JavaMail.evans@thyme>\r\nDate: {date}\r\nFrom: {source}\r\n{to}"
    "Subject: Re: caf\xe9 prices\r\nX-From: {name}\r\nX-To: Someone Else\r\n\r\n"
    "From: quoted@enron.com\r\nTo: john.smith@enron.com\r\n"
)
MARY, JOHN, PETER = (f"{name}@enron.com" for name in ("m..o'neil", "john.smith", "peter.jones"))
MAILS = {
    "oneil-m/sent/1.": ("Mon, 3 Jan 2000 16:39:00 -0800 (PST)", MARY, f"To: {JOHN}\r\n"),
    "smith-j/inbox/deals/7.": ("Mon, 3 Jan 2000 16:39:00 -0800 (PST)", MARY, f"To: {JOHN}\r\n"),
    "smith-j/sent/1_": (
        "Mon, 31 Jan 2000 20:00:00 -0800 (PST)",
        JOHN,
        f"To: ann@enron.com.au, all.staff@enron.com, \r\n\t{PETER.upper()}\r\nCc: <{MARY}>\r\n",
    ),
    "jones-p/sent/1.": ("Mon, 31 Dec 1979 16:00:00 -0800 (PST)", PETER, f"To: {MARY}\r\n"),
    "jones-p/sent/2.": ("Fri, 1 Mar 2002 10:00:00 -0800 (PST)", PETER, f"Bcc: {MARY}\r\n"),
    "jones-p/notes/1.": ("Tue, 4 Jan 2000 10:00:00 -0800 (PST)", PETER, ""),
    "jones-p/inbox/1.": ("Tue, 4 Jan 2000 10:00:00 -0800", "news@else.com", f"To: {PETER}\r\n"),
}
NAMES = {MARY: "O'Neil, Mary K. </O=ENRON/OU=NA/CN=MONEIL>", JOHN: "John Smith", PETER: PETER}
PAPERS = [
    ("Sorting", ["Mary Shaw", "John Backus"], 1980),
    ("Too early", ["Mary Shaw", "Peter Naur"], 1975),
    ("Searching", ["John Backus", "Peter Naur", "J. Doe"], 1983),
    ("No year", ["Mary Shaw", "David Gries"], None),
    ("Nobody's", [], 1990),
    ("Hashing", ["Peter Naur", "David Gries"], 1997),
]


@pytest.fixture
def few_names(monkeypatch):
    """In place of the real list, which takes seconds to load."""
    known = {"mary": "female", "john": "male", "peter": "male", "david": "male"}

    def gender_of(names):
        given = names.str.lower().str.extract(f"({'|'.join(known)})")[0]
        return given.map(known).fillna("").astype(names.dtype)

    monkeypatch.setattr("simulation.data.tables.group_values.gender_of", gender_of)


def maildir():
    for number, (name, (date, source, to)) in enumerate(MAILS.items()):
        (path := Path("corpus/maildir", name)).parent.mkdir(parents=True, exist_ok=True)
        told = {"id": number, "date": date, "source": source, "name": NAMES.get(source, "")}
        path.write_bytes(MAIL.format(to=to, **told).encode("latin-1"))
    Path("corpus/.DS_Store").write_bytes(b"\0")
    return {"dataset": "enron_maildir", "folder": "corpus"}


def aminer(year="#t", venue="#c", end="\n"):
    records = (
        f"#*{title}\n#@{','.join(names)}\n{year}{when or ''}\n{venue}CACM\n#citation3\n"
        f"#index{number}\n#arnetid{number}\n#%1\n#!An abstract\n"
        for number, (title, names, when) in enumerate(PAPERS)
    )
    Path("corpus").mkdir(exist_ok=True)
    Path("corpus/papers.txt").write_text(f"{len(PAPERS)}\n" + "\n".join(records), newline=end)
    return {"dataset": "aminer", "folder": "corpus"}


def test_a_maildir():
    first, second = snapshots(**maildir(), first="2000-01", last="2000-02")
    assert first["links"] == links((MARY, JOHN)) and first["minority"] == [MARY]
    assert second["links"] == links((MARY, JOHN), (JOHN, PETER))
    read = load_report_of(**maildir())
    assert read["rows_read"] == 6 and read["snapshots"] == "19, from 2000-04 to 2001-10"
    assert read["rows_dropped_for"] == {"a time before 1999-12": 1, "someone in no group": 1}


@pytest.mark.parametrize("form", [(), ("#year", "#conf", "\r\n"), "json"])
def test_aminer_in_any_version(form, few_names):
    network = aminer(*form[: 3 * (form != "json")])
    if form == "json":
        Path("corpus/papers.txt").unlink()
        rows = (
            {"id": title, "title": title, "authors": names, "year": year}
            for title, names, year in PAPERS
        )
        Path("corpus/dblp-ref-0.json").write_text("\n".join(map(json.dumps, rows)))
    taken = snapshots(**network)
    assert [each["time"] for each in taken] == [str(year) for year in range(1984, 1993)]
    assert taken[0]["links"] == links(("Mary Shaw", "John Backus"), ("John Backus", "Peter Naur"))
    assert taken[0]["minority"] == ["Mary Shaw"] and taken[0]["features"]
    assert len(snapshots(**network, since="1970")[0]["links"]) == 3


def test_names_with_entities_and_suffixes_stay_whole():
    written = "Hans M&uuml;ller,John Smith, III,Ann Lee, Jr.;Ivan Ivanov"
    assert _names(written) == ["Hans Müller", "John Smith, III", "Ann Lee, Jr.", "Ivan Ivanov"]


def test_since_and_until_cut_within_a_period():
    edges = frame("source,target,time a,b,2022-06-14 a,c,2022-06-15 a,d,2023-02-28 a,e,2023-03-01")
    span = {"since": "2022-06-15", "until": "2023-02"}
    taken = snapshots(edges=edges, people=two_groups("abcde"), every="year", minority="F", **span)
    assert taken[-1]["links"] == links("ac", "ad")


def test_the_shipped_scenarios_take_a_folder_and_notice_a_changed_file(few_names):
    for name, make in {"enron_maildir": maildir, "aminer": aminer}.items():
        study = Scenario.load(f"paper/evolution_{name}", {"network.folder": make()["folder"]})
        assert study.arm().network.has_future(study.arm().steps)
    with Path("corpus/papers.txt").open("a") as file:
        file.write("\n#*One more\n#@Mary Shaw,David Gries\n#t1984")
    assert study.override({}).inputs() != study.inputs()


def test_refusals(few_names):
    with pytest.raises(InputError, match=r"network\.folder: .*lacks its files"):
        snapshots(dataset="aminer", folder="nowhere")
    with pytest.raises(InputError, match="only for a data set that cannot be downloaded"):
        snapshots(dataset="nber", folder=".")
    with pytest.raises(InputError, match=r"network\.since: 12 is not a time"):
        snapshots(**aminer(), since=12)
    Path("corpus/cut.json").write_text('{"title": "A", "auth')
    with pytest.raises(InputError, match="line 1, is not a paper in JSON"):
        snapshots(**aminer())
