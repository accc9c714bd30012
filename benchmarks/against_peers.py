"""fairloop and its peers, side by side on the same input and cores. Prints Markdown tables."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

import loky
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.inputs import K, network
from benchmarks.peers import lists as peer_lists
from benchmarks.peers.embeddings import lists_by_als, prepared_gensim
from benchmarks.timing import Work, print_header, print_row, side_by_side
from metrics import network_measures
from models import Candidates, Draws, Training, recommend
from models.catalog import RECOMMENDERS
from simulation.networks.bba import BBA

PEERS = {"gcn": "PyG", "lightgcn": "PyG", "fairdrop": "PyG"}
PEERS |= {"bpr": "RecBole", "neumf": "RecBole", "ngcf": "RecBole"}
# The percentage of the 100 epochs, and of people who get a list, where a peer would take too long.
_PERCENT: dict[str | tuple[str, str], int] = {"enron_shape": 10, "dblp_shape": 10}
_PERCENT |= {("dblp_shape", "neumf"): 2, ("dblp_shape", "ngcf"): 1, ("enron_shape", "ngcf"): 3}
_PERCENT |= {("study", kind): 20 for kind in ("neumf", "ngcf")}
_ONE_BLAS_THREAD = "implicit, one BLAS thread"
_COLUMNS = "Seconds", "GB", "Result", "Peer", "Seconds", "GB", "Result", "Times as fast"


def _as_implicit_advises(work: Callable[[], np.ndarray]) -> np.ndarray:
    with threadpool_limits(1, "blas"):
        return work()


def training(
    side: str, kind: str, size: str, percent: int, device: str, repeat: int | None
) -> Work:
    given, epochs = network(size), percent
    graph, users, seed = given.graph, given.graph.size * epochs // 100, repeat or 0
    if repeat is None:
        given, epochs, users = network("tiny"), 1, 10
        graph = given.graph

    def with_fairloop() -> np.ndarray:
        schedule = {} if kind in ("als", "node2vec") else {"epochs": epochs}
        recommender = resolve_name(RECOMMENDERS[kind])(**schedule)
        recommender.fit(graph, Training(np.random.default_rng(seed), device))
        candidates = Candidates(graph.excluded[:users])
        return recommend(
            recommender.scores_for_selection(), graph, candidates, K, Draws(seed)
        ).items

    def with_implicit() -> np.ndarray:
        from implicit.cpu.bpr import BayesianPersonalizedRanking

        model = BayesianPersonalizedRanking(factors=64, iterations=epochs, random_state=seed)
        model.fit(csr_matrix(graph.adjacency, dtype=np.float32), show_progress=False)
        return model.recommend(np.arange(users), csr_matrix(graph.excluded[:users]), N=K)[0]

    if side == "PyG":
        from benchmarks.peers.pyg import lists_by_pyg

        return partial(lists_by_pyg, kind, graph, epochs, users, seed, device), given.quality
    if side == "RecBole":
        from benchmarks.peers.recbole import prepared_recbole

        return prepared_recbole(kind, graph, epochs, users, seed, device), given.quality
    if side == "gensim":
        return prepared_gensim(graph, users, seed), given.quality
    if side == "implicit" and kind == "als":
        return partial(lists_by_als, graph, users, seed), given.quality
    if side == "implicit":
        return partial(_as_implicit_advises, with_implicit), given.quality
    return with_fairloop, given.quality


def top_100(side: str, repeat: int | None) -> Work:
    import torch

    from models.learned.scorers import DotScorer

    graph = network("dblp_shape").graph
    users, items = np.random.default_rng(0).standard_normal((2, graph.size, 64), np.float32)
    left, right, excluded = torch.tensor(users), torch.tensor(items), graph.excluded

    def with_fairloop() -> np.ndarray:
        return recommend(DotScorer(left, right), graph, Candidates(excluded), K, Draws(0)).items

    def by_implicit() -> np.ndarray:
        return peer_lists.by_implicit(users, items, excluded)

    works: dict[str, Callable[[], np.ndarray]] = {
        "fairloop": with_fairloop,
        "torch.topk": lambda: peer_lists.by_torch(lambda rows: left[rows] @ right.T, excluded),
        "faiss": lambda: peer_lists.by_faiss(users, items, excluded),
        "implicit": by_implicit,
        _ONE_BLAS_THREAD: partial(_as_implicit_advises, by_implicit),
    }
    return works[side], lambda lists: {"mean id": lists.mean()}


def measuring(side: str, repeat: int | None) -> Work:
    """NetworkX has no power-law fit, so it is spared those two measures."""
    import networkx as nx

    graph = network("enron_shape").graph
    people = nx.from_scipy_sparse_array(graph.adjacency)
    nx.set_node_attributes(people, dict(enumerate(graph.minority.tolist())), "minority")

    def with_networkx() -> dict[str, Any]:
        mixing = nx.attribute_mixing_matrix(people, "minority")
        return {
            "cc": np.mean(list(nx.clustering(people).values())),
            "hr": mixing.trace(),
            "assortativity": nx.attribute_assortativity_coefficient(people, "minority"),
            "deg": np.mean([degree for _, degree in people.degree]),
        }

    ours = partial(network_measures, graph)
    return ours if side == "fairloop" else with_networkx, lambda found: {
        m: found[m] for m in ("cc", "hr")
    }


def growing(side: str, people: int, repeat: int | None) -> Work:
    import networkx as nx

    people = 100 if repeat is None else people
    if side == "fairloop":
        (model := BBA(nodes=people, minority_ratio=0.3, homophily_ratio=0.8)).start(1, Draws(0))
        rng = Draws(0).generator()
        return lambda: len(model.snapshot(0, rng).links), lambda count: {"links": count}
    return lambda: nx.barabasi_albert_graph(people, 5, 0).size(), lambda count: {"links": count}


def compare(
    work: str, prepare: Any, peers: list[str], *arguments: Any, at_once: int = 1
) -> tuple[float, float]:
    """Prints a row for each peer. Returns the seconds of fairloop and of the first."""
    sides = [partial(prepare, side, *arguments) for side in ("fairloop", *peers)]
    ours, *others = side_by_side(sides, at_once=at_once)
    for peer, theirs in zip(peers, others, strict=True):
        print_row(work, ours, peer, theirs, f"{theirs.seconds / ours.seconds:.1f}")
    return ours.seconds, others[0].seconds


def compare_learned(part: str, device: str) -> None:
    size, at_once = ("norwegian", loky.cpu_count()) if part == "study" else (part, 1)
    totals = np.zeros(2)
    print_header(part, *_COLUMNS)
    for kind, peer in PEERS.items():
        percent = _PERCENT.get((part, kind), _PERCENT.get(part, 100))
        peers = [peer, "implicit"] if (kind, device) == ("bpr", "cpu") else [peer]
        work = f"`{kind}`" + f", {percent}%" * (percent < 100)
        seconds = compare(work, training, peers, kind, size, percent, device, at_once=at_once)
        totals += np.array(seconds) * 100 / percent
    ours, theirs = totals
    name = "All six" if part == "norwegian" else "All six, scaled to 100%"
    print_row(name, f"{ours:.1f}", "", "", "", f"{theirs:.1f}", "", "", f"{theirs / ours:.1f}")


def compare_libraries() -> None:
    print_header("Work", *_COLUMNS)
    for kind, peer in {"node2vec": "gensim", "als": "implicit", "sage": "PyG"}.items():
        for size in ("norwegian", "dblp_shape"):
            percent = 10 if (kind, size) == ("sage", "dblp_shape") else 100
            work = f"`{kind}`, {size}" + f", {percent}%" * (percent < 100)
            compare(work, training, [peer], kind, size, percent, "cpu")


def compare_others() -> None:
    print_header("Work", *_COLUMNS)
    compare("Masked top 100", top_100, ["implicit", _ONE_BLAS_THREAD, "torch.topk", "faiss"])
    compare("Network measures", measuring, ["NetworkX"])
    compare("BBA, a million people", growing, ["NetworkX"], 1_000_000)
