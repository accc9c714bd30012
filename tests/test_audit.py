import csv
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import bba, frame, scenario, written

from simulation import InputError, audit, load_results, run
from simulation.cli import main

PEOPLE = frame("id,group a,F b,F c,M d,M e,M")
LISTS = frame("user,item,rank a,c,1 a,b,2 a,d,3 c,d,1 c,e,2")
EDGES = frame("source,target a,e b,c d,e")
KEYS = ["arm", "recommender", "replicate", "step"]


def test_a_case_worked_on_paper():
    table = audit(LISTS, PEOPLE, k=[2, 3]).set_index("k")
    at_two = {
        "mr": 0.4,
        "lists": 2,
        "mv": 0.25,
        "vd": 0.5,
        "rvd": 0.25,
        "mrrd": 0.75,
        "coverage": 0.8,
    }
    assert table.loc[2, list(at_two)].to_dict() == pytest.approx(at_two)
    second = 1 / np.log2(3)
    assert table.loc[3, "exposure"] == pytest.approx(second / (1.5 + second) / 2)
    assert table["short_lists"].tolist() == [3, 4]
    assert not {"vd_random", "delta_gap", "hr", "recall", "kept"} & set(table)


def test_the_random_baseline_is_for_lists_as_long_as_those_served():
    def expected_vd(candidates, length):
        draws = itertools.combinations(candidates, length)
        return np.mean([abs(1 - 2 * np.isin(draw, ["a", "b"]).mean()) for draw in draws])

    (row,) = audit(LISTS, PEOPLE, EDGES, k=50).to_dict("records")
    assert row["vd_random"] == pytest.approx((expected_vd("bcd", 3) + expected_vd("ade", 2)) / 2)
    assert (row["edges"], row["hr"]) == (3, pytest.approx(1 / 3))
    assert row["delta_gap"] == pytest.approx(100 * (1.25 - 1.5) / 1.5)


@pytest.mark.parametrize(
    ("settings", "candidates"),
    [
        ({"network": bba(mode="regenerate"), "recommenders": ["random", "popularity"]}, "all"),
        ({"feedback": "top", "arms": {"plain": {}, "quota": {"rerank": "group_quota"}}}, "all"),
        ({"network": bba(nodes=30, edges_per_node=1), "candidates": "two_hop"}, "two_hop"),
    ],
)
def test_auditing_a_runs_saved_lists_gives_its_own_measures(settings, candidates, quickly):
    results = run(scenario(save=["lists", "networks"], **settings), "run", progress=False)
    words = [f"--{table}=run/{table}.parquet" for table in ("lists", "people", "edges")]
    words += [*(f"--by={key}" for key in KEYS), "--k=5", "--k=20", f"--set=candidates={candidates}"]
    assert main(["audit", *words, "--out=audit"]) == 0
    ours, theirs = (
        each.metrics.set_index([*KEYS, "k"]).sort_index()
        for each in (load_results("audit"), results)
    )
    shared = [column for column in ours if column not in ("lists", "mv_degree_p")]
    assert len(shared) > 30
    pd.testing.assert_frame_equal(ours[shared], theirs[shared], rtol=1e-9, atol=1e-12)


def test_order_of_rows_ranks_from_zero_and_other_names_change_nothing():
    expected = audit(LISTS, PEOPLE, EDGES)
    other = (
        LISTS[::-1]
        .assign(rank=lambda table: table["rank"].astype(int) - 1)
        .rename(columns={"user": "Member"})
    )
    pd.testing.assert_frame_equal(
        audit(other, PEOPLE[::-1], EDGES[::-1], columns={"user": "member"}), expected
    )
    assert expected["k"].tolist() == [3]


def test_a_total_under_the_table_is_neither_a_rank_nor_a_part(caplog):
    lists = LISTS.assign(week="1")
    with_total = pd.concat([lists, frame("user,item,rank,week Total,,9,5")])
    expected = audit(lists, PEOPLE, by="week")
    pd.testing.assert_frame_equal(audit(with_total, PEOPLE, by="week"), expected)
    assert "1 rows with no item" in caplog.text


