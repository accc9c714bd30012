from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from models import Candidates, Draws, Graph, Training, catalog, recommend
from models.catalog import RECOMMENDERS
from simulation import Scenario, Simulation
from simulation.loop.worlds.social import SocialWorld

ROOT = Path(__file__).parents[1]
ON_PEOPLE = list(catalog.ON_PEOPLE)
LEARNED = [kind for kind, path in RECOMMENDERS.items() if ".learned." in path]
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]

MR, TARGET = "network.minority_ratio", "rerank.target"
QUOTA = {
    "rerank": "group_quota",
    "sweep": {MR: [0.2, 0.4], TARGET: [0.1, 0.5]},
    "arms": {"control": {"rerank": None}, "quota": {}},
    "steps": 2,
}


def graph_of(network, minority=None):
    groups = np.arange(len(network)) % 3 == 0 if minority is None else minority
    return Graph.from_links(list(network.edges), groups, network.is_directed())


def networkx_of(graph):
    kind = nx.DiGraph if graph.is_directed else nx.Graph
    return nx.from_scipy_sparse_array(graph.adjacency, create_using=kind)


@st.composite
def graphs(draw, most=14, directed=False):
    size = draw(st.integers(1, most))
    person = st.integers(0, size - 1)
    links = draw(st.lists(st.tuples(person, person), max_size=3 * size))
    minority = draw(st.lists(st.booleans(), min_size=size, max_size=size))
    return Graph.from_links(links, minority, directed)


digraphs = partial(graphs, directed=True)


def fitted(kind, graph, seed=0, **settings):
    if kind in LEARNED:
        settings.setdefault("epochs", 3)
    if kind == "node2vec":
        settings = {"walks": 4, "walk_length": 10} | settings
    recommender = resolve_name(RECOMMENDERS[kind])(**settings)
    recommender.fit(graph, Training(np.random.default_rng(seed)))
    return recommender


def lists_from(score, graph, length, reranker=None, seed=0):
    return recommend(score, graph, Candidates.among(graph), length, Draws(seed), reranker)


def bba(**settings):
    return {
        "kind": "bba",
        "mode": "grow",
        "nodes": 200,
        "minority_ratio": 0.3,
        "homophily_ratio": 0.8,
        **settings,
    }


def dpah(**settings):
    network = {"nodes": 200, "density": 0.03, "minority_ratio": 0.3, "homophily": 0.8}
    return {"kind": "dpah", **network, **settings}


def scenario(**settings):
    defaults = {
        "steps": 3,
        "replicates": 2,
        "k": [5, 20],
        "network": bba(),
        "recommenders": "adamic_adar",
    }
    return Scenario(**(defaults | settings))


def stepped(simulation):
    """The simulation after each of its steps."""
    while simulation.running:
        simulation.step()
        yield simulation


def finished(study=None, arm=None, replicate=0, **settings):
    simulation = Simulation(
        study or scenario(**settings), arm=arm, replicate=replicate, device="cpu"
    )
    simulation.run_model()
    return simulation


def links_of(simulation):
    return {frozenset(link) for link in simulation.to_networkx().edges}


def snapshots(**network):
    """What each snapshot of a replay holds, in a form that compares."""
    arm = scenario(network={"kind": "replay", **network}, steps=None).arm()
    world = SocialWorld(arm.network, arm.steps, Draws(0))
    taken = [world.advance(step) or (world.time, world.graph) for step in range(arm.steps)]
    return [
        {
            "time": time,
            "people": list(each.ids),
            "minority": list(each.ids[each.minority]),
            "links": {frozenset(link) for link in each.ids[each.links()]},
            "features": None if each.features is None else each.features.toarray().tolist(),
        }
        for time, each in taken
    ]


def load_report_of(**network):
    (load_report,) = scenario(network={"kind": "replay", **network}, steps=None).inputs().values()
    return load_report


def frame(text):
    """A table from lines such as "id,group a,F b,M"."""
    header, *rows = (line.split(",") for line in text.split())
    return pd.DataFrame(rows, columns=header)


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def links(*pairs):
    return set(map(frozenset, pairs))


def plays(seed=0, users=45, items=120):
    rng = np.random.default_rng(seed)
    appeal = 1 / np.arange(1, items + 1)
    rows = [
        (f"u{user}", f"a{item}", int(rng.integers(1, 400)))
        for user in range(users)
        for item in rng.choice(items, rng.integers(1, 40), replace=False, p=appeal / appeal.sum())
    ]
    return pd.DataFrame(
        [*rows, ("flat", "a0", 5), ("flat", "a1", 5)], columns=["user", "item", "rating"]
    )


def on_ratings(table=None, network=None, **settings):
    network = {"kind": "ratings", "ratings": plays() if table is None else table, **(network or {})}
    return scenario(
        **{"network": network, "steps": None, "recommenders": "user_knn", "k": [3, 5]} | settings
    )


def only_snapshot(**network):
    """The people, minority and links of a network without times, as sets."""
    (taken,) = snapshots(**network)
    return set(taken["people"]), set(taken["minority"]), taken["links"]


def two_groups(ids):
    """A table of people, in which the first third are the minority."""
    ids = list(ids)
    groups = ["F" if 3 * place < len(ids) - 1 else "M" for place in range(len(ids))]
    return pd.DataFrame({"id": ids, "group": groups})


def expected_of(graph):
    """What `only_snapshot` should give of a NetworkX graph, with `two_groups` of its nodes."""
    people = two_groups(map(str, graph))
    own = {frozenset(map(str, link)) for link in graph.edges}
    return set(people["id"]), set(people.query("group == 'F'")["id"]), own


def papers(seed=0, per_year=(40,) * 12):
    """The tables of co-authors from 2000 on. A paper has a newcomer, and two who came before."""
    rng, seats = np.random.default_rng(seed), []
    for paper, year in enumerate(np.repeat(range(2000, 2000 + len(per_year)), per_year), 2):
        authors = {paper, *rng.integers(paper // 2, paper, 2)}
        seats += [(paper, author, year, f"topic{paper % 9} of{year}") for author in authors]
    groups = np.where(np.arange(paper + 1) % 3, "M", "F")
    return {
        "memberships": pd.DataFrame(seats, columns=["event", "id", "time", "title"]),
        "people": pd.DataFrame({"id": range(paper + 1), "group": groups}),
    }
