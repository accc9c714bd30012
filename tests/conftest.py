import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

import simulation

# No deadline, because a first call may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

if data := os.environ.get("FAIRLOOP_DATA"):
    os.environ["FAIRLOOP_DATA"] = str(Path(data).resolve())


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of a named data set. Tests never download one."""

    def folder_of(name):
        folder = Path(os.environ.get("FAIRLOOP_DATA", ""), name)
        if not (data and folder.is_dir()):
            stop = pytest.fail if os.environ.get("CI") else pytest.skip
            stop(f"needs the data set's files in $FAIRLOOP_DATA/{name}")
        return folder

    return folder_of


@pytest.fixture(scope="session")
def norwegian(real_data):
    return real_data("norwegian")


@pytest.fixture
def quickly(monkeypatch):
    """Without figures, which take longer than small runs."""
    monkeypatch.setattr("simulation.experiment.outputs.figures_of", lambda *args: [])


@pytest.fixture
def run(quickly):
    return partial(simulation.run, workers=1, device="cpu", progress=False)
