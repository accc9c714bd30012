"""A simulation as it is seen in a notebook."""

import pickle

import numpy as np
import pytest
from helpers import bba, finished, links_of, on_ratings, scenario, stepped

from models.untrained.baselines import Random
from simulation import InputError, Simulation

GROWING = {"network": bba(nodes={"start": 60, "end": 100}), "feedback": "position_biased"}


def drawn(sim):
    """Each person's place by id, the pairs of each kind of link, and the picture's own words."""
    panel = sim.plot(measures=[]).axes[0]
    parts = {each.get_label(): each for each in panel.collections}
    rows, places = sim.placement.of(sim.graph, 0)
    who = dict(zip(map(tuple, places), sim.graph.ids[rows], strict=True))
    for name, is_minority in {"Minority": True, "Majority": False}.items():
        shown = [who[tuple(place)] for place in parts.pop(name).get_offsets()]
        assert shown == list(sim.graph.ids[rows[sim.graph.minority[rows] == is_minority]])
    links = {
        name: {frozenset(who[tuple(end)] for end in line) for line in lines.get_segments()}
        for name, lines in parts.items()
    }
    return {person: place for place, person in who.items()}, links, panel.get_title()


def test_people_stay_put_and_new_and_accepted_links_are_marked():
    places, before, accepted = {}, None, set()
    for sim in stepped(Simulation(scenario(**GROWING))):
        now, marked, words = drawn(sim)
        assert now.items() > places.items() and words.startswith(f"All {len(now)} people")
        loop, present = sim.feedback_loop, links_of(sim)
        fresh = set(map(frozenset, loop.offers.pairs(loop.offers.accepted).tolist()))
        assert marked["Accepted at this step"] == fresh
        if before is not None:
            assert marked["Accepted earlier"] == accepted
            assert marked["New link"] == present - before - accepted
            assert marked["Older link"] == before - accepted
        places, before, accepted = now, present, accepted | fresh
    assert sim.metrics.equals(finished(**GROWING).metrics)
    assert drawn(pickle.loads(pickle.dumps(sim)))[0] == places


def test_a_large_network_is_sampled_with_its_groups_shares_and_says_so():
    network = bba(nodes={"start": 2000, "end": 4000}, homophily_ratio=1.0)
    places = {}
    for sim in stepped(Simulation(scenario(network=network, steps=2, recommenders="random"))):
        now, marked, words = drawn(sim)
        assert now.items() > places.items()
        assert f"A sample of {len(now)} of {sim.graph.size:,} people" in words
        assert sim.graph.minority[list(now)].mean() == pytest.approx(0.3, abs=0.01)
        assert sum(map(len, marked.values())) > len(now)
        places = now
    assert len(places) == 400 and marked["New link"]


def test_the_measures_so_far_are_drawn():
    sim = finished(**GROWING)
    (panel,) = sim.plot(["rvd"], k=5, network=False).axes
    assert np.allclose(panel.lines[0].get_ydata(), sim.metrics.query("k == 5")["rvd"])
    assert sim.plot()._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="no measure is called 'dv'"):
        sim.plot("dv")


def test_one_persons_list_before_and_after_a_quota():
    quota = {"kind": "group_quota", "target": "parity"}
    sim, plain = (finished(steps=1, feedback="top", rerank=each) for each in (quota, None))
    user = sim.feedback_loop.offers.users[0]
    table = sim.recommendations(user, k=10)
    assert table["before"].tolist() == plain.recommendations(str(user))["after"].tolist()[:10]
    assert table["after_minority"].sum() == 5
    network = sim.to_networkx()
    assert table["after_degree"].tolist() == [network.degree[each] for each in table["after"]]
    whole = sim.recommendations(sim.people[user])
    moved = whole.dropna()
    assert whole["before"][moved["rank_before"]].tolist() == moved["after"].tolist()
    assert table["offered"].tolist() == [True] * 3 + [False] * 7
    assert table["accepted"].tolist() == [True] + [False] * 9
    with pytest.raises(InputError, match="nobody at this step has the id 'x'"):
        sim.recommendations("x")


def test_ratings_have_lists_and_measures_but_no_network_to_draw():
    sim = finished(on_ratings(rerank="cluster_quota"))
    assert sim.recommendations("u3", 4)["after"].str.startswith("a").all()
    assert len(sim.plot().axes) == 3 and "delta_gap" in sim._repr_html_()


class Interrupted(Random):
    def fit(self, graph, training):
        if graph.size > 60:
            raise KeyboardInterrupt
        super().fit(graph, training)


def test_an_interrupted_simulation_says_so_and_shows_nothing_half_done():
    sim = Simulation(scenario(**GROWING), Interrupted())
    assert "0 of 3 steps are done" in repr(sim) and "0 of 3" in sim._repr_html_()
    sim.step()
    with pytest.raises(KeyboardInterrupt):
        sim.step()
    assert "step 1 was interrupted" in sim._repr_html_() and set(sim.metrics["step"]) == {0}
    for action in (sim.step, sim.plot, sim.to_networkx, lambda: sim.recommendations(0)):
        with pytest.raises(RuntimeError, match="step 1 was interrupted"):
            action()


def test_results_show_their_summary_with_names_as_text(run):
    results = run(scenario(), "<b>out")
    page = results._repr_html_()
    assert f"{results.summary()['vd'].iloc[0]:.3f}" in page and "&lt;b&gt;out" in page
