import gc
import os
import shutil
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import simulation
from models.device import has_cuda
from simulation.loop import serving
from simulation.views import figures
from simulation.views.report import page

gc.set_threshold(50_000)  # as in the command: a collection searches every library's objects

# No deadline, because a first call may have to compile.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

if data := os.environ.get("FAIRLOOP_DATA"):
    os.environ["FAIRLOOP_DATA"] = str(Path(data).resolve())


def without_stored_figures(results, *for_a_folder, drawn=figures.figures_of):
    return [] if for_a_folder else drawn(results)


def pytest_runtest_setup(item):
    if item.get_closest_marker("real_gpu") and not has_cuda():
        pytest.skip("no GPU")


@pytest.fixture(autouse=True)
def stand_in_for_a_missing_gpu(request, monkeypatch):
    if not request.node.get_closest_marker("gpu") or has_cuda():
        yield
        return
    import torch
    from stand_in_gpu import Generator, StandInGpu

    monkeypatch.setattr(serving, "has_cuda", lambda: True)
    monkeypatch.setattr(torch, "Generator", Generator)
    card = SimpleNamespace(total_memory=8e9)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: card)
    with StandInGpu():
        yield


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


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
            lacking(f"needs the data set's files in $FAIRLOOP_DATA/{name}")
        return folder

    return folder_of


@pytest.fixture(scope="session")
def norwegian(real_data):
    return real_data("norwegian")


@pytest.fixture(scope="session")
def lastfm(real_data):
    return real_data("lastfm")


@pytest.fixture
def quickly(monkeypatch, request):
    """Without a folder's figures and page, which take longer than small runs."""
    monkeypatch.setattr(figures, "figures_of", without_stored_figures)
    if not request.node.get_closest_marker("report"):
        monkeypatch.setattr(page, "report_page", lambda results: "No page")


@pytest.fixture
def run(quickly):
    return partial(simulation.run, workers=1, device="cpu", progress=False)


@pytest.fixture
def browser():
    """A page in headless Chromium, with its `errors`, and the `outside` requests that it tried."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("needs chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.errors, page.outside = [], []
        page.on("console", lambda m: m.type == "error" and page.errors.append(m.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1:")),
            lambda route: page.outside.append(route.request.url) or route.abort(),
        )
        yield page
