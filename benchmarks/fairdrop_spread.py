"""How much FairDrop's VD@100 varies at HR 0.9, here and in plain PyG on the same networks."""

import numpy as np

from benchmarks.peers.pyg import lists_by_pyg
from simulation import Scenario, Simulation

REPLICATES = 30


if __name__ == "__main__":
    network = {"kind": "bba", "nodes": 2303, "homophily_ratio": 0.9}
    scenario = Scenario(steps=1, k=100, network=network, recommenders="fairdrop")
    results: dict[str, list[float]] = {"fairloop": [], "PyG": []}
    for replicate in range(REPLICATES):
        simulation = Simulation(scenario, replicate=replicate, device="cpu")
        simulation.step()
        results["fairloop"].append(simulation.metrics["vd"].item())
        graph = simulation.graph
        lists = lists_by_pyg("fairdrop", graph, 100, graph.size, replicate)
        results["PyG"].append(np.abs(1 - 2 * graph.minority[lists].mean(axis=1)).mean())
    for name, values in results.items():
        print(
            f"{name}: mean {np.mean(values):.3f}, standard deviation {np.std(values, ddof=1):.3f}"
        )
