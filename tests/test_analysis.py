"""Correlations and forecasts, against SciPy, scikit-learn and planted data."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from helpers import bba, on_ratings, scenario
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_absolute_percentage_error, root_mean_squared_error

from metrics.catalog import NETWORK_PROPERTIES
from metrics.correlations import correlations
from metrics.forecast import forecast
from simulation import InputError

COEFFICIENTS = ["spearman", "spearman_p", "pearson", "pearson_p"]


def series(run="a", **columns):
    table = pd.DataFrame(columns)
    return table.assign(run=run, replicate=0, step=table.index)


def correlated(x, y):
    return correlations(series(x=x, y=y), ["run"], ["x"], ["y"]).set_index("series")


def properties(steps, seed=0):
    rng = np.random.default_rng(seed)
    return {name: rng.random(steps) for name in NETWORK_PROPERTIES}


@pytest.mark.parametrize("seed", range(4))
def test_correlations_are_scipys_on_replicate_means_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    keys = pd.MultiIndex.from_product([["a", None], range(2), range(20)])
    table = keys.to_frame(index=False, name=["run", "replicate", "step"])
    table = table.assign(**{m: rng.integers(0, 6, len(table)) / 4 for m in "wxyz"})
    table.loc[rng.choice(len(table), 2), "x"] = table.loc[rng.choice(len(table), 2), "z"] = np.nan
    found = correlations(table.sample(frac=1, random_state=0), ["run"], ["w", "x"], ["y", "z"])
    assert len(found) == 2 * 2 * 4
    for row in found.fillna({"run": "-"}).itertuples():
        own = table[table["run"].fillna("-") == row.run]
        means = own.groupby("step")[[row.network_measure, row.list_measure]].agg(
            lambda values: values.to_numpy().mean()
        )
        pair = (means.diff() if row.series == "changes" else means).dropna().to_numpy().T
        assert row.n == pair.shape[1]
        assert (row.spearman, row.spearman_p) == approx(tuple(stats.spearmanr(*pair)))
        assert (row.pearson, row.pearson_p) == approx(tuple(stats.pearsonr(*pair)))


def test_unrelated_trends_correlate_in_levels_and_not_in_changes_but_related_ones_in_both():
    rng = np.random.default_rng(0)
    walks = (1 + rng.normal(size=(400, 3, 20))).cumsum(axis=2)
    table = pd.concat(
        series(run, x=x, unrelated=y, related=x + 0.3 * z) for run, (x, y, z) in enumerate(walks)
    )
    found = correlations(table.reset_index(drop=True), ["run"], ["x"], ["unrelated", "related"])
    is_significant = found[["spearman_p", "pearson_p"]] < 0.05
    rates = is_significant.groupby([found["list_measure"], found["series"]]).mean()
    assert rates.loc["unrelated", "changes"].between(0.025, 0.08).all()
    assert (rates.drop(("unrelated", "changes")) > 0.97).all(axis=None)


@pytest.mark.parametrize("n", [3, 4, 5, 6, 7])
@pytest.mark.parametrize("levels", [3, 1000], ids=["tied", "untied"])
def test_spearmans_p_is_exact_for_short_series(n, levels):
    rng = np.random.default_rng(n)
    for x, y in [*rng.integers(levels, size=(4, 2, n)), (np.arange(n), np.arange(n) ** 2)]:
        if np.ptp(x) and np.ptp(y):
            orders = np.array(list(permutations(stats.rankdata(y))))
            sizes = abs(stats.pearsonr([stats.rankdata(x)], orders, axis=1).statistic)
            assert correlated(x, y).at["levels", "spearman_p"] == approx(
                np.mean(sizes > sizes[0] - 1e-9)
            )


def test_spearmans_p_at_published_critical_values_and_under_heavy_ties():
    """At 5%, two-sided, n = 6 needs 0.886 and n = 10 needs 0.648."""
    for below, at in [
        ([1, 0, 3, 2, 5, 4], [1, 0, 3, 2, 4, 5]),
        ([5, 2, 1, 3, 4, 0, 8, 7, 6, 9], [5, 1, 2, 3, 4, 0, 8, 7, 6, 9]),
    ]:
        found = [correlated(np.arange(len(y)), y).loc["levels"] for y in (below, at)]
        assert round(found[1]["spearman"], 3) in (0.886, 0.648)
        assert found[0]["spearman_p"] > 0.05 > found[1]["spearman_p"]
    one_jump = np.arange(20) == 19
    assert correlated(one_jump, one_jump).at["levels", "spearman_p"] == approx(1 / 20)


def test_rounding_makes_no_correlation_out_of_a_constant_or_a_straight_line():
    noise, line = np.random.default_rng(0).random(9), np.linspace(0.5, 0.9, 9)
    assert np.ptp(np.diff(line)) > 0
    found = correlated(line, noise)[COEFFICIENTS]
    assert found.loc["levels"].notna().all() and found.loc["changes"].isna().all()
    for constant in (np.zeros(9), 0.3 + line - line, line + 0.3 - 0.3 - line):
        assert correlated(constant, noise)[COEFFICIENTS].isna().all(axis=None)


def test_two_steps_give_empty_values_and_one_step_no_rows():
    two = correlated([1, 2], [3, 5])
    assert two["n"].tolist() == [2, 1] and two[COEFFICIENTS].isna().all(axis=None)
    assert correlated([1], [3]).empty
    assert forecast(series(**properties(1), vd=0.5), ["run"]).empty
    assert forecast(series(**properties(4), vd=[1, 2, 3, 4]), ["run"])["rmse"].isna().all()


def test_the_forest_is_scikit_learns_with_the_scenarios_seed():
    table = series(**properties(10), vd=np.random.default_rng(1).random(10))
    forest = RandomForestRegressor(random_state=7).fit(table[["hr"]][:6], table["vd"][:6])
    expected = root_mean_squared_error(table["vd"][6:], forest.predict(table[["hr"]][6:]))
    assert forecast(table, ["run"], seed=7).set_index("inputs").at["hr", "rmse"] == approx(expected)


def test_a_forecast_finds_a_planted_cause_and_learns_nothing_from_the_future():
    inputs = properties(100)
    table = series(**inputs, vd=0.2 + inputs["hr"] ** 2)
    found = forecast(table, ["run"]).set_index("inputs")
    assert (
        found.loc[["hr", "mr_hr", "all"], "rmse"].max()
        < found.loc[["mr", "others", "last_value"], "rmse"].min() / 5
    )
    actual, held = table["vd"][60:], [table["vd"][59]] * 40
    assert found.loc["last_value"].tolist()[1:] == approx(
        [
            mean_absolute_percentage_error(actual, held),
            root_mean_squared_error(actual, held),
            60,
            40,
        ]
    )
    table.loc[60:, "vd"] += 10
    assert forecast(table, ["run"])["rmse"].min() > 9


def test_a_constant_or_undefined_input_gives_no_forecast():
    inputs = properties(10) | {"mr": 0.3, "pe": [np.nan, *range(9)]}
    found = forecast(series(**inputs, vd=np.arange(10) % 3), ["run"]).set_index("inputs")
    assert list(found["rmse"].dropna().index) == ["hr", "mr_hr", "last_value"]
    assert found["mape"].isna().all()  # a vd is 0
    assert forecast(series(**properties(10), vd=0.4), ["run"])["rmse"].isna().all()


def test_the_files_hold_what_the_methods_give(run):
    network = bba(nodes={"start": 100, "end": 200})
    results = run(scenario(network=network, steps=6, sweep={"network.edges_per_node": [2, 3]}))
    for name, table in {
        "correlations": results.correlations(),
        "forecast": results.forecast().query("k == 20").reset_index(drop=True),
    }.items():
        assert_frame_equal(pd.read_csv(results.path / f"{name}.csv"), table)
    point = "`network.edges_per_node` == 3 and k == 5"
    means = results.metrics.query(point).groupby("step")[["cc", "rvd"]].mean()
    wanted = "network_measure == 'cc' and list_measure == 'rvd' and series == 'levels'"
    (row,) = results.correlations().query(f"{point} and {wanted}").itertuples()
    assert (row.n, row.pearson) == approx((6, stats.pearsonr(*means.to_numpy().T)[0]))
    assert not results.forecast("vd_excess").equals(results.forecast())
    with pytest.raises(InputError, match="vd_excess"):
        results.forecast("vd_exces")


def test_ratings_correlate_by_user_group_and_have_no_forecast(run):
    results = run(on_ratings(steps=4, feedback="top", recommenders="popularity"))
    assert results.correlations().dropna()["user_group"].nunique() == 4
    assert "forecast.csv" not in results.manifest["files"]
    with pytest.raises(InputError, match="not ratings"):
        results.forecast()
