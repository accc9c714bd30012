"""What fairloop uses of PyG, imported without torch's warnings about PyG's own TorchScript."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "`torch.jit")
    from torch_geometric.data import Data
    from torch_geometric.nn.models import GAT, GraphSAGE

__all__ = ["GAT", "Data", "GraphSAGE"]
