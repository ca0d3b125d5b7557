"""The means of an outcome in each cluster, corrected for classification error.

This is the method of Bolck, Croon and Hagenaars (2004), in the form of Vermunt (2010), "Latent
class modeling with covariates: two improved three-step approaches". Among the rows with each
label, the outcome's total must equal the total that their probabilities and the means predict.
The covariance is the sandwich of those equations, plus the uncertainty of the probabilities.

The probabilities and labels must not use the covariates: an outcome that depends on one within a
cluster would then depend on the label too, which biases the means.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.special import chdtrc

from partita.algorithms.mixture.inference.information import FittedMixture, ParameterCovariance
from partita.algorithms.run import RunContext
from partita.arrays import Floats

MIN_LABELLED_COUNT = 2  # Rows of a cluster that have the outcome.
MAX_CONDITION_NUMBER = 1e8  # Of the classification errors; above it, labels do not separate means.


class OutcomeMeans(NamedTuple):
    """Of r outcome variables in each of g clusters."""

    means: Floats  # (g, r)
    covariance: Floats  # (g·r, g·r)


def estimate_outcome_means(
    mixture: FittedMixture, parameters: ParameterCovariance, component_probabilities: Floats,
    memberships: Floats, outcomes: Floats, run: RunContext,
) -> OutcomeMeans | None:  # fmt: skip
    """Return the means of outcomes (n, r), which are NaN in a row that is missing.

    component_probabilities (n, K) are those under the mean mixing weights. memberships (K, g) mark
    each component's cluster; noise is the last, unless it has too few rows for a mean. Returns None
    if another cluster has, or if the means depend on parameters that are not identified.
    """
    labels = (component_probabilities @ memberships).argmax(axis=1)
    is_labelled = (labels == np.arange(memberships.shape[1])[:, None]) & ~np.isnan(outcomes[:, 0])
    label_weights = is_labelled * mixture.weights
    counts = is_labelled.sum(axis=1) if mixture.has_sampling_weights else label_weights.sum(axis=1)
    if len(memberships) > mixture.k and counts[-1] < MIN_LABELLED_COUNT:  # Condition on not noise.
        is_labelled, label_weights, counts = is_labelled[:-1], label_weights[:-1], counts[:-1]
        memberships = memberships[:-1, :-1]
        component_probabilities = component_probabilities[:, :-1]
        totals = component_probabilities.sum(axis=1, keepdims=True)
        component_probabilities = component_probabilities / (totals + 1e-300)
    if counts.min() < MIN_LABELLED_COUNT:
        return None
    probabilities, g, r = component_probabilities @ memberships, len(counts), outcomes.shape[1]
    table = label_weights @ probabilities
    if np.linalg.cond(table / table.sum(axis=1, keepdims=True)) > MAX_CONDITION_NUMBER:
        return None
    outcomes = np.nan_to_num(outcomes)
    means = np.linalg.solve(table, label_weights @ outcomes)
    predictions = probabilities @ means
    residuals = (outcomes - predictions) * np.sqrt(mixture.variance_weights)[:, None]
    covariance = block_diag(*(
        residuals[rows].T @ residuals[rows] * count / (count - 1)
        for rows, count in zip(is_labelled, counts, strict=True)
    ))  # fmt: skip
    # The derivatives of the predicted totals (g, r) in the mixture's parameters.
    derivatives = np.zeros((g * r, *mixture.indices.shape))
    for rows in mixture.iterate_blocks(run):
        scores = mixture.compute_scores(rows)
        for c, component_means in enumerate(memberships @ means):
            offsets = (component_means - predictions[rows]).T * component_probabilities[rows, c]
            factors = (label_weights[:, None, rows] * offsets).reshape(g * r, -1)
            derivatives[:, c] += factors @ scores[c].T
    jacobian, priors = derivatives.reshape(g * r, -1), mixture.mean_priors
    # An intercept's score is 1, so its derivative is that in the log of the mean mixing weight.
    prior_derivatives = derivatives[:, :, 0] / (priors.values + 1e-300)
    jacobian[:, mixture.logit_indices] = prior_derivatives @ priors.gradients
    covariance += jacobian @ parameters.matrix @ jacobian.T
    covariance += prior_derivatives @ priors.covariance @ prior_derivatives.T
    if np.square(jacobian @ parameters.unidentified_directions).sum() > covariance.trace():
        return None
    inverse = np.kron(np.linalg.inv(table), np.eye(r))
    return OutcomeMeans(np.asarray(means, np.float64), inverse @ covariance @ inverse.T)


def compute_wald_test(estimates: OutcomeMeans, k: int, first_variable: int) -> tuple[float, float]:
    """Return the statistic and p-value for equal means in the first k clusters.

    The variables before `first_variable` are omitted, as the others determine them.
    """
    g, r = estimates.means.shape
    contrasts = np.kron(np.eye(k, g)[1:] - np.eye(1, g), np.eye(r)[first_variable:])
    differences = contrasts @ estimates.means.ravel()
    covariance = contrasts @ estimates.covariance @ contrasts.T
    # An outcome that the clusters determine exactly has a variance of 0, apart from rounding.
    ridge = (1e-8 * np.abs(differences).max()) ** 2 + 1e-12 * covariance.trace() + 1e-300
    covariance += ridge * np.eye(len(contrasts))
    statistic = differences @ np.linalg.solve(covariance, differences)
    return float(statistic), float(chdtrc(len(contrasts), statistic))
