import gc
import pickle
import weakref

import mesa
import numpy as np
import pytest
from helpers import bba, finished, links_of, scenario, stepped
from pandas.testing import assert_frame_equal
from pytest import approx

from metrics import network_measures
from models import Recommender
from simulation import InputError, Simulation

GROWING = bba(nodes={"start": 120, "end": 200})
EVERYTHING = {
    "steps": 5,
    "network": GROWING | {"holdout": 0.1, "triadic_closure": 0.3},
    "recommenders": {"kind": "gcn", "epochs": 3},
    "retrain_every": 2,
    "warm_start": True,
    "rerank": "cluster_quota",
    "feedback": {"kind": "position_biased", "rewire": True},
}


def test_the_python_interface():
    simulation = Simulation(scenario(), recommender="popularity", replicate=1)
    assert isinstance(simulation, mesa.Model) and simulation.metrics.empty
    simulation.step()
    table, network = simulation.metrics, simulation.to_networkx()
    assert table.iloc[:, :6].to_numpy().tolist() == [
        ["default", "popularity", 1, 0, 0, k] for k in (5, 20)
    ]
    assert (
        (len(network), network.number_of_edges())
        == (200, 975)
        == tuple(table.loc[0, ["nodes", "edges"]])
    )
    assert sum(flag for _, flag in network.nodes(data="minority")) == 60
    person = simulation.people[7]
    assert {friend.id for friend in person.friends} == set(
        network[7]
    ) and person.degree == network.degree[7]
    simulation.run_model()
    assert simulation.steps == 3
    with pytest.raises(RuntimeError, match="all 3 steps are done"):
        simulation.step()
    with pytest.raises(InputError, match="did you mean 'gcn'"):
        Simulation(scenario(), recommender="gnc")


def test_a_seed_gives_one_table_and_replicates_and_seeds_differ():
    table = finished(**EVERYTHING).metrics
    assert_frame_equal(finished(**EVERYTHING).metrics, table, check_exact=True)
    for other in (finished(replicate=1, **EVERYTHING), finished(seed=1, **EVERYTHING)):
        assert (other.metrics["delta_gap"] != table["delta_gap"]).all()


def test_without_feedback_all_recommenders_see_the_same_networks():
    one, other = (
        links_of(finished(network=GROWING, recommenders=kind)) for kind in ("random", "jaccard")
    )
    assert one == other


@pytest.mark.parametrize(
    "change",
    [
        {"rerank": {"kind": "group_quota", "start": 2}},
        {"feedback.stop": 2},
        {"network.minority_ratio": [0.3, 0.3, 0.6, 0.6]},
    ],
)
def test_arms_are_identical_until_their_settings_differ(change):
    study = scenario(
        **EVERYTHING | {"steps": 4, "rerank": None, "retrain_every": 1}, arms={"a": {}, "b": change}
    )
    a, b = (finished(study, arm).metrics.drop(columns="arm") for arm in "ab")
    assert_frame_equal(a[a["step"] < 2], b[b["step"] < 2], check_exact=True, check_dtype=False)
    assert not a[a["step"] == 2].equals(b[b["step"] == 2])


def test_a_reranker_applies_from_start_until_stop():
    table = finished(
        steps=4, k=20, rerank={"kind": "group_quota", "target": 1, "start": 1, "stop": 3}
    ).metrics
    assert (table["mv"] == 1).tolist() == (table["kept"] < 1).tolist() == [False, True, True, False]


@pytest.mark.parametrize("rerank", [None, "group_quota", "cluster_quota", "fa_ir"])
def test_k_changes_no_list_and_no_link(rerank):
    one, other = (finished(**EVERYTHING | {"rerank": rerank, "k": k}) for k in ([1], [20, 100]))
    assert (one.lists.items == other.lists.items).all() and links_of(one) == links_of(other)


class Oldest(Recommender):
    """Prefers early arrivals, and counts its fits."""

    def fit(self, graph, training):
        self.size, self.fits = graph.size, getattr(self, "fits", 0) + 1
        self.warm = training.warm_start
        graph.adjacency.data[:] = 7

    def score(self, users):
        assert users.max() < self.size
        return [list(range(0, -self.size, -1))] * len(users)


