from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import bba, finished, links_of, papers, scenario, stepped, two_groups

from metrics.backtest import beside_what_happened, errors
from metrics.network import network_measures
from models import Draws
from simulation import InputError, Simulation, backtest, load_results
from simulation.networks.replay import Replay


def replay(tables=None, **settings):
    return {"kind": "replay", **(tables or papers()), "every": "year", "minority": "F", **settings}


def projected(replicate=0, tables=None, **settings):
    network = replay(tables, **{"first": 2007, "last": 2007, "project": 3} | settings)
    return finished(network=network, steps=None, replicate=replicate)


def test_it_goes_on_from_the_last_snapshot_on_advancing_dates():
    study = scenario(network=replay(first=2006, last=2007, project=2), steps=5, k=5)
    simulation = Simulation(study)
    taken = [each.to_networkx() for each in stepped(simulation)]
    rows = simulation.metrics
    assert list(rows["time"]) == ["2006", "2007", "2008", "2009", "2009"]
    assert list(rows["projected"]) == [False, False, True, True, True]
    assert list(rows["recall"].notna()) == [True, True, False, False, False]
    assert list(np.diff(rows["nodes"])[1:] > 0) == [True, True, False]
    for before, after in pairwise(taken):
        assert nx.utils.graphs_equal(nx.Graph(after.edge_subgraph(before.edges)), before)


def test_nothing_after_the_cut_off_changes_a_projection():
    tables, words = papers(), {"feature_columns": {"title": "text"}}
    seats, other = tables["memberships"], papers(seed=1)["memberships"]
    before, changed = seats[seats["time"] <= 2007], other[other["time"] > 2007]
    runs = [
        projected(tables=tables | {"memberships": each}, horizon=0, **words)
        for each in (seats, before, pd.concat([changed.assign(event=-changed["event"]), before]))
    ]
    for other in runs[1:]:
        pd.testing.assert_frame_equal(other.metrics, runs[0].metrics)
        assert links_of(other) == links_of(runs[0])
        assert (other.graph.features != runs[0].graph.features).nnz == 0
    assert (runs[0].graph.features.sum(axis=1) > 0).all()
    assert links_of(projected(1)) != links_of(projected(0))


def test_a_steady_growth_is_continued_exactly():
    """Each year a woman and two men arrive, follow one another in a ring, and one follows back."""
    rings = [
        (3 * y + a, 3 * y + b, y) for y in range(8) for a, b in ((0, 1), (1, 2), (2, 0), (2, 1))
    ]
    tables = {
        "edges": pd.DataFrame(rings, columns=["source", "target", "time"]),
        "people": pd.DataFrame({"id": range(24), "group": list("FMM" * 8)}),
    }
    real = replay(tables, every=1, directed=True, first="4 periods")
    runs = (
        finished(network=n, steps=None) for n in (real, real | {"last": "4 periods", "project": 4})
    )
    names = ["time", "nodes", "edges", "mr", "hr", "cc", "reciprocity", "deg_mr"]
    pd.testing.assert_frame_equal(*(each.metrics[names] for each in runs))


@pytest.mark.parametrize(
    ("dataset", "cut_off", "end", "periods"),
    [("nber", "2010", "2015", 5), ("norwegian", 62, 74, 12)],
)
def test_real_networks_are_projected_with_under_half_the_error_of_holding(
    real_data, dataset, cut_off, end, periods
):
    real_data(dataset)

    def at(last, project=0, replicate=0):
        span = {"first": last, "last": last, "project": project, "largest_component": False}
        (network := Replay(dataset=dataset, **span)).start(project + 1, Draws(0, replicate))
        return pd.Series(network_measures(network.snapshot(project, None).graph(False)))

    actual, names = at(end), ["nodes", "edges", "mr", "hr"]
    error = (sum(at(cut_off, periods, each) for each in range(10)) / 10 - actual).abs()
    assert (error[names] < (at(cut_off) - actual).abs()[names] / 2).all() and error["cc"] < 0.05


