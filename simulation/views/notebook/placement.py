"""Who is drawn, and where."""

import networkx as nx
import numpy as np

from models import Bools, Draws, Floats, Graph, Ints

MOST_PEOPLE = 400
_ROUNDS = 20


class Placement:
    """Someone who has been drawn keeps their place. It draws on no randomness of the run's."""

    def __init__(self, draws: Draws, most_people: int) -> None:
        self._draws, self._share = draws, min(1, MOST_PEOPLE / most_people)
        self._places: dict[int, Floats] = {}
        self._network = 0

    def of(self, graph: Graph, network: int) -> tuple[Ints, Floats]:
        """Rows, and their places within -1 to 1. Another `network` number has other people."""
        if network != self._network:
            self._network, self._places = network, {}
        rng = self._draws.of(len(self._places)).generator()
        is_placed = np.isin(graph.people, list(self._places))
        # A growing network leaves room for its newcomers.
        wanted = min(graph.size, max(round(self._share * graph.size), MOST_PEOPLE // 4))
        rows = np.flatnonzero(_sample(graph, is_placed, wanted, rng))
        if not is_placed[rows].all():
            self._place(graph, rows, is_placed[rows], rng)
        return rows, np.array([self._places[person] for person in graph.people[rows]])

    def _place(self, graph: Graph, rows: Ints, is_placed: Bools, rng: np.random.Generator) -> None:
        people, links = graph.people[rows], graph.adjacency[rows][:, rows]
        links = links.maximum(links.T)
        places: Floats = rng.uniform(-0.9, 0.9, (len(rows), 2))
        if is_placed.any():
            places[is_placed] = [self._places[person] for person in people[is_placed]]
            friends = links @ is_placed
            near = ~is_placed & (friends > 0)
            centres = (links @ (places * is_placed[:, None]))[near] / friends[near, None]
            places[near] = (centres + 0.2 * places[near]).clip(-1, 1)
        else:
            places = _by_forces(nx.from_scipy_sparse_array(links), rng)
        self._places |= dict(zip(people.tolist(), places, strict=True))


def _by_forces(network: nx.Graph, rng: np.random.Generator) -> Floats:
    # Weak ties to a hub, or loose parts would drift off and squeeze the rest together.
    hub = len(network)
    network.add_edges_from(((hub, person) for person in range(hub)), weight=0.1)
    places = nx.spring_layout(network, iterations=60, seed=int(rng.integers(2**31)))
    centred = np.array([places[person] - places[hub] for person in range(hub)])
    centred -= centred.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    # Spread evenly over a disc, in the same directions and order from the middle.
    outwards = (lengths.argsort(axis=0).argsort(axis=0) + 0.5) / hub
    return 0.95 * np.sqrt(outwards) * centred / lengths


def _sample(graph: Graph, is_placed: Bools, wanted: int, rng: np.random.Generator) -> Bools:
    """Those placed, and more along their links: people picked by lot would have hardly any.

    Each group is filled towards its share, which a walk in a segregated network would miss.
    """
    chosen = is_placed.copy()
    is_newcomer = graph.people > graph.people[is_placed].max(initial=-1)
    groups = graph.groups
    dues = np.diff(np.rint(wanted * groups.shares[::-1].cumsum()), prepend=0).astype(int)
    for _ in range(_ROUNDS):
        weights = ((graph.adjacency @ chosen) ** 3 + 1e-6) * np.where(is_newcomer, 1, 1e-3)
        for code, due in zip(range(len(dues))[::-1], dues, strict=True):
            members = groups.codes == code
            count = min(due - (chosen & members).sum(), wanted - chosen.sum(), -(-due // _ROUNDS))
            if count > 0:
                rest = np.flatnonzero(members & ~chosen)
                chosen[rng.choice(rest, count, False, weights[rest] / weights[rest].sum())] = True
    return chosen
