"""Whole-run values and effects."""

import numpy as np
import pandas as pd
import pytest
from helpers import QUOTA, TARGET, scenario
from pandas.testing import assert_frame_equal
from pytest import approx
from scipy import stats

from metrics.catalog import BUILT_IN
from metrics.effects import discoveries, p_values
from metrics.overall import overall
from metrics.series import flat_series
from metrics.trend import trend
from simulation import load_results

NAN = np.nan


def runs(**arms):
    """Each arm's measures, shaped (replicate, step)."""
    rows = [
        {"arm": arm, "replicate": r, "step": s, **{n: v[r][s] for n, v in measures.items()}}
        for arm, measures in arms.items()
        for r, s in np.ndindex(np.shape(next(iter(measures.values()))))
    ]
    return pd.DataFrame(rows).assign(recommender="any").sample(frac=1, random_state=0)


def whole(table):
    measures = {name: BUILT_IN[name] for name in table if name in BUILT_IN}
    return overall(table, "control", ["recommender"], measures).set_index(["arm", "measure"])


def test_counts_are_summed_shares_pooled_lists_averaged_and_the_network_taken_at_the_end():
    control = {
        "offered": [[10, 30]],
        "accepted": [[4, 1]],
        "offered_minority": [[0.5, 0.1]],
        "accepted_minority": [[0.5, 0.0]],
        "mv": [[0.2, 0.4]],
        "hr": [[0.9, 0.7]],
        "mr": [[0.1, 0.3]],
    }
    found = whole(runs(control=control)).loc["control"]
    expected = {"offered": 40, "accepted": 5, "mv": 0.3, "hr": 0.7, "mr": 0.3}
    expected |= {"offered_minority": (5 + 3) / 40, "accepted_minority": 2 / 5}
    assert found["value"].to_dict() == approx(expected)
    fair = {"mv": 0.2, "offered_minority": (1 + 9) / 40, "accepted_minority": (0.4 + 0.3) / 5}
    assert found["fair"].dropna().to_dict() == approx(fair)
    assert found["effect"].isna().all() and not found["pairs"].any()


def test_arms_are_compared_over_the_steps_that_both_have():
    control = {"accepted": [[5, 5, 5]] * 2, "recall": [[0.2, 0.4, 0.9]] * 2, "hr": [[1, 2, 3]] * 2}
    short = {"accepted": [[NAN, 4]] * 2, "recall": [[0.1, NAN]] * 2, "hr": [[1, 1]] * 2}
    found = whole(runs(control=control, short=short)).loc["short"]
    columns = ["baseline_value", "paired_value", "effect", "steps_used"]
    expected = [[10, 4, -6, 1], [0.2, 0.1, -0.1, 1], [2, 1, -1, 1]]
    assert found.loc[["accepted", "recall", "hr"], columns].to_numpy() == approx(np.array(expected))


def test_intervals_are_scipys_and_a_value_needs_every_replicate():
    control, quota = np.random.default_rng(0).poisson(50, size=(2, 6, 4)).astype(float)
    patchy = np.where(np.arange(6)[:, None] == 0, NAN, quota)
    arms = {"control": control, "quota": quota, "patchy": patchy}
    found = whole(runs(**{arm: {"accepted": values} for arm, values in arms.items()}))
    row, test = found.loc["quota"], stats.ttest_rel(quota.sum(axis=1), control.sum(axis=1))
    assert row.loc["accepted", ["low", "high"]].tolist() == approx(test.confidence_interval())
    assert p_values(row).tolist() == approx([test.pvalue])
    own = stats.ttest_1samp(quota.sum(axis=1), 0).confidence_interval()
    assert row.loc["accepted", ["value_low", "value_high"]].tolist() == approx(own)
    row = found.loc["patchy", "accepted"]
    assert np.isnan(row["value"]) and row["pairs"] == 5
    assert row["baseline_value"] == approx(control[1:].sum(axis=1).mean())


