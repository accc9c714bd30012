"""BPR, NeuMF and NGCF in RecBole, with its defaults. It writes logs into the working folder."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import dok_matrix

from benchmarks.peers.lists import by_torch
from models import Graph

_MODELS = {"bpr": "BPR", "neumf": "NeuMF", "ngcf": "NGCF"}
_PAIRS_AT_ONCE = 4096  # RecBole's own eval_batch_size

# What RecBole 1.2.1 uses, and NumPy and SciPy no longer have.
vars(np).update(float_=np.float64, complex_=np.complex128, unicode_=np.str_)
dok_matrix._update = lambda self, cells: self._dict.update(cells)


def prepared_recbole(
    kind: str, graph: Graph, epochs: int, users: int, seed: int, device: str
) -> Callable[[], np.ndarray]:
    """Reads the data, which is not timed. The result trains, and makes the lists."""
    from recbole.config import Config
    from recbole.data import create_dataset, data_preparation
    from recbole.data.interaction import Interaction
    from recbole.trainer import Trainer
    from recbole.utils import get_model, init_seed

    Path("links").mkdir(exist_ok=True)
    pairs, header = np.transpose(graph.adjacency.nonzero()), "user_id:token\titem_id:token"
    np.savetxt("links/links.inter", pairs, "%d", "\t", header=header, comments="")
    settings = {
        "data_path": ".",
        "epochs": epochs,
        "eval_args": {"split": {"RS": [1, 0, 0]}},
        "use_gpu": device == "cuda",
        "gpu_id": "0" if device == "cuda" else "",
    }
    config = Config(_MODELS[kind], "links", config_dict=settings)
    init_seed(seed, reproducibility=False)
    dataset = create_dataset(config)
    batches = data_preparation(config, dataset)[0]
    user_ids, item_ids = (
        torch.tensor(dataset.token2id(field, list(map(str, range(graph.size)))), device=device)
        for field in ("user_id", "item_id")
    )

    def train_and_list() -> np.ndarray:
        model = get_model(_MODELS[kind])(config, batches.dataset).to(device)
        Trainer(config, model).fit(batches, verbose=False, saved=False)
        model.eval()

        def score(rows: slice) -> torch.Tensor:
            if kind != "neumf":
                scores = model.full_sort_predict(Interaction({"user_id": user_ids[rows]}))
                return scores.view(len(user_ids[rows]), -1)[:, item_ids]
            every_pair = torch.cartesian_prod(user_ids[rows], item_ids)
            parts = every_pair.split(_PAIRS_AT_ONCE if device == "cpu" else 2**20)
            scores = [model.predict({"user_id": p[:, 0], "item_id": p[:, 1]}) for p in parts]
            return torch.cat(scores).view(-1, graph.size)

        return by_torch(score, graph.excluded[:users])

    return train_and_list