def test_newcomers_get_random_lists_and_are_listed_after_the_next_training():
    study = scenario(network=GROWING, recommenders=Oldest(), retrain_every=2, k=200)
    simulation = Simulation(study, device="cpu")
    lists = [s.lists.items for s in stepped(simulation)]
    assert simulation.metrics["cold_users"].tolist() == [0, 40, 0]
    assert [each.max() for each in lists] == [119, 119, 199]
    assert (np.diff(lists[1][:120, :50]) > 0).all()
    assert lists[1][120:, :10].mean() == approx(60, abs=5) and (lists[1][120:, :100] >= 0).all()
    # A list of all candidates is its own random baseline.
    assert simulation.metrics["vd_excess"].tolist() == approx([0, 0, 0], abs=1e-12)


@pytest.mark.parametrize(("warm_start", "fits"), [(False, 1), (True, 3)])
def test_training_is_from_scratch_unless_warm_start(warm_start, fits):
    simulation = finished(recommenders=Oldest(), warm_start=warm_start)
    assert (simulation.recommender.fits, simulation.recommender.warm) == (fits, warm_start)


def test_a_recommender_cannot_spoil_the_measures():
    simulation = finished(recommenders=Oldest())
    assert simulation.metrics["hr"].equals(finished().metrics["hr"])


def test_holdout_hides_its_share_for_good_from_lists_and_measures():
    whole = list(map(links_of, stepped(Simulation(scenario(network=GROWING)))))
    simulation = Simulation(scenario(network=GROWING | {"holdout": 0.1}, k=200))
    hidden = [
        everything - links_of(s) for everything, s in zip(whole, stepped(simulation), strict=True)
    ]
    assert hidden[0] < hidden[1] < hidden[2] and not (hidden[2] - hidden[0]) & whole[0]
    table = simulation.metrics
    assert (
        table["future_links"].tolist()
        == [round(len(links) / 10) for links in whole]
        == list(map(len, hidden))
    )
    assert (table["edges"] + table["future_links"]).tolist() == list(map(len, whole))
    assert table["recall"].tolist() == [1, 1, 1]
    assert table["cc"].iloc[-1] == network_measures(simulation.graph)["cc"]
    assert finished().metrics[["future_links", "hits", "recall", "ndcg"]].isna().all(axis=None)


def test_test_candidates_are_those_with_a_ground_truth_link():
    simulation = finished(steps=1, network=bba(holdout=0.03), candidates="test", k=100)
    hidden = links_of(finished(steps=1)) - links_of(simulation)
    assert set(simulation.lists.items.ravel()) == {-1}.union(*hidden)


def test_two_hop_lists_are_friends_of_friends():
    simulation = finished(
        steps=1,
        network=bba(edges_per_node=1),
        candidates="two_hop",
        recommenders="popularity",
        k=100,
    )
    for person, row in zip(simulation.people, simulation.lists.items, strict=True):
        assert set(row) - {-1} == {
            other.row for friend in person.friends for other in friend.friends
        } - {person.row}
    assert simulation.metrics.loc[0, ["short_lists", "vd_excess"]].tolist() == approx(
        [200, 0], abs=1e-12
    )


@pytest.mark.parametrize("pause", [0, 1, 3])
def test_a_pickled_simulation_resumes_as_if_it_had_run_through(pause):
    through, paused = finished(**EVERYTHING), Simulation(scenario(**EVERYTHING), device="cpu")
    for _ in range(pause):
        paused.step()
    resumed = pickle.loads(pickle.dumps(paused))
    resumed.run_model()
    assert_frame_equal(resumed.metrics, through.metrics, check_exact=True)
    assert links_of(resumed) == links_of(through) and paused.steps_done == pause
    assert sorted(agent.unique_id for agent in resumed.agents) == list(range(1, 201))


def test_a_finished_simulation_is_freed():
    simulation = finished(**EVERYTHING)
    references = [
        weakref.ref(each) for each in (simulation, simulation.people[0], simulation.lists.items)
    ]
    del simulation
    gc.collect()
    assert [reference() for reference in references] == [None] * 3


def test_an_interrupted_step_is_never_passed_over_in_silence():
    class Impatient(Oldest):
        def score(self, users):
            raise KeyboardInterrupt

    simulation = Simulation(scenario(), Impatient(), device="cpu")
    with pytest.raises(KeyboardInterrupt):
        simulation.step()
    with pytest.raises(RuntimeError, match="step 0 was interrupted"):
        simulation.step()
