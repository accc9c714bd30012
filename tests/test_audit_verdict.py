"""An audit sets each part against its own baseline, and tells a trend in time."""

import warnings

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from simulation import audit, load_results
from simulation.data.served.timeline import timeline

WEEKS = {"30/10/2023": 0.29, "06/11/2023": 0.2, "13/11/2023": 0.11}


def people_with(share, first=0):
    groups = np.where(np.arange(200) < 200 * share, "women", "men")
    return pd.DataFrame({"id": np.arange(200) + first, "group": groups})


def lists_with(people, share, seed=0):
    """Ten each, in which women have just that share of all places."""
    rng, groups = np.random.default_rng(seed), people.groupby("group")["id"]
    is_woman = rng.permutation(np.arange(2000) < round(2000 * share)).reshape(200, 10)
    women, men = (
        rng.permuted(np.tile(groups.get_group(g), (200, 1)), axis=1)[:, :10]
        for g in ("women", "men")
    )
    items = np.where(is_woman, women, men).ravel()
    return pd.DataFrame(
        {"user": people["id"].repeat(10), "item": items, "rank": [*range(1, 11)] * 200}
    )


def audited(lists, people, **settings):
    audit(lists, people, k=10, minority="women", out="out", overwrite=True, **settings)
    results = load_results("out")
    return results, " ".join(results.verdict.text().split())


def by_week(shares):
    people = people_with(0.3)
    weeks = (
        lists_with(people, share, n).assign(week=w) for n, (w, share) in enumerate(shares.items())
    )
    return pd.concat(weeks), people


def test_a_falling_share_is_told_in_time_order_and_by_name(quickly):
    results, text = audited(*by_week(WEEKS), by="week")
    assert results.metrics["week"].tolist() == list(WEEKS)
    assert (
        '"women" in lists of 10 fell from 29.0% (week 30/10/2023) to 11.0% (week 13/11/2023)'
        in text
    )
    shares = (
        by_week(WEEKS)[0]
        .query("week == '13/11/2023'")
        .eval("item < 60")
        .to_numpy()
        .reshape(200, 10)
    )
    assert results.metrics["mv_error"].iloc[-1] == approx(pd.Series(shares.mean(axis=1)).sem())
    figures = results.figures()
    for name in ("verdict", "measures"):
        assert figures[name].axes[0].lines[0].get_ydata() == approx(list(WEEKS.values()))


def test_a_sudden_fall_is_a_fall_and_a_rise_that_lags_the_people_loses_ground(quickly):
    assert (
        " fell from 28.0% " in audited(*by_week({1: 0.28, 2: 0.13, 3: 0.11, 4: 0.1}), by="week")[1]
    )
    people = {1: people_with(0.2), 2: people_with(0.45)}
    lists = pd.concat(
        lists_with(people[w], s).assign(week=w) for w, s in {1: 0.19, 2: 0.24}.items()
    )
    text = audited(lists, pd.concat(p.assign(week=w) for w, p in people.items()), by="week")[1]
    assert '"women" lost ground. The share of "women" in lists of 10 rose from 19.0%' in text


def test_noise_is_no_trend_and_an_unknown_order_has_none(quickly):
    text = audited(*by_week({1: 0.305, 2: 0.29, 3: 0.295}), by="week")[1]
    assert "no established trend" in text and "about its share in every part" in text
    unclear = by_week({"06/11/2023": 0.3, "04/12/2023": 0.1})
    text = audited(*unclear, by="week")[1]
    assert "day or the month first" in text and " fell " not in text and " rose " not in text
    assert " fell " in audited(*unclear, by="week", time_format="day_first")[1]
    assert " rose " in audited(*unclear, by="week", time_format="month_first")[1]


def test_each_country_stands_against_its_own_people_and_a_missing_glyph_is_one_line(caplog):
    """Against their mean, 27.5%, the unfair country would look fair and the fair one unfair."""
    shares = {"Sweden": (0.45, 0.275), "日本": (0.1, 0.1)}
    people = {name: people_with(own, 200 * n) for n, (name, (own, _)) in enumerate(shares.items())}
    lists = pd.concat(lists_with(people[n], s).assign(country=n) for n, (_, s) in shares.items())
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        results, text = audited(
            lists, pd.concat(p.assign(country=n) for n, p in people.items()), by="country"
        )
    assert "less than its share in country Sweden; about its share in country 日本" in text
    assert caplog.text.count("font lacks 日 本") == 1
    dotted = [
        line for line in results.figures()["measures"].axes[0].lines if line.get_marker() == "_"
    ]
    assert [line.get_ydata()[0] for line in dotted] == [0.45, 0.1]
    assert len({line.get_color() for line in dotted}) == 2


@pytest.mark.parametrize(
    ("title", "in_order"),
    [
        ("week", ["25.12.2023", "01.01.2024", "15.01.2024"]),
        ("served", ["12/25/2023", "1/1/2024", "1/15/2024"]),
        ("served", ["Nov 2023", "Jan 2024", "Apr 2024"]),
        ("served", ["2023-W52", "2024-W1", "2024-W10"]),
        ("period", ["Q4 2023", "Q1 2024", "Q2 2024"]),
        ("month", ["January", "February", "April"]),
        ("served", ["week 2", "week 10", "week 11"]),
        ("week", ["2", "10", "11"]),
        ("month", ["03.2024", "02.2025"]),
        ("week", ["2023-10-30/2023-11-05", "2023-11-06/2023-11-12"]),
        ("week", ["202352", "202401"]),
        ("date", ["2024-01-09 23:00", "2024-01-10 01:00"]),
    ],
)
def test_times_are_put_in_order(title, in_order):
    found = timeline(pd.DataFrame({title: in_order[::-1]}), None)
    assert found.columns == [title] and found.places.tolist()[::-1] == list(range(len(in_order)))


@pytest.mark.parametrize(
    ("title", "values", "doubt"),
    [
        ("shop", ["1001", "1002"], ""),
        ("warehouse", ["W1", "W2"], ""),
        ("model", ["v1", "v2"], ""),
        ("country", ["May", "Mar"], ""),
        ("week", ["51", "52", "1"], "may cross a new year"),
        ("month", ["Nov", "Dec", "Jan"], "may cross a new year"),
        ("date", ["13/11/23", "04/12/23"], "not in a known form"),
        ("quarter", ["Q3", "Q4", "Q1"], "may cross a new year"),
        ("month", ["9", "10", "11", "12", "1", "2", "3", "4", "5", "6"], "may cross a new year"),
        ("week", ["2023.9", "2023.10"], "could be decimals"),
        ("date", ["30102023", "13112023"], "not in a known form"),
        ("weeks_ago", ["2", "1"], ""),
        ("birth_year", ["1970", "1980"], ""),
        ("period", ["before", "after"], "not in a known form"),
    ],
)
def test_what_is_no_time_or_has_no_known_order_gets_none(title, values, doubt):
    found = timeline(pd.DataFrame({title: values}), None)
    assert not found.columns and doubt in found.doubt and bool(doubt) == bool(found.doubt)


def test_a_year_orders_its_weeks():
    found = timeline(pd.DataFrame({"week": [1, 52], "shop": "a", "year": [2024, 2023]}), None)
    assert found.columns == ["year", "week"] and found.places.tolist() == [1, 0]