@pytest.mark.parametrize("replicates", [3, 10])
def test_intervals_cover_a_planted_cost_at_their_stated_rate(replicates):
    """Each step's noise carries over to the next, which would mislead a test that pooled steps."""
    rng, shape = np.random.default_rng(0), (2_000, replicates, 5)
    shared = rng.normal(100, 10, shape)
    control, quota = (shared + rng.normal(0, 2, shape).cumsum(axis=2) - cost for cost in (0, 3))
    keys = dict(
        zip(["recommender", "replicate", "step"], np.indices(shape).reshape(3, -1), strict=True)
    )
    arms = {"control": control, "quota": quota}
    table = pd.concat(
        pd.DataFrame({"arm": a, **keys, "accepted": v.ravel()}) for a, v in arms.items()
    )
    found = whole(table).loc["quota"]
    assert ((found["low"] <= -15) & (found["high"] >= -15)).mean() == approx(0.95, abs=0.015)
    assert ((found["value_low"] <= 485) & (found["value_high"] >= 485)).mean() == approx(
        0.95, abs=0.015
    )


def test_discoveries_are_scipys():
    rng = np.random.default_rng(0)
    for size in rng.integers(1, 30, 200):
        p = rng.random(size) ** rng.integers(1, 8)
        found = discoveries(np.append(p, NAN))
        assert found.tolist() == [*(stats.false_discovery_control(p) <= 0.05), False]


def test_a_series_is_flat_if_it_hardly_moves_or_no_more_than_its_replicates():
    noise, rise = np.random.default_rng(0).normal(0, 0.03, (4, 9)), np.linspace(0, 0.2, 9)
    arms = {"noise": noise, "slight": 0 * noise + rise / 100, "rising": noise + rise}
    arms["apart"] = noise / 10 + rise / 5 + np.arange(4)[:, None]  # replicates differ, but agree
    flat = flat_series(
        runs(**{arm: {"vd": values} for arm, values in arms.items()}), ["arm"], ["vd"]
    )
    assert set(flat["arm"][flat["vd"]]) == {"noise", "slight"}


def test_a_trend_stands_by_its_line_or_by_its_ends():
    values = np.array([0.27, 0.33, 0.28, 0.29, 0.24, 0.25, 0.2, 0.26])
    line = stats.linregress(np.arange(8), values)
    assert trend(values, np.full(8, 0.01)).p == approx(2 * line.pvalue)
    assert trend(values, np.full(8, 0.2)).p > 0.5
    cliff = trend(np.array([0.28, 0.13, 0.11, 0.1]), np.full(4, 0.05))
    assert cliff == approx((-0.18, 4 * stats.norm.sf(0.18 / 0.05 / 2**0.5), True))


def test_the_file_and_the_summary_hold_the_whole_run(run):
    results = run(scenario(**QUOTA, feedback={"kind": "top", "cross_group_rate": 0.5}), "out")
    stored, table = pd.read_csv("out/overall.csv"), results.metrics.query("k == 20")
    assert_frame_equal(stored, load_results("out").overall, check_dtype=False)
    assert_frame_equal(
        results.overall,
        run(scenario(**QUOTA, feedback={"kind": "top", "cross_group_rate": 0.5}), False).overall,
    )
    totals = table.groupby(results.keys, sort=False, dropna=False)["accepted"].sum() / 2
    summary = results.summary()
    assert summary["accepted"].tolist() == totals.tolist()
    effects = stored.query("measure == 'accepted' and k == 20 and arm == 'quota'")
    told = summary.loc["quota", ["accepted_effect", "accepted_low", "accepted_high"]]
    assert told.to_numpy() == approx(effects[["effect", "low", "high"]].to_numpy())

    turned = results.against("quota")
    back = turned.overall.query("measure == 'accepted' and k == 20 and arm == 'control'")
    assert back["effect"].tolist() == approx((-effects["effect"]).tolist())
    assert back[TARGET].tolist() == [0.1, 0.5] * 2
    assert turned.summary()["accepted"].tolist() == totals.tolist()
