"""Tables and figures that go into a paper as they are."""

import re
from io import BytesIO

import pytest
from helpers import TARGET, bba, scenario
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.text import Text
from pytest import approx
from scipy import stats

import simulation
from simulation import InputError

NAME = "50% of_it"


@pytest.fixture(scope="module")
def results():
    arms = {"control": {}, NAME: {"rerank": {"kind": "group_quota", "target": "parity"}}}
    study = scenario(
        arms=arms, feedback="top", replicates=3, recommenders=["random", "adamic_adar"]
    )
    return simulation.run(study, False, workers=1, progress=False)


def test_a_table_has_means_and_intervals_of_the_whole_run_or_of_a_step(results):
    runs = results.metrics.query("arm == 'control' and recommender == 'adamic_adar' and k == 5")
    at_steps = {
        None: runs.groupby("replicate")["mv"].mean(),
        1: runs.query("step == 1")["mv"],
        -1: runs.query("step == 2")["mv"],
    }
    for step, values in at_steps.items():
        row = results.table(["mv", "accepted"], k=5, step=step).loc["control", "adamic_adar"]
        expected = [values.mean(), *stats.ttest_1samp(values, 0).confidence_interval()]
        assert row[["mv", "mv_low", "mv_high"]].tolist() == approx(expected)
    stored = results.effects.query("measure == 'vd' and step == 1 and k == 20")
    effects = results.table("vd", step=1, effects=True).to_numpy()
    assert effects == approx(stored[["effect", "low", "high"]].to_numpy())
    assert results.table().loc[(NAME, "random"), "accepted"] == 120
    for wrong in ({"measures": "dv"}, {"k": 7}, {"step": 3}):
        with pytest.raises(InputError):
            results.table(**wrong)


def test_its_latex_is_booktabs_with_every_name_escaped(results):
    table = results.table(["mv", "delta_gap"])
    latex = table.to_latex(caption="A caption", label="tab:one")
    assert all(rf"\{rule}" in latex for rule in ("toprule", "midrule", "bottomrule", "caption"))
    mean, low, high = table.loc[("control", "adamic_adar")].iloc[:3]
    assert rf"control & adamic\_adar & {mean:.3f} [{low:.3f}, {high:.3f}] &" in latex
    assert r"50\% of\_it" in latex and r"($\Delta$GAP, \%)" in latex and latex.isascii()
    assert not re.search(r"(?<!\\)[%_]", latex)
    assert table.head(1).to_latex().count(r"\\") == 2


def assert_fits_a_column(figure):
    figure.savefig(pdf := BytesIO(), format="pdf")
    assert b"/FontFile2" in pdf.getvalue() and b"/Type3" not in pdf.getvalue()
    assert figure.get_figwidth() == 3.3 and not figure.get_suptitle()
    assert not any(ax.get_title(side) for ax in figure.axes for side in ("left", "center"))
    assert min(each.get_fontsize() for each in figure.findobj(Text) if each.get_text()) >= 8
    drawn = figure.get_tightbbox()
    assert (
        drawn.x0 >= 0 and drawn.x1 <= 3.3 and drawn.y0 >= 0 and drawn.y1 <= figure.get_figheight()
    )


def test_a_column_figure_is_legible_and_has_no_title_or_type_3_font(results):
    figure = results.plot("mv", "hr", k=5, width="column")
    assert_fits_a_column(figure)
    means = (
        results.metrics.query("k == 5")
        .groupby(["arm", "recommender", "step"], sort=False)["mv"]
        .mean()
    )
    assert [y for line in figure.axes[0].lines[:4] for y in line.get_ydata()] == approx(
        means.tolist()
    )
    with PdfPages(pdf := BytesIO()) as pages:  # which goes by the user's own settings
        pages.savefig(figure)
    assert b"/Type3" in pdf.getvalue() and b"/FontFile2" not in pdf.getvalue()
    with pytest.raises(InputError, match="did you mean 'column'"):
        results.plot("mv", width="colum")


def test_a_sweep_of_one_step_goes_along_its_key(run):
    results = run(scenario(steps=1, rerank="group_quota", sweep={TARGET: [0.2, 0.4]}), False)
    assert_fits_a_column(figure := results.plot("mv", width="column"))
    assert figure.axes[0].lines[0].get_xydata().ravel() == approx([0.2, 0.2, 0.4, 0.4])


def test_noise_does_not_fill_an_axis(run):
    network = bba(mode="regenerate", minority_ratio=0.5, homophily_ratio=0.5)
    results = run(scenario(network=network, recommenders="random", steps=5), False)
    for ax in results.plot("mv", "vd_excess").axes:
        low, high = ax.get_ylim()
        assert high - low >= 0.1 > 3 * (max(values := ax.lines[0].get_ydata()) - min(values))
