"""The report on a laptop, on a phone and on paper."""

import re
from base64 import b64decode

import pytest
from helpers import TARGET, bba, scenario
from pypdf import PdfReader

import simulation

LONG = "a quota with a name that is longer than anyone would like"
_A4_INSIDE_MARGINS = 680
_BEYOND_THE_EDGE = """() => [...document.querySelectorAll('body *')].filter(each =>
    each.getBoundingClientRect().right > innerWidth + 1
    || (each.clientWidth && each.scrollWidth > each.clientWidth + 1)
).map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module", params=["arms", "sweep"])
def report(request, tmp_path_factory):
    arms = {"control": {"rerank": None}, LONG: {}}
    study = scenario(
        steps=3,
        replicates=3,
        network=bba(holdout=0.1),
        recommenders=["adamic_adar", "popularity"],
        feedback={"kind": "top", "cross_group_rate": 0.3, "stranger_rate": 0.5},
        rerank="group_quota",
        arms=arms | {"another": {"rerank.target": "parity"}} if request.param == "arms" else arms,
    )
    if request.param == "sweep":
        goal, sweep = (
            {"measure": "mv", "at_least": 0.4},
            {TARGET: [0.2, 0.4, 0.5], "feedback.shown": [1, 2, 3]},
        )
        study = study.override({"steps": 1, "goal": goal, "sweep": sweep})
    return simulation.run(study, tmp_path_factory.mktemp("report"), workers=1, progress=False)


def test_the_answer_is_on_the_first_screen_no_text_is_tiny_and_paper_cuts_nothing_off(
    report, browser
):
    browser.set_viewport_size({"width": 1280, "height": 800})
    browser.goto((report.path / "report.html").as_uri())
    assert browser.inner_text("h1") == report.verdict.question
    assert browser.inner_text("#answer").split() == " ".join(report.verdict.answer).split()
    for box in (browser.locator(part).bounding_box() for part in ("#answer", "#lead img")):
        assert box["x"] + box["width"] <= 1280 and box["y"] + box["height"] <= 800
    terms = browser.locator(".glossary dt").all_text_contents()
    assert {"Arm.", "Parity.", "adamic_adar.", "popularity."} <= set(terms)

    browser.emulate_media(media="print")
    browser.set_viewport_size({"width": _A4_INSIDE_MARGINS, "height": 1000})
    assert browser.evaluate(_BEYOND_THE_EDGE) == []
    browser.pdf(path="report.pdf", format="A4")
    printed = "".join(
        "".join(page.extract_text().split()) for page in PdfReader("report.pdf").pages
    )
    cells = browser.locator("td, th, pre").all_text_contents()
    lines = {"".join(line.split()) for cell in cells for line in cell.splitlines()}
    assert len(lines) > 100 and [line for line in lines if line not in printed] == []

    browser.emulate_media(media="screen")
    browser.set_viewport_size({"width": 390, "height": 800})
    browser.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert browser.evaluate("document.documentElement.scrollWidth") <= 390
    sizes = browser.eval_on_selector_all(
        "body *", "all => all.map(e => getComputedStyle(e).fontSize)"
    )
    assert min(float(size.removesuffix("px")) for size in sizes) >= 10
    for source, width in browser.eval_on_selector_all(
        "img", "all => all.map(e => [e.src, e.width])"
    ):
        svg = b64decode(source.partition(",")[2]).decode()
        scale = width / float(re.search(r'viewBox="0 0 (\S+)', svg)[1])
        texts = re.findall(r'<text style="[^"]*?([\d.]+)px', svg)
        assert len(texts) == svg.count("<text") and scale * min(map(float, texts)) >= 10
    lead = browser.locator("#lead img").bounding_box()
    assert lead["x"] + lead["width"] <= 390
