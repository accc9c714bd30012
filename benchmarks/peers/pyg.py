"""GCN, FairDrop, GraphSAGE and LightGCN in PyG, after its link prediction and LightGCN examples."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize
from torch_geometric import seed_everything
from torch_geometric.nn import GCNConv, GraphSAGE, LightGCN
from torch_geometric.utils import negative_sampling, structured_negative_sampling, to_undirected

from benchmarks.peers.lists import by_torch
from models import Graph


def lists_by_pyg(
    kind: str, graph: Graph, epochs: int, users: int, seed: int, device: str = "cpu"
) -> np.ndarray:
    seed_everything(seed)
    links = torch.tensor(graph.links().T, device=device).long()
    if kind == "lightgcn":
        vectors = _lightgcn(graph, to_undirected(links), epochs)
    else:
        vectors = _autoencoder(kind, graph, links, epochs)
    unit = normalize(vectors.detach())
    return by_torch(lambda rows: unit[rows] @ unit.T, graph.excluded[:users])


def _autoencoder(kind: str, graph: Graph, links: Tensor, epochs: int) -> Tensor:
    device, sample, drops = links.device, to_undirected(links), kind == "fairdrop"
    everything, minority = sample, torch.tensor(graph.minority, device=device)
    if graph.features is None:
        diagonal = torch.arange(graph.size).repeat(2, 1)
        inputs = torch.sparse_coo_tensor(diagonal, torch.ones(graph.size)).coalesce().to(device)
    else:
        inputs = torch.tensor(graph.features.toarray(), device=device).float()
    if kind == "sage":
        first, second = torch.nn.Linear(inputs.shape[1], 64, False), GraphSAGE(64, 64, 2)
    else:
        first, second = (GCNConv(n, 64, cached=not drops) for n in (inputs.shape[1], 64))
    first, second = first.to(device), second.to(device)
    optimiser = torch.optim.Adam([*first.parameters(), *second.parameters()], lr=0.001)
    keep_chance = torch.where(minority[links[0]] != minority[links[1]], 0.66, 0.34)

    def encode(edges: Tensor) -> Tensor:
        return second(first(inputs) if kind == "sage" else first(inputs, edges).relu(), edges)

    for epoch in range(epochs):
        if drops and epoch % 10 == 0:
            sample = to_undirected(links[:, torch.rand_like(keep_chance) < keep_chance])
        negatives = negative_sampling(everything, graph.size, sample.shape[1])
        vectors, (users, items) = encode(sample), torch.cat([sample, negatives], dim=1)
        logits = (vectors[users] * vectors[items]).sum(dim=-1)
        labels = (torch.arange(len(logits), device=device) < sample.shape[1]).float()
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(logits, labels).backward()
        optimiser.step()
    return encode(everything)


def _lightgcn(graph: Graph, edges: Tensor, epochs: int) -> Tensor:
    model = LightGCN(graph.size, 64, 2).to(edges.device)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001)
    for _ in range(epochs):
        users, _, negatives = structured_negative_sampling(edges, graph.size)
        pairs = torch.cat([edges, torch.stack([users, negatives])], dim=1)
        optimiser.zero_grad()
        model.recommendation_loss(*model(edges, pairs).chunk(2), lambda_reg=0).backward()
        optimiser.step()
    return model.get_embedding(edges)
