"""A Gaussian mixture of popularity counts."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints

_ADDED_VARIANCE = 1.0  # keeps a component from collapsing onto one much repeated count
_TOLERANCE = 1e-8
_MAX_ROUNDS = 100_000


@dataclass(frozen=True)
class Mixture:
    """Components from the least to the most popular."""

    weights: Floats
    means: Floats
    variances: Floats

    @staticmethod
    def starts(counts: Ints, components: int) -> list[Mixture]:
        """Equal components, spread over the distinct counts or over the people.

        Either alone can end in a poor local optimum.
        """
        levels, equal = (np.arange(components) + 0.5) / components, np.ones(components)
        over_people = np.quantile(counts, levels) + levels  # no two the same
        return [
            Mixture(equal / components, means, equal * (counts.var() + _ADDED_VARIANCE))
            for means in (np.quantile(np.unique(counts), levels), over_people)
        ]

    @staticmethod
    def fit(counts: Ints, components: int) -> Mixture:
        """Expectation-maximisation on the histogram, so that its cost is not per person."""
        values, repeats = np.unique(counts, return_counts=True)
        fits = [start._converged(values, repeats) for start in Mixture.starts(counts, components)]
        best = max(
            fits, key=lambda fit: (np.logaddexp.reduce(fit._log_density(values)) * repeats).sum()
        )
        order = np.argsort(best.means, kind="stable")
        return Mixture(best.weights[order], best.means[order], best.variances[order])

    def clusters(self, counts: Ints) -> Ints:
        """Each count's cluster, where clusters are intervals.

        The likeliest component alone will not do: a wide one also wins below a narrow one. So a
        cluster begins at the first count above the previous mean where it beats the previous one.
        """
        values = np.unique(counts)
        density = self._log_density(values)
        starts = []
        for upper in range(1, len(self.means)):
            wins = (values > self.means[upper - 1]) & (density[upper] > density[upper - 1])
            starts.append(values[wins][0] if wins.any() else self.means[upper])
        return np.searchsorted(np.sort(starts), counts, side="right")

    def _log_density(self, values: Ints) -> Floats:
        """Weighted, up to a constant; a row per component."""
        spread = (values - self.means[:, None]) ** 2 / self.variances[:, None]
        return (np.log(self.weights) - np.log(self.variances) / 2)[:, None] - spread / 2

    def _converged(self, values: Ints, repeats: Ints) -> Mixture:
        mixture = self
        for _ in range(_MAX_ROUNDS):
            previous, mixture = mixture, mixture._improved(values, repeats)
            moved = np.abs(mixture.means - previous.means) / (1 + previous.means)
            if max(moved.max(), np.abs(mixture.weights - previous.weights).max()) < _TOLERANCE:
                break
        return mixture

    def _improved(self, values: Ints, repeats: Ints) -> Mixture:
        density = self._log_density(values)
        members = np.exp(density - density.max(axis=0))
        members *= repeats / members.sum(axis=0)
        sizes = members.sum(axis=1) + np.finfo(float).tiny
        means = (members * values).sum(axis=1) / sizes
        variances = (members * (values - means[:, None]) ** 2).sum(axis=1) / sizes
        return Mixture(sizes / sizes.sum(), means, variances + _ADDED_VARIANCE)
