"""The notebooks and the live view, as a user meets them."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import nbformat
import psutil
import pytest
from helpers import ROOT, scenario
from nbclient import NotebookClient
from playwright.sync_api import expect

from simulation.views.notebook.live_controls import Controls
from simulation.views.notebook.live_session import Session


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_pictures_and_tables(path):
    notebook = NotebookClient(nbformat.read(path, as_version=4), timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert {"image/png", "text/html"} <= {kind for each in outputs for kind in each.get("data", ())}
    assert not [each["text"] for each in outputs if "Warning" in each.get("text", "")]


@pytest.fixture
def serve(tmp_path):
    """Starts a server as a user would. `sent()` is the first request that it tried to send out."""
    with ExitStack() as stack:
        proxy = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        proxy.setblocking(False)

        def start(*command):
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            own = {n: v for n, v in os.environ.items() if not re.search("(?i)pytest|proxy", n)}
            own |= dict.fromkeys(
                ("http_proxy", "https_proxy"), f"http://127.0.0.1:{proxy.getsockname()[1]}"
            )
            own |= {
                "no_proxy": "127.0.0.1,localhost",
                "HOME": str(tmp_path),
                "PYTHONPATH": str(ROOT),
            }
            server = subprocess.Popen([sys.executable, "-m", *command, f"--port={port}"], env=own)
            stack.callback(stop, server)
            for _ in range(600):
                with socket.socket() as client:
                    if server.poll() is not None or not client.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.2)
            return f"http://127.0.0.1:{port}"

        def sent():
            with suppress(BlockingIOError), proxy.accept()[0] as request:
                return request.recv(200)

        start.sent = sent
        yield start


def stop(server):
    for process in [*psutil.Process(server.pid).children(recursive=True), server]:
        process.kill()
    server.wait()


def shows_step(page, pattern):
    expect(page.get_by_text(re.compile(f"^Step: ({pattern})$"))).to_be_visible(timeout=90_000)


def press(page, *buttons):
    for name in buttons:
        page.locator(".v-btn").get_by_text(name, exact=True).click()


def reset_with_a_quota(page):
    page.get_by_text("proportional", exact=True).click()
    page.get_by_text("parity", exact=True).click()
    expect(page.get_by_text("Press Reset to apply")).to_be_visible()
    press(page, "Reset")
    shows_step(page, "0")
    expect(page.get_by_text("adamic_adar with quota parity, minority ratio 0.30")).to_be_visible()


def test_the_live_view_steps_plays_and_resets_for_each_visitor_and_tells_nobody(browser, serve):
    options = ["--host=127.0.0.1", "--no-open", "--no-check-version"]
    address = serve("solara", "run", ROOT / "notebooks/live.py", *options)
    browser.goto(address)
    shows_step(browser, "0")
    pictures = browser.locator("img[src^='blob:']")
    expect(pictures).to_have_count(2)
    first = pictures.first.screenshot()
    press(browser, "Step")
    shows_step(browser, "1")
    press(browser, "▶")
    shows_step(browser, r"[3-9]|\d\d")
    press(browser, "❚❚", "Step", "▶", "❚❚", "Step")
    assert pictures.first.screenshot() != first
    browser.get_by_label("Person").click(force=True)
    person = browser.get_by_role("option").nth(3)
    heading = f"The list of {person.inner_text()}"
    person.click()
    expect(browser.get_by_text(heading, exact=True)).to_be_visible()
    expect(browser.get_by_text("with the quota: before")).to_be_visible()
    pictures.last.scroll_into_view_if_needed()
    expect(browser.locator(".v-btn").get_by_text("Step")).to_be_in_viewport()
    for label in ("Minority ratio", "Homophily ratio", "Acceptance", "Recommender", "Quota"):
        expect(browser.locator("label").get_by_text(label, exact=True)).to_be_visible()

    visitor = browser.context.browser.new_page()
    visitor.route(lambda url: not url.startswith(address), lambda route: route.abort())
    visitor.goto(address)
    shows_step(visitor, "0")
    shows_step(browser, r"[5-9]|\d\d")
    reset_with_a_quota(browser)
    expect(visitor.get_by_text("with quota proportional")).to_be_visible()
    expect(browser.get_by_text(re.compile("Traceback|Error"))).to_have_count(0)
    assert browser.errors == browser.outside == []
    assert serve.sent() is None


def test_reset_works_in_jupyterlab(browser, serve):
    cell = nbformat.v4.new_code_cell("from simulation import live_view\nlive_view()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), "live.ipynb")
    options = ["--ip=127.0.0.1", "--no-browser", "--allow-root", "--IdentityProvider.token=test"]
    quiet = ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    quiet += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    browser.set_viewport_size({"width": 1400, "height": 800})
    browser.goto(f"{serve('jupyterlab', *options, *quiet)}/lab/tree/live.ipynb?token=test")
    expect(browser.get_by_text("| Idle")).to_be_visible(timeout=90_000)
    browser.locator(".jp-Cell .cm-content").press("Shift+Enter")
    shows_step(browser, "0")
    press(browser, "Step")
    shows_step(browser, "1")
    reset_with_a_quota(browser)
    browser.locator("img[src^='blob:']").last.scroll_into_view_if_needed()
    expect(browser.locator(".v-btn").get_by_text("Step")).to_be_in_viewport()
    press(browser, "▶")
    shows_step(browser, r"[2-9]|\d\d")
    expect(browser.get_by_text(re.compile("Traceback|Error"))).to_have_count(0)
    assert browser.outside == []
    assert serve.sent() is None


def test_controls_change_all_arms_but_not_what_tells_them_apart_and_a_failure_is_one_line():
    arms = {"plain": {}, "own": {"network.minority_ratio": 0.2, "rerank": "fa_ir"}}
    study = scenario(arms=arms, feedback="top", sweep={"network.nodes": [150, 90]})
    shown = []
    session = Session(controls := Controls(study, None), shown.append)
    session.reset(values := controls.first_values())
    assert list(values) == ["recommender", "quota", "homophily_ratio", "rate"]
    assert values["quota"] == "as in the scenario"
    assert "Working on step 0, own" in [view.doing for view in shown] and not shown[-1].doing
    session.reset(changed := dict(zip(values, ["random", "parity", 1.0, 0.0], strict=True)))
    view = session.step()
    plain, own = (sim.metrics.iloc[-1] for sim in session.simulations.values())
    assert own[["step", "recommender", "nodes", "mr"]].tolist() == [1, "random", 150, 0.2]
    assert own["mv"] == pytest.approx(0.5, abs=0.01)  # some lack ten minority candidates
    assert plain[["step", "mr", "kept", "accepted"]].tolist() == [1, 0.3, 1, 0] and own["hr"] > 0.85
    assert (view.step, view.last_step) == (1, 2) and f"{plain['hr']:.1%}" in view.values
    refused = session.reset(changed | {"homophily_ratio": 2})
    assert "network.homophily_ratio" in refused.problem and not refused.can_step
    assert session.reset(changed).problem is None


def test_a_lone_arm_is_shown_beside_itself_without_its_quota_with_a_persons_lists():
    study = scenario(rerank={"kind": "group_quota", "target": "parity"}, feedback="top")
    session = Session(controls := Controls(study, None))
    session.reset(controls.first_values())
    assert list(session.simulations) == ["without a quota", "with the quota"]
    cells = re.findall(r"(◆|●)</span> (\d+)", session.pick("7").lists)
    own = session.simulations["with the quota"].recommendations(7, k=8)
    assert [int(id) for _, id in cells] == own[
        ["before", "before", "after"]
    ].to_numpy().ravel().tolist()
    assert [mark == "◆" for mark, _ in cells[2::3]] == own["after_minority"].tolist()
