"""A backtest's figure and its page."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from simulation.study.backtest import Backtest
from simulation.study.storage.folder import Folder
from simulation.views.backtest.trust import shown
from simulation.views.labels import counted, listed, wrapped
from simulation.views.over_time import label_time
from simulation.views.quantities import difference
from simulation.views.report import setup
from simulation.views.report.layout import Section, page, picture
from simulation.views.report.tables import Table, table_of
from simulation.views.style import COLOURS, MOST_PANELS, finished, panels
from simulation.views.verdict.words import capitalised

_COLUMNS = {
    "error": "Projection",
    "error_holding": "Holding the last value",
    "error_line": "Straight line",
}


def finish(backtest: Backtest, folder: Folder) -> str:
    """Write the figure, and return the page."""
    folder.write_figure("projections", projections_figure(backtest))
    figure = picture("projections", (folder.path / "figures" / "projections.svg").read_bytes())
    errors, settings = shown(backtest, backtest.errors), backtest.settings
    facts = {
        "Data": setup.what_was_read(folder.manifest),
        "Cut-offs": [listed(backtest.projections["cut_off"].unique(), most=30)],
        "Recommenders": [listed(errors["recommender"].unique(), most=30)],
        "Replicates": [f"{settings['replicates']:,}, from seed {settings['seed']}"],
    }
    how = "Each projection saw nothing after its cut-off. Its band is its 95% interval."
    measures = list(errors["measure"].unique())
    sections = [
        Section("Projections beside what happened", [how], [figure], measures),
        Section("Every error", tables=list(_error_tables(errors)), is_folded=True),
    ]
    return page(
        folder.manifest, backtest.verdict, facts.items(), sections, settings, backtest.schema
    )


def projections_figure(backtest: Backtest) -> Figure:
    subjects = list(shown(backtest, backtest.projections).groupby("subject", sort=False))
    figure, axes = panels(len(subjects := subjects[:MOST_PANELS]), 3.6, 2.3)
    for ax, (subject, rows) in zip(axes, subjects, strict=True):
        first, observed = rows.iloc[0], backtest.observed
        observed = observed[
            (observed[["recommender", "k"]] == first[["recommender", "k"]]).all(axis=1)
        ]
        actual = observed.groupby("period")[first["measure"]].mean()
        ax.plot(actual, color="black", label="What happened")
        for _, own in rows.groupby("cut_off", sort=False):
            start = own.iloc[0]
            own = own.set_index("period")[["projected", "low", "high"]]
            own.loc[start["period"] - start["ahead"]] = start["holding"]
            own = own.sort_index()
            ax.fill_between(own.index, own["low"], own["high"], color=COLOURS[2], alpha=0.2, lw=0)
            ax.plot(own["projected"], color=COLOURS[2], label="Projected")
        ax.set_title(wrapped(capitalised(str(subject)), 38), fontsize=10)
        label_time(ax, observed.assign(step=observed["period"]))
    return finished(
        figure, f"Projections {counted(backtest.errors['ahead'].max(), 'period')} ahead"
    )


def _error_tables(errors: pd.DataFrame) -> Iterator[Table]:
    for subject, rows in errors.groupby("subject", sort=False):
        cells = [
            [
                *(difference(row[name], row["measure"], signed=False) for name in _COLUMNS),
                f"{row['covered'] * row['cut_offs']:.0f} of {row['cut_offs']}"
                * pd.notna(row["covered"]),
            ]
            for row in rows.to_dict("records")
        ]
        keys = rows[["ahead"]].set_axis(["periods ahead"], axis="columns")
        yield table_of(
            capitalised(str(subject)), keys, [*_COLUMNS.values(), "Interval held it"], cells
        )
