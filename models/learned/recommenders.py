"""The learned recommenders' settings. Their maths is in the files beside it, which import torch.

This one does not, so that a mistake in a scenario is reported at once.
"""

import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, ClassVar

from pydantic import Field

from models.arrays import Ints, Scores
from models.device import single_threaded
from models.graph import Graph
from models.ranking.scores import Score
from models.recommender import Recommender, Size, Training
from models.settings import Count, NonNegative, Positive, ShareBelowOne, Whole

if TYPE_CHECKING:
    from models.learned.ops import Ops
    from models.learned.trainer import Net, Trained

Width = Annotated[Count, Field(le=4096)]
Depth = Annotated[Count, Field(le=32)]


class Learned(Recommender):
    """A recommender trained with Adam on links and fresh uniform non-neighbours."""

    dimensions: Width = 64
    learning_rate: Positive = 0.001
    epochs: Whole = 100
    negatives: Annotated[Count, Field(le=100)] = 1
    """Per positive."""
    batch_size: Count | None = None
    """Positives per update; None takes all at once."""

    _net: ClassVar[str]
    is_worth_sharing = True

    def build(self, graph: Graph, ops: Ops) -> Net:
        return resolve_name(f"models.learned.{self._net}")(self, graph, ops)

    def fit(self, graph: Graph, training: Training) -> None:
        from models.learned.trainer import train

        earlier = self._trained if training.warm_start else None
        self._trained: Trained = train(self, graph, training, earlier)

    def score(self, users: Ints) -> Scores:
        with single_threaded():
            return self._trained.scorer.block(users).cpu().numpy()

    def scores_for_selection(self) -> Score:
        return self._trained.scorer if type(self).score is Learned.score else self.score

    def bytes_to_fit(self, size: Size, device: str) -> float:
        pairs, each = 2 * size.links, 1 + self.negatives
        batch = min(self.batch_size or pairs, pairs) * each
        floats = self._vectors(size) * self.dimensions + batch * self._floats_per_example(device)
        return 4 * floats + pairs * (20 + 30 * each)

    # Both as measured, with gradients and Adam's state.

    def _vectors(self, size: Size) -> int:
        return 8 * size.people

    def _floats_per_example(self, device: str) -> int:
        return 0 if device == "cpu" else 4 * self.dimensions


class GCN(Learned):
    """H' = Â H W + b, with ReLU between layers and self-links in Â (Kipf and Welling 2017).

    The input is people's features, or else their one-hot ids. Ranks by cosine.
    """

    layers: Depth = 2

    _net = "convolutions:GCNNet"

    def _vectors(self, size: Size) -> int:
        return 5 * (size.features or size.people) + (6 + self.layers) * size.people


class FairDrop(GCN):
    """A GCN trained on samples of links that favour cross-group ones (Spinelli et al. 2021)."""

    delta: Annotated[NonNegative, Field(le=0.5)] = 0.16
    """A link is kept with probability 0.5 + delta across groups, and 0.5 - delta within one."""
    redraw_every: Count = 10
    """Epochs between samples."""

    _net = "convolutions:FairDropNet"

    @property
    def reads_groups(self) -> bool:
        return True


class Sage(GCN):
    """h' = W1 h + W2 mean(neighbours' h), with ReLU between layers (Hamilton et al. 2017).

    Its input, loss and ranking are those of `gcn`.
    """

    libraries = ("torch-geometric",)
    _net = "pyg_layers:SageNet"

    def __post_init__(self) -> None:
        if sys.version_info >= (3, 15):
            raise ValueError("sage and gat need Python 3.14: PyG's layers do not work on 3.15 yet")

    def _vectors(self, size: Size) -> int:
        return super()._vectors(size) + 6 * size.links  # PyG holds a message for each link


class GAT(Sage):
    """A head is a mean of W h over oneself and neighbours, by attention (Veličković et al. 2018).

    Heads stand side by side, with ELU between layers. The rest is as for `gcn`.
    """

    heads: Count = 8

    _net = "pyg_layers:GATNet"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dimensions % self.heads:
            raise ValueError(f"dimensions ({self.dimensions}) must be a multiple of heads")

    def _vectors(self, size: Size) -> int:
        return super()._vectors(size) + 2 * self.layers * size.links


class LightGCN(Learned):
    """The mean of E, Â E, Â² E, ... under the BPR loss (He et al. 2020). Ranks by cosine."""

    layers: Depth = 2

    _net = "convolutions:LightGCNNet"


class BPR(Learned):
    """A vector per user and per item, ranked by dot product (Rendle et al. 2009).

    Each person is both. On ratings, it learns who has rated what, and ignores the values.
    """

    works_on = ("people", "ratings")

    batch_size: Count | None = 2048

    _net = "factors:BPRNet"

    def _vectors(self, size: Size) -> int:
        return 5 * (size.people + size.items)


class NGCF(BPR):
    """E' = LeakyReLU((Â E + E) W1 + (Â E * E) W2 + b) on the user-item graph (Wang et al. 2019).

    Each layer's rows are scaled to length 1. Ranks by the dot product of all layers side by side.
    """

    layers: Depth = 3
    dropout: ShareBelowOne = 0.1
    penalty: NonNegative = 1e-5
    """Times the unsquared norms of a batch's user, positive and negative vectors, per positive."""

    _net = "factors:NGCFNet"

    def _vectors(self, size: Size) -> int:
        return (9 + 4 * self.layers) * (size.people + size.items)

    def _floats_per_example(self, device: str) -> int:
        return (1 + self.layers) * super()._floats_per_example(device)


class NeuMF(Learned):
    """logit = h . [u * i, MLP([u', i'])] + c, under cross-entropy (He et al. 2017)."""

    batch_size: Count | None = 1024
    hidden: Annotated[tuple[Width, ...], Field(min_length=1)] = (128, 64)
    """The widths of the MLP's layers."""
    dropout: ShareBelowOne = 0.1
    """Before each MLP layer."""

    _net = "neumf:NeuMFNet"

    def _vectors(self, size: Size) -> int:
        return 16 * size.people

    def _floats_per_example(self, device: str) -> int:
        return 3 * (self.dimensions + sum(self.hidden)) + 2 * super()._floats_per_example(device)