def test_someone_in_neither_group_is_left_out_of_the_top_k_and_counted(caplog):
    lists = frame("user,item,rank a,who,1 a,c,2 a,b,3")
    assert audit(lists, PEOPLE, k=[2, 3])["mv"].tolist() == [0, 0.5]
    assert "1 rows with someone in no group; 1 people in no group" in caplog.text


def test_entries_that_no_run_would_make_are_measured_and_reported(caplog):
    lists = frame("user,item,rank a,a,1 a,e,2 a,e,3 a,c,4 a,c,5 a,c,6 a,b,9")
    assert audit(lists, PEOPLE, EDGES, k=9)["mv"].tolist() == [2 / 7]
    for part in (
        "1 name their own user",
        "3 repeat an item",
        "2 name someone already linked",
        "1 follow a gap",
    ):
        assert part in caplog.text


def test_each_part_has_its_own_first_rank_and_its_own_links_or_none(caplog):
    lists = pd.concat([LISTS.assign(week=2), LISTS.assign(week=3, rank=[0, 1, 2, 0, 1])])
    edges = pd.concat([EDGES.assign(week=1), EDGES[:2].assign(week=2)])
    table = audit(lists, PEOPLE, edges, k=2, by="week")
    assert table[["week", "mv", "edges"]].to_numpy().tolist() == [[2, 0.25, 2], [3, 0.25, 0]]
    assert "3 rows with no lists in their part" in caplog.text
    assert "no links for 1 parts" in caplog.text


@pytest.fixture
def weekly():
    weeks = [
        LISTS.assign(week="=2+8"),
        LISTS[3:].assign(week="$x^{$"),
        LISTS[:1].assign(week="007"),
    ]
    pd.concat(weeks).to_csv("lists.csv", index=False)
    return ["audit", "--lists", "lists.csv", "--people", written("people.csv", PEOPLE.to_csv())]


def test_a_repeated_rank_is_refused_and_points_at_by(weekly, capsys):
    assert main(weekly) == 2
    message = capsys.readouterr().err
    assert "gives user 'c' rank 1 twice, in rows 5 and 7" in message
    assert "--by COLUMN (it has ['week'])" in message
    assert not Path("results").exists()


def test_the_command_keeps_weeks_apart_and_their_names_as_text(weekly, capsys):
    assert main([*weekly, "--by", "week", "--minority", "M"]) == 0
    (folder,) = Path("results").iterdir()
    assert str(folder) in capsys.readouterr().out
    results = load_results(folder)
    assert dict(zip(results.metrics["week"], results.metrics["mv"], strict=True)) == pytest.approx(
        {"007": 1, "$x^{$": 1, "=2+8": 5 / 6}
    )
    with (folder / "metrics.csv").open() as file:
        assert "'=2+8" in [row["week"] for row in csv.DictReader(file)]
    assert results.manifest["inputs"]["lists"]["rows_read"] == 8
    assert len(list((folder / "figures").iterdir())) == 6


def test_a_folder_of_other_results_is_not_written_into():
    audit(LISTS, PEOPLE, out="out")
    with pytest.raises(InputError, match="--overwrite"):
        audit(LISTS[:2], PEOPLE, out="out")
    assert load_results("out").metrics["lists"].tolist() == [2]


@pytest.mark.parametrize(
    ("lists", "settings", "message"),
    [
        (LISTS.assign(rank=[0.9, 0.8, 0.7, 0.9, 0.1]), {}, "'0.9' as rank in row 1"),
        (LISTS.assign(rank=[10, 20, 30, 10, 20]), {}, "no rank below 10"),
        (LISTS[:0], {}, "has no rows"),
        (LISTS.assign(week=1), {"by": "weak"}, "no column 'weak'.*did you mean 'week'"),
        (LISTS.assign(vd=1), {"by": "vd"}, "a measure's name"),
        (LISTS, {"k": 0}, "k.*greater than or equal to 1"),
        (LISTS, {"minorty": "F"}, "did you mean 'minority'"),
        (
            LISTS.assign(week=2),
            {"by": "week", "edges": EDGES.assign(week=1)},
            "shares no value of week",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(lists, settings, message):
    with pytest.raises(InputError, match=message):
        audit(lists, PEOPLE, **settings)
