"""Named data sets. Each turns its upstream files into plain tables."""

from simulation.datasets.dataset import Dataset
from simulation.datasets.dblp import DBLP
from simulation.datasets.enron import ENRON
from simulation.datasets.nber import NBER
from simulation.datasets.norwegian import NORWEGIAN
from simulation.errors import InputError, suggestion

DATASETS = {dataset.name: dataset for dataset in [NORWEGIAN, ENRON, DBLP, NBER]}


def dataset_named(name: str) -> Dataset:
    if name not in DATASETS:
        raise InputError(f"unknown data set {name!r}; {suggestion(name, DATASETS)}")
    return DATASETS[name]
