"""Named data sets. Each turns its upstream files into plain tables."""

from simulation.data.datasets.aminer import AMINER
from simulation.data.datasets.dataset import Dataset
from simulation.data.datasets.maildir import ENRON_MAILDIR
from simulation.data.datasets.music import LASTFM, LFM1B
from simulation.data.datasets.social import DBLP, ENRON, NBER, NORWEGIAN
from simulation.errors import InputError, suggestion

DATASETS = {
    dataset.name: dataset
    for dataset in [NORWEGIAN, ENRON, DBLP, NBER, ENRON_MAILDIR, AMINER, LASTFM, LFM1B]
}


def dataset_named(name: str, kind: str = "replay") -> Dataset:
    if name not in DATASETS:
        fitting = [each.name for each in DATASETS.values() if each.kind == kind]
        raise InputError(f"unknown data set {name!r}; {suggestion(name, fitting)}")
    if DATASETS[name].kind != kind:
        raise InputError(f"{name!r} needs a network of the kind {DATASETS[name].kind!r}")
    return DATASETS[name]