@pytest.mark.report
def test_arms_share_a_projection_and_every_view_marks_it(run):
    arms = {"control": {}, "quota": {"rerank": "group_quota"}}
    network = replay(first=2003, last=2007, project=2)
    results = run(scenario(network=network, steps=None, arms=arms, feedback="top"), "out")
    people = results.metrics.pivot_table("nodes", ["replicate", "step"], "arm")
    assert (people["control"] == people["quota"]).all()
    for table in (load_results("out").metrics, results.groups, results.effects):
        assert (
            table["projected"].dtype == bool and (table["projected"] == (table["step"] > 4)).all()
        )
    assert results.verdict.answer[0].startswith("From 2008 on, the network is projected")
    assert "projected" not in set(results.overall["measure"])
    assert "projected" in results.plot("mv").axes[0].get_xlabel()
    real = run(
        scenario(network=network | {"project": None}, steps=None, arms=arms, feedback="top"), False
    )
    pd.testing.assert_frame_equal(results.correlations(), real.correlations())


@pytest.mark.parametrize(
    ("settings", "steps", "message"),
    [
        ({"last": 2002}, None, "needs at least 4 periods of history, and there are 3"),
        ({"every": None, "columns": {"time": None}}, None, "have no times"),
        ({"window": 2}, None, "cannot stand beside `window`"),
        ({"features": "all_time"}, None, "know the future"),
        ({}, 3, "begins at step 12"),
    ],
)
def test_refusals(settings, steps, message):
    with pytest.raises(InputError, match=message):
        scenario(network=replay(project=2, **settings), steps=steps)


def test_a_period_that_the_data_only_begins_is_not_re_enacted():
    days = pd.date_range("2020-01-01", "2020-06-03")
    edges = pd.DataFrame(
        {"source": range(len(days)), "target": range(1, len(days) + 1), "time": days}
    )
    tables = {"edges": edges, "people": two_groups(range(len(days) + 1))}
    network = replay(tables, every="month", first="2020-06", project=20)
    assert set(
        finished(network=network, steps=None).metrics.query("k == 5")["nodes"].diff()[1:]
    ) <= {29, 30, 31}


def test_the_verdict_does_not_take_steps_that_only_one_arm_has_for_no_effect(run):
    arms = {"now": {}, "later": {"network.project": 2}}
    told = " ".join(
        run(scenario(network=replay(first=2011), steps=None, arms=arms), False).verdict.answer
    )
    assert "No comparison covers the projected steps of later" in told and "no effect" not in told


def test_a_backtests_errors_worked_on_paper():
    keys = {"recommender": "r", "k": 1}
    observed = pd.DataFrame({"period": range(5), "x": [0, 1, 4, 9, 16], **keys})
    runs = [(2, 3, 7), (2, 3, 9), (3, 4, 20), (3, 4, 20.2)]
    guesses = pd.DataFrame(runs, columns=["cut_off", "period", "x"]).assign(**keys)
    rows = beside_what_happened(guesses, observed, ["x"], look_back=2)
    assert list(rows["line"]) == [6, 13] and list(rows["holding"]) == [4, 9]
    assert rows["high"][0] == pytest.approx(8 + 12.7062 * 2**0.5 * 1.5**0.5, abs=1e-3)
    names = ["error", "error_holding", "error_line", "bias", "beat_holding", "covered", "cut_offs"]
    assert list(errors(rows).loc[0, names]) == pytest.approx([2.55, 6, 3, 1.55, 1, 0.5, 2])


def test_a_backtest_trusts_a_steady_growth_and_not_one_that_comes_and_goes():
    study = scenario(network=replay(), steps=None, k=5, feedback="top", rerank="group_quota")
    done = backtest(study, 2, False, workers=1, progress=False)
    assert list(done.projections["cut_off"].unique()) == [str(year) for year in range(2005, 2010)]
    assert "Can be trusted all 2 periods ahead: the number of people" in done.verdict.answer[0]
    own = done.projections.query("measure == 'edges' and cut_off == '2007' and ahead == 2").iloc[0]
    alone = np.mean([projected(each, project=2).rows[-1]["edges"] for each in range(2)])
    actual = finished(network=replay(first=2009, last=2009), steps=None).rows[-1]["edges"]
    assert (own["projected"], own["actual"], own["time"]) == (alone, actual, "2009")

    tables = papers(per_year=[150] * 4 + [2] * 6)
    ended = backtest(study.override({"network": tables}), 4, False, workers=1, progress=False)
    assert "the number of links" in next(t for t in ended.verdict.answer if t.startswith("Cannot"))
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("network", "periods", "message"),
    [(bba(), 2, "must be a `replay`"), (None, 7, "Ask for at most 6"), (None, 0, "periods: ")],
)
def test_a_backtest_refuses(network, periods, message):
    with pytest.raises(InputError, match=message):
        backtest(scenario(network=network or replay()), periods)
