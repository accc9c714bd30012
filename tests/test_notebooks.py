"""The notebooks and the live view, as a user meets them."""

import os
import re
import socket
import subprocess
import sys
import time

import nbformat
import pytest
from helpers import ROOT, scenario
from nbclient import NotebookClient
from playwright.sync_api import expect

from simulation import live_view


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_pictures_and_tables(path):
    notebook = NotebookClient(nbformat.read(path, as_version=4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"image/png", "text/html"} <= {kind for each in outputs for kind in each.get("data", ())}
    assert not [each["text"] for each in outputs if "Warning" in each.get("text", "")]


@pytest.fixture
def live_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["-m", "solara", "run", ROOT / "notebooks/live.py", "--production", "--no-open"]
    # Solara would otherwise report its use, look for updates, and fetch any missing browser file.
    command += ["--no-check-version"]
    offline = {"SOLARA_ASSETS_CDN": f"http://127.0.0.1:{port}/missing/"}
    server = subprocess.Popen(
        [sys.executable, *command, "--host", "127.0.0.1", "--port", str(port)],
        env=os.environ | offline | {"SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false"},
    )
    try:
        for _ in range(600):
            with socket.socket() as client:
                if server.poll() is not None or not client.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


def test_the_live_view_steps_plays_and_resets_with_other_settings(browser, live_address):
    expect.set_options(timeout=60_000)
    pictures, button = browser.locator("img[src^='blob:']"), browser.get_by_role

    def shows_step(pattern):
        expect(browser.get_by_text(re.compile(f"^(Step|Time): ({pattern})$"))).to_be_visible()

    browser.goto(live_address)
    shows_step("0")
    expect(pictures).to_have_count(2)
    first = pictures.first.screenshot()
    button("button", name="Step").click()
    shows_step("1")
    button("button", name="▶").click()
    shows_step(r"[3-9]|\d\d")
    button("button", name="❚❚").click()
    assert pictures.first.screenshot() != first
    for label in ("Minority ratio", "Homophily ratio", "Acceptance", "Recommender", "Quota"):
        expect(browser.get_by_text(label, exact=True)).to_be_visible()
    browser.get_by_text("none", exact=True).click()
    browser.get_by_text("parity", exact=True).click()
    button("button", name="Reset").click()
    shows_step("0")
    expect(browser.get_by_text("Running with quota parity, minority ratio 0.30")).to_be_visible()
    assert browser.errors == browser.outside == []


def test_the_live_views_controls_change_the_chosen_arm():
    arms = {"plain": {}, "own": {"network.minority_ratio": 0.2, "rerank": "fa_ir"}}
    page = live_view(scenario(arms=arms, feedback="top", sweep={"network.nodes": [150, 90]}), "own")
    (first,), controls = page.args, page.kwargs["model_params"]
    assert first.metrics.loc[0, ["nodes", "mr"]].tolist() == [150, 0.2]
    assert len(controls) == 5 and controls["quota"]["value"] == "as in the scenario"
    row = type(first)("random", "parity", 0.4, 1.0, rate=0.0).metrics.iloc[-1]
    assert row[["recommender", "mr", "mv", "accepted"]].tolist() == ["random", 0.4, 0.5, 0]
    assert row["hr"] > 0.85
