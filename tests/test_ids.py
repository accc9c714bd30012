"""Ids that other programs wrote as numbers, and cells that a workbook merged."""

from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import frame, links, load_report_of, on_ratings, only_snapshot, two_groups, written

from simulation import InputError, audit
from simulation.data.tables.cells import TEXT

IDS = ["2", "100000", "1200000", "7"]
EXPECTED = links(IDS[:2], IDS[1:3], IDS[2:])


def chain(ids):
    return pd.DataFrame({"source": ids[:-1], "target": ids[1:]})


@pytest.mark.parametrize(
    "spelled",
    [
        ["2", "1e+05", "1200000", "7"],
        [f"{each}.0" for each in IDS],
        [f"{each},0" for each in IDS],
        [f"{int(each):.18e}" for each in IDS],
        [Decimal(f"{each}.0000000000") for each in IDS],
    ],
    ids=["R", "pandas", "decimal comma", "NumPy", "decimal"],
)
def test_one_number_in_two_spellings_is_one_person(spelled):
    edges = written("e.parquet", chain(spelled).to_parquet())
    assert only_snapshot(edges=edges, people=two_groups(IDS))[2] == EXPECTED
    load_report = load_report_of(edges=chain(IDS), people=two_groups(spelled))
    assert (load_report["links"], load_report["rows_dropped"]) == (3, 0)


def test_strangers_among_numbers_in_a_table_of_several_chunks():
    edges = pd.concat([chain(IDS), chain(["7", "8"])]).astype(TEXT)
    assert load_report_of(edges=edges, people=two_groups(IDS))["people_without_group"] == 1


def test_a_pasted_space_or_a_stray_byte_in_a_note_loses_no_link():
    edges = written("e.csv", "source,target,note\nAnn\N{NO-BREAK SPACE}Lee,b,x\0y\n")
    assert only_snapshot(edges=edges, people=two_groups(["Ann Lee", "b", "c"]))[2] == links(
        ["Ann Lee", "b"]
    )


def test_decimals_keep_their_own_spelling():
    people = written("p.parquet", two_groups([Decimal(f"{n}.000000") for n in IDS]).to_parquet())
    assert only_snapshot(edges=chain(IDS), people=people)[0] == set(IDS)


def test_ids_that_people_lists_apart_stay_apart_and_thousands_are_no_fraction():
    ids = ["2", "2.0", "007", "7"]
    assert only_snapshot(edges=chain(ids), people=two_groups(ids))[2] == links(
        ids[:2], ids[1:3], ids[2:]
    )
    load_report = load_report_of(edges=chain(["2.000", "7", "100000"]), people=two_groups(IDS))
    assert load_report["links"] == 1


def test_events_raters_and_parts_are_one_in_any_spelling():
    seats = frame("event,id 1e+05,2 100000,7")
    assert only_snapshot(memberships=seats, people=two_groups(IDS))[2] == links("27")
    ratings = frame("user,item,rating 1,5,3 1.0,6,4 2,5.0,1")
    (load_report,) = on_ratings(ratings).inputs().values()
    assert (load_report["users"], load_report["items"]) == (2, 2)
    lists, edges = frame("user,item,rank,week 2,7,1,3"), chain(IDS).assign(week="3.0")
    assert audit(lists, two_groups(IDS), edges, by="week")["edges"].tolist() == [3]


@pytest.mark.parametrize(
    "rounded", ["1.23457E+11", "1.23457e+06", "1e+15", "9007199254740992.0", np.float32(2**24)]
)
def test_an_id_that_may_have_lost_digits_is_refused(rounded):
    with pytest.raises(InputError, match="long id rounded as a number"):
        only_snapshot(edges=chain(np.array([rounded] * 2)), people=two_groups(IDS))


def saved(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("book.xlsx")
    return "book.xlsx"


def test_a_workbooks_ids_of_16_digits_must_be_text():
    ids = [10**15 + 1, 10**15 + 2, 10**14 + 1, 10**14 + 2]
    people = two_groups(map(str, ids))
    with pytest.raises(InputError, match="as source in row 2, which is a long id rounded"):
        only_snapshot(edges=saved([["source", "target"], ids[:2]]), people=people)
    edges = saved([["source", "target"], list(map(str, ids[:2])), ids[2:]])
    assert only_snapshot(edges=edges, people=people)[2] == links(
        map(str, ids[:2]), map(str, ids[2:])
    )


def test_a_merged_cell_stands_for_all_its_rows():
    rows = [
        ["Staff"],
        ["group", "id"],
        ["F", "a"],
        [None, "b"],
        ["M", "c"],
        [None, "d"],
        [None, "e"],
    ]
    people = saved(rows, ["A1:B1", "A3:A4", "A5:A7"])
    assert only_snapshot(edges=chain(list("abcde")), people=people)[:2] == (set("abcde"), set("ab"))
