"""Recommenders, the masked top-k and re-rankers, on SciPy CSR matrices and NumPy arrays."""

from models.arrays import Bools, Floats, Ints
from models.graph import Graph
from models.groups import Groups
from models.predictors.base import Predictor
from models.randomness import Draws
from models.ranking.candidates import Candidates, ListedCandidates, TwoHopCandidates
from models.ranking.lists import Lists, recommend
from models.ranking.shortlists import Shortlists
from models.ratings import Ratings
from models.recommender import Recommender, Training
from models.rerankers.base import Reranker

__all__ = [
    "Bools",
    "Candidates",
    "Draws",
    "Floats",
    "Graph",
    "Groups",
    "Ints",
    "ListedCandidates",
    "Lists",
    "Predictor",
    "Ratings",
    "Recommender",
    "Reranker",
    "Shortlists",
    "Training",
    "TwoHopCandidates",
    "recommend",
]
