"""The conjugate prior of a Gaussian mixture, applied as pseudo-observations in each component.

The hyperparameters are the defaults of Fraley and Raftery (2007), "Bayesian regularization for
normal mixture estimation and model-based clustering".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from partita.algorithms.mixture.covariances import IDENTITY, VARYING, parse_constraints
from partita.algorithms.mixture.features import FeatureRows
from partita.arrays import Floats, Ints

MEAN_SHRINKAGE = 0.01  # κ: the number of pseudo-observations at the prior mean.


@dataclass(frozen=True)
class ConjugatePrior:
    """The prior of each of v covariance models, in standardised units."""

    mean: Floats  # (d,)
    pairs: Ints  # (p, 2)
    scatters: Floats  # (v, p), added to each component's scatter matrix.
    pseudo_counts: Floats  # (v,), added to the divisor of that matrix.

    @classmethod
    def from_moments(
        cls, mean: Floats, covariance: Floats, pairs: Ints, scales: Floats,
        model_names: tuple[str, ...], k: int,
    ) -> Self:  # fmt: skip
        """Build the prior from the data's mean (d,) and packed covariance (p,)."""
        d = len(mean)
        full_scatter, spherical_scatter = covariance / k ** (2 / d), np.zeros(len(pairs))
        spherical_scatter[:d] = (full_scatter[:d] * scales**2).mean() / scales**2
        scatters, pseudo_counts = [], []
        for model_name in model_names:
            _, shape, orientation = constraints = parse_constraints(model_name)
            scatter, count = full_scatter, 2 * d + 3
            if orientation == IDENTITY:
                scatter, count = spherical_scatter, d + 4
            # The M-step pools this many terms into one variance, which has a single prior.
            pooled_count = (1 if VARYING in constraints else k) * (d if shape == IDENTITY else 1)
            scatters.append(scatter / pooled_count)
            # The prior on a mean adds 1 to the divisor; mclust omits it for EEI.
            pseudo_counts.append(count / pooled_count + (model_name != "EEI"))
        return cls(mean, pairs, np.array(scatters), np.array(pseudo_counts))

    def add_pseudo_observations(self, variants: Ints, sums: Floats, sizes: Floats) -> None:
        """Add the prior to the feature sums (m, k, f) and the scatter divisors, sizes (m, k)."""
        d, (a, b) = len(self.mean), self.pairs.T
        features = np.concatenate([[1.0], self.mean, self.mean[a] * self.mean[b]])
        sums[..., : len(features)] += MEAN_SHRINKAGE * features
        sums[..., 1 + d : len(features)] += self.scatters[variants, None]
        sizes += self.pseudo_counts[variants, None]

    def compute_log_density(
        self, variants: Ints, means: Floats, coefficients: Floats, log_determinants: Floats
    ) -> Floats:
        """Return the log prior densities (m,), up to a constant.

        Shapes are as in `compute_log_density_coefficients`.
        """
        (_, k, d), (a, b) = means.shape, self.pairs.T
        offsets = means - self.mean
        scatters = (
            self.scatters[variants, None] + MEAN_SHRINKAGE * offsets[..., a] * offsets[..., b]
        )
        traces = (coefficients[:, :k, 1 + d : 1 + d + len(a)] * scatters).sum(axis=(1, 2))
        penalties = 0.5 * self.pseudo_counts[variants] * log_determinants.sum(axis=1)
        return np.asarray(traces - penalties)


def compute_moments(rows: FeatureRows, incomplete_columns: Ints) -> tuple[Floats, Floats]:
    """Return the mean (d,) and packed sample covariance (p,) of the observed values of `rows`."""
    d, (a, b) = len(rows.values), rows.pairs.T
    sums = rows.compute_feature_sums(np.ones((1, rows.n)))[0]
    observed_counts = np.full(d, sums[0])
    observed_counts[incomplete_columns] -= sums[rows.indicator_offset :][: len(incomplete_columns)]
    mean = sums[1 : 1 + d] / sums[0]
    scatter = sums[1 + d : rows.covariate_offset] - sums[0] * mean[a] * mean[b]
    divisors = np.sqrt(np.where(observed_counts > 2, observed_counts - 1, observed_counts))
    return sums[1 : 1 + d] / observed_counts, scatter / (divisors[a] * divisors[b])
