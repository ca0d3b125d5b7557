"""Mixing weights that are a multinomial logit of covariates (Dayton and Macready, 1988).

For each component, logits hold an intercept and the slopes of q standardised terms.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from partita.algorithms.mixture.features import FeatureRows, Posterior
from partita.algorithms.mixture.newton import compute_newton_steps
from partita.algorithms.run import RunContext
from partita.arrays import Floats


def shift_intercepts(logits: Floats, shifts: Floats) -> Floats:
    """Return a copy of logits (..., 1 + q) with shifts (...) added to the intercepts."""
    shifted = logits.copy()
    shifted[..., 0] += shifts
    return shifted


@dataclass(frozen=True)
class ClassLogit:
    rows: FeatureRows  # The terms and their products, whose sums give the Hessian.

    @classmethod
    def from_terms(cls, terms: Floats, row_weights: Floats) -> Self | None:
        """Return the model of terms (q, n), or None if q is 0."""
        return cls(FeatureRows.from_values(terms, row_weights)) if len(terms) else None

    def compute_m_step(
        self, logits: Floats, posterior_sums: Floats, run: RunContext
    ) -> tuple[Floats, Floats]:
        """Return logits (m, k, 1 + q) after one Newton step, and the old log normalisers (m,).

        `posterior_sums` are the E-step's sums of 1 and the terms. Subtract the log normalisers,
        which are summed over the rows, from the log L of an E-step that used `logits`.
        """
        prior_sums, log_totals = self.rows.compute_e_step(self._pad_logits(logits), run)
        gradients = posterior_sums - prior_sums[..., : logits.shape[-1]]
        return logits + compute_newton_steps(self.rows, gradients, prior_sums), log_totals[:, 0]

    def compute_prior(self, logits: Floats, run: RunContext) -> Posterior:
        """Return each row's mixing weights and log normaliser, for logits (k, 1 + q)."""
        return self.rows.compute_posterior(self._pad_logits(logits), run)

    def compute_mean_weights(self, logits: Floats) -> Floats:
        """Return the mixing weights (k,) of logits (k, 1 + q), averaged over the rows."""
        sums = self.rows.compute_e_step(self._pad_logits(logits[None]), RunContext()).sums
        return np.asarray(sums[0, :, 0] / self.rows.weights.sum())

    def _pad_logits(self, logits: Floats) -> Floats:
        """Return the coefficients of the features of `rows`, with 0 for the products."""
        coefficients = np.zeros((*logits.shape[:-1], self.rows.feature_count))
        coefficients[..., : logits.shape[-1]] = logits
        return coefficients
