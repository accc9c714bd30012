from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from helpers import ON_PEOPLE, bba, scenario
from matplotlib.figure import Figure
from scipy.stats import pearsonr, spearmanr

import simulation
from metrics.catalog import NETWORK_PROPERTIES
from simulation import InputError, paper_figure
from simulation.views.style import line_styles

FIRST_PANELS = {2: "nodes", 3: "vd", 7: "deg", 8: "hits", 9: "mrrd", 10: "mv", 11: "vd"}
RECOMMENDERS = ["random", {"name": "gcn", "kind": "adamic_adar"}]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    rising = {"start": 0.5, "end": 0.95}
    network = bba(mode="regenerate", nodes={"start": 80, "end": 160}, holdout=0.1)
    arms = {"rising": {"network.homophily_ratio": rising}, "flat": {}}
    study = scenario(network=network, steps=7, recommenders=RECOMMENDERS, arms=arms)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("simulation.views.figures.figures_of", lambda *given: [])
        return simulation.run(study, tmp_path_factory.mktemp("out"), workers=1, progress=False)


def means(results, measure, k=20, recommender="gcn"):
    rows = results.metrics.query(f"arm == 'rising' and recommender == '{recommender}' and k == {k}")
    return rows.groupby("step")[measure].mean()


@pytest.mark.parametrize(("number", "measure"), [*FIRST_PANELS.items(), (5, "mr")])
def test_a_figure_over_time_draws_its_measures_means(results, number, measure):
    figure = paper_figure(number, results)
    assert isinstance(figure, Figure) and figure.axes[0].get_ylabel()
    name = "rising" if number in (2, 5, 7) else "gcn"
    (line,) = (each for each in figure.axes[0].lines if each.get_label() == name)
    assert np.allclose(line.get_ydata(), means(results, measure, k=5 if number == 11 else 20))


@pytest.mark.parametrize(("number", "measure"), [(6, "vd"), (15, "rvd")])
def test_interventions_have_a_row_per_recommender_and_a_line_per_arm(results, number, measure):
    panels = paper_figure(number, {"One": results, "Two": results}).axes
    assert [each.get_title() for each in panels] == ["One", "Two", "", ""]
    assert np.allclose(panels[2].lines[0].get_ydata(), means(results, measure))


@pytest.mark.parametrize(("number", "test"), [(4, spearmanr), (12, pearsonr)])
def test_a_heat_map_dashes_what_is_not_significant(results, number, test):
    panel = paper_figure(number, results).axes[0]
    cells = {text.get_position(): text.get_text() for text in panel.texts}
    for row, measure in enumerate(NETWORK_PROPERTIES[1:], 1):
        r, p = test(means(results, measure), means(results, "vd"))
        expected = f"{r:.2f}".replace("-", "\N{MINUS SIGN}") if p < 0.05 else "\N{EN DASH}"
        assert cells[1, row] == expected
    assert "\N{EN DASH}" in cells.values() and cells[1, 1] != "\N{EN DASH}"


def test_the_figures_of_mr_and_hr_and_of_the_forecast(results):
    panel = next(
        each
        for each in paper_figure(13, results).axes
        if each.get_title() == "scenario, rising\nHR, Pearson"
    )
    r = pearsonr(means(results, "hr"), means(results, "vd"))[0]
    assert panel.images[0].get_array()[1, 1] == pytest.approx(r)
    figure = paper_figure(14, results)
    errors = results.forecast().query("arm == 'rising' and recommender == 'gcn' and k == 20")
    assert np.allclose([bar.get_height() for bar in figure.axes[0].patches], 100 * errors["mape"])
    figure.savefig(BytesIO(), format="pdf")


def test_dates_label_time_only_where_every_line_has_the_same(results):
    table = results.metrics.assign(time="2020-0" + (results.metrics["step"] + 1).astype(str))
    dated = replace(results, metrics=table).plot("hr").axes[0]
    assert [each.get_text() for each in dated.get_xticklabels()][:2] == ["2020-01", "2020-03"]
    table.loc[table["arm"] == "flat", "time"] = table["time"].str.replace("2020", "1999")
    assert replace(results, metrics=table).plot("hr").axes[0].get_xlabel() == "Step"


def test_each_recommender_has_a_colour_of_its_own_whatever_its_company():
    together = line_styles(ON_PEOPLE, are_recommenders=True)
    assert len({colour for colour, _ in together.values()}) == len(ON_PEOPLE)
    assert all(line_styles(["mine", name], True)[name] == together[name] for name in ON_PEOPLE)


def test_what_cannot_be_drawn_is_refused(results):
    for draw, message in [
        (lambda: paper_figure(1, results), "from 2 to 15"),
        (lambda: paper_figure(4, results, "bpr"), "has no 'bpr', only random, gcn"),
        (lambda: paper_figure(3, [results, results]), "share a name"),
        (lambda: paper_figure(3, "folder"), "load_results"),
        (lambda: results.plot("arm"), "no measure is called 'arm'"),
        (lambda: results.plot("vdd"), "no measure is called 'vdd'"),
        (lambda: results.plot(k=7), r"only at \[5, 20\]"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()
