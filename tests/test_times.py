import datetime

import pandas as pd
import pytest
from helpers import frame, snapshots
from hypothesis import given
from hypothesis import strategies as st

from simulation import InputError
from simulation.data.tables.cells import BadCell, as_numbers, tidied
from simulation.data.tables.times import as_dates

PEOPLE = frame("id,group a,F b,M c,M d,M e,M")


def dates(cells, time_format=None):
    return list(as_dates(tidied(pd.Series(cells)), time_format, None).values)


def labels(times, every, **settings):
    edges = pd.DataFrame({"source": "a", "target": list("bcde")[: len(times)], "time": times})
    taken = snapshots(edges=edges, people=PEOPLE, every=every, minority="F", **settings)
    return [(each["time"], len(each["links"])) for each in taken]


moments = st.lists(
    st.datetimes(datetime.datetime(1975, 1, 1), datetime.datetime(2032, 1, 1)), max_size=4
).map(
    lambda drawn: (
        [each.replace(microsecond=0) for each in drawn]
        + [datetime.datetime(2024, 1, 31, 13, 59, 1)]
    )
)


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d.%m.%Y, %H:%M:%S",
        "%d-%b-%Y %H:%M:%S",
        "%B %d, %Y %H:%M:%S",
        "%a, %d %b %Y %H:%M:%S +0000 (GMT)",
        "%Y%m%d%H%M%S",
    ],
)
@given(moments)
def test_what_strftime_wrote_is_read_back(pattern, moments):
    assert dates([each.strftime(pattern) for each in moments]) == moments


@given(moments)
def test_unix_times_are_read_back(moments):
    seconds = [int(each.replace(tzinfo=datetime.UTC).timestamp()) for each in moments]
    assert dates(seconds) == dates(list(map(str, seconds))) == moments
    assert dates([each * 1000 for each in seconds]) == moments


def test_zones_become_utc_and_spellings_can_be_mixed():
    cells = [
        "2020-01-31T23:30:00-05:00",
        "2020-02-01 04:30",
        "1st Feb 2020 04:30",
        "2020-02-01 05:30:00 UTC+01:00",
        "2020-02-01 05:30 GMT+1",
        "Fri Jan 31 2020 20:30:00 GMT-0800 (Pacific Standard Time)",
        "2020-2-1 10:00+05:30",
    ]
    assert set(dates(cells)) == {pd.Timestamp("2020-02-01 04:30")}
    assert dates(pd.to_datetime(cells[:1])) == [pd.Timestamp("2020-02-01 04:30")]
    assert dates(["13/02/2020", "01/02/2020 0:00", "2020-01-02"]) == list(
        pd.to_datetime(["2020-02-13", "2020-02-01", "2020-01-02"])
    )


@pytest.mark.parametrize(
    ("cells", "problem", "time_format", "first"),
    [
        (["01/02/2020", "03/03/2020"], "day or the month first", "day_first", "2020-02-01"),
        (["01/02/2020", "03/03/2020"], "day or the month first", "month_first", "2020-01-02"),
        (["31/01/24"], "not a date like the others", "%d/%m/%y", "2024-01-31"),
        (["43845", "44000"], "not clearly a year or a Unix time", "spreadsheet", "2020-01-15"),
        ([0, 86_400], "not clearly a year or a Unix time", "unix", "1970-01-01"),
        ([2020013112], "two different times", "%Y%m%d%H", "2020-01-31 12:00"),
    ],
)
def test_an_ambiguous_time_is_refused_until_a_format_settles_it(cells, problem, time_format, first):
    with pytest.raises(BadCell) as caught:
        dates(cells)
    assert problem in caught.value.problem and "time_format" in caught.value.problem
    assert dates(cells, time_format)[0] == pd.Timestamp(first)


@pytest.mark.parametrize(
    "cells",
    [
        ["13/01/2020", "01/13/2020"],
        ["2020-01-01", "now"],
        ["2020-01-01", "March"],
        ["2020-02-30"],
        ["2020-01-01 10:00 EST"],
        [2020, 0],
    ],
)
def test_what_is_no_time_is_refused(cells):
    with pytest.raises(BadCell):
        dates(cells)


def test_numbers_with_either_decimal_mark():
    def numbers(cells, decimal=None, semicolons=False):
        return list(as_numbers(pd.Series(cells), decimal, semicolons))

    assert numbers(["1,5", "1.234,5", "-2", "1 000"]) == [1.5, 1234.5, -2, 1000]
    assert numbers(["1.5", "1,234.5", "\N{MINUS SIGN}2e1", ".5"]) == [1.5, 1234.5, -20, 0.5]
    assert numbers(["1.234"]) == numbers(["1,234"], ",") == [1.234]
    assert numbers(["1.234"], ",") == numbers(["1,234"], ".") == [1234]
    for cells, semicolons in [
        (["1,234"], False),
        (["1.234"], True),
        (["1,5", "2.5"], False),
        (["inf"], False),
        (["\N{FULLWIDTH DIGIT ONE}"], False),
    ]:
        with pytest.raises(BadCell):
            numbers(cells, None, semicolons)


def test_periods_of_the_calendar():
    times = ["2020-11-30", "2020-12-06", "2020-12-07", "2021-01-04"]
    assert labels(times, "year") == [("2020", 3), ("2021", 4)]
    assert labels(times, "quarter") == [("2020Q4", 3), ("2021Q1", 4)]
    assert labels(times, "2 months") == [("2020-12", 3), ("2021-02", 4)]
    assert labels(times, "week")[:2] == [("2020-11-30/2020-12-06", 2), ("2020-12-07/2020-12-13", 3)]
    assert labels(times, "month", last="2020") == [("2020-11", 1), ("2020-12", 3)]
    assert labels(times, "month", first=2021) == [("2021-01", 4)]
    assert labels([1965, 1967], "year") == [("1965", 1), ("1966", 1), ("1967", 2)]


def test_periods_of_plain_numbers():
    assert labels([1, 5, 6, 11], 5) == [("5", 2), ("10", 3), ("15", 4)]
    assert labels(["0", "0,2", "0,3"], 0.1) == [("0.1", 1), ("0.2", 1), ("0.3", 2), ("0.4", 3)]
    assert (
        labels([0, 1, 2], 1, first="1")
        == labels([0, 1, 2], 1, first="2 periods")
        == [("1", 2), ("2", 3)]
    )


@pytest.mark.parametrize(
    ("times", "settings", "message"),
    [
        ([2020, 2021], {"every": None}, r"network.every: required, because .* has times"),
        ([2020, 2021], {"every": "month"}, "gives only the year of each time"),
        (["2020-01", "2020-03"], {"every": "day"}, "gives only the month"),
        ([2020, 2021], {"every": "yearly"}, "did you mean 'year'"),
        (["2020-01-01"], {"every": 7}, "dates take `every: 7 days`"),
        ([1, 2], {"every": "day"}, "make `every` a number"),
        ([1.5e9, 1.6e9], {"every": 1}, "into 100,000,001 periods; the limit is 50,000"),
        (["1970-01-01", "2020-01-01"], {"every": "day"}, "18,263 snapshots; the limit is 10,000"),
        ([0, 1, 2], {"every": 1, "first": 2}, "could be a time or a number of periods"),
    ],
)
def test_a_time_setting_that_does_not_fit_is_refused(times, settings, message):
    with pytest.raises(InputError, match=message):
        labels(times, **settings)
