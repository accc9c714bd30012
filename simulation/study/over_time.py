"""What a study's series show over its real steps: correlations and forecasts."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from metrics.catalog import OF_THE_MINORITY
from metrics.correlations import correlations
from metrics.forecast import FEWEST_STEPS, forecast
from metrics.series import flat_series
from simulation.errors import InputError

if TYPE_CHECKING:
    from simulation.study.results import Results

MOST_FORECASTS = 30
"""Series, each of which takes five forests."""


class OverTime:
    """It works each table out once."""

    def __init__(self, results: Results, measures: list[str]) -> None:
        self._results, self._measures, self._schema = results, measures, results.schema
        self._keys = ["arm", "recommender", "k", *results.swept, *results.schema.parts]
        self._forecasts: dict[Any, pd.DataFrame] = {}

    @cached_property
    def correlations(self) -> pd.DataFrame:
        sides = (self._schema.side(of, self._results.metrics) for of in ("network", "lists"))
        table = correlations(self._results.observed, self._keys, *sides)
        is_flat = self._is_flat(table, table["network_measure"])
        return table.assign(flat=is_flat | self._is_flat(table, table["list_measure"]))

    def forecast(self, measure: str, k: int | None) -> pd.DataFrame:
        results = self._results
        if self._schema.kind == "ratings":
            raise InputError("a forecast is from the properties of a social network, not ratings")
        results.refuse_unknown(measure, k=k)
        if measure in OF_THE_MINORITY and results.metrics["mr"].isna().all():
            raise InputError(f"{measure} needs a minority, and none is named; try 'tvd'")
        if (measure, k) not in self._forecasts:
            table = results.observed if k is None else self._schema.headline(results.observed, k)
            errors = forecast(table, self._keys, measure, results.manifest["seeds"]["seed"])
            self._forecasts[measure, k] = errors.assign(flat=self._is_flat(errors, measure))
        return self._forecasts[measure, k]

    def is_worth_storing(self) -> bool:
        """Whether a forecast of `vd` applies, and its forests would not take too long."""
        steps = self._results.observed.groupby(self._results.keys, dropna=False)["step"].nunique()
        return self._schema.main == "vd" and (steps >= FEWEST_STEPS).sum() <= MOST_FORECASTS

    @cached_property
    def _flat(self) -> pd.DataFrame:
        return flat_series(self._results.observed, self._keys, self._measures)

    def _is_flat(self, series: pd.DataFrame, measure: Any) -> Any:
        """For each row of a table of series, whether a measure, or each row's own, is flat."""
        keys, flat = self._keys, self._flat
        rows = series[keys].merge(flat[keys].reset_index(), "left", keys)["index"].to_numpy(int)
        columns = pd.Index(self._measures).get_indexer(pd.Series(measure, series.index))
        return flat[self._measures].to_numpy(bool)[rows, columns]
