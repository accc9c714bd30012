"""Measures and statistics, as functions of arrays and frames. An undefined value is NaN."""

from metrics.measure import Measure, Observation
from metrics.network import network_measures

__all__ = ["Measure", "Observation", "network_measures"]
