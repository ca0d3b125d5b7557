"""Fit the ranker and the test for structure to examples."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import zscore

from partita.analysis.auto.features import Features
from partita.analysis.auto.mixture_evidence import MIXTURE_EVIDENCE
from partita.analysis.auto.ranking import Ranker
from partita.analysis.auto.structure import Evidence
from partita.arrays import Floats, Mask
from scripts.ranker.examples import Example

RECOVERY_WEIGHT = 0.25  # The ARI alone would ignore a small class.
EXACT_K_BONUS = 0.12  # And it would hardly notice one split too many among many clusters.
TEMPERATURE = 0.04  # Proposals within about this of the best quality count as good too.
HIDDEN_UNIT_COUNT, RANKER_PENALTY = 8, 0.02  # The best of six settings on held-out tables.
TEST_PENALTY = 1e-3
FOLD_COUNT = 7
FALSE_POSITIVE_RATE = 0.04  # Of tables of one population that the test may call structured.


def compute_qualities(example: Example, is_k_given: bool) -> Floats:
    qualities = (1 - RECOVERY_WEIGHT) * example.aris + RECOVERY_WEIGHT * example.recoveries
    qualities += EXACT_K_BONUS * (example.ks == example.true_ks[:, None]) * example.aris**2
    return qualities[0] if is_k_given else qualities.max(axis=0)


class RankingLoss:
    """The cross-entropy between the softmax of the scores and that of the qualities.

    Each example gives two lists: all of its proposals, and those with the true k.
    """

    def __init__(self, examples: list[Example]) -> None:
        lists, targets, offset = [], [], 0
        for example in examples:
            for is_k_given in (False, True):
                indices = np.flatnonzero((example.ks == example.true_k) | (not is_k_given))
                if len(indices):
                    qualities = compute_qualities(example, is_k_given)[indices]
                    lists.append(offset + indices)
                    # A table that no proposal explains teaches little.
                    weight = max(qualities.max(), 0) * (0.5 if is_k_given else 1)
                    targets.append(weight * softmax(qualities / TEMPERATURE))
            offset += len(example.ks)
        self.rows, self.target = np.concatenate(lists), np.concatenate(targets) / len(examples)
        self.lengths = np.array([len(each) for each in lists])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.list_weights = np.add.reduceat(self.target, self.starts).repeat(self.lengths)

    def compute_with_gradient(self, proposal_scores: Floats) -> tuple[float, Floats]:
        scores, starts = proposal_scores[self.rows].astype(np.float64), self.starts
        scores -= np.maximum.reduceat(scores, starts).repeat(self.lengths)
        scores -= np.log(np.add.reduceat(np.exp(scores), starts)).repeat(self.lengths)
        errors = self.list_weights * np.exp(scores) - self.target
        return -self.target @ scores, np.bincount(self.rows, errors, len(proposal_scores))


def concatenate_features(examples: list[Example]) -> Features:
    return {
        name: np.concatenate([each.comparison.features[name] for each in examples])
        for name in examples[0].comparison.features
    }


def fit_ranker(examples: list[Example]) -> Ranker:
    """Fit the network to the irregular classes, then add a linear term for normal ones.

    That term vanishes where no mixture has normal components. Fitted jointly, the normal classes
    would change the ranking of those tables too.
    """
    network = fit_network([each for each in examples if each.kind != "gaussians"])
    features, loss = concatenate_features(examples), RankingLoss(examples)
    scores = network.compute_scores(features)
    X = np.column_stack([features[name] for name in MIXTURE_EVIDENCE])

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        value, slopes = loss.compute_with_gradient(scores + X @ weights)
        return value, slopes @ X

    zeros = np.zeros(len(MIXTURE_EVIDENCE))
    weights = minimize(compute_loss, zeros, jac=True, method="L-BFGS-B").x
    return replace(
        network,
        names=[*network.names, *MIXTURE_EVIDENCE],
        means=np.append(network.means, zeros),
        sds=np.append(network.sds, zeros + 1),
        linear_weights=np.append(network.linear_weights, weights),
        hidden_weights=np.pad(network.hidden_weights, [(0, len(zeros)), (0, 0)]),
    )


def fit_network(examples: list[Example]) -> Ranker:
    """Fit a ranker of every feature but MIXTURE_EVIDENCE."""
    features, loss = concatenate_features(examples), RankingLoss(examples)
    names = [name for name in features if name not in MIXTURE_EVIDENCE]
    means, sds = np.array([(features[name].mean(), features[name].std()) for name in names]).T
    sds[sds == 0] = 1
    f, h = len(names), HIDDEN_UNIT_COUNT
    ranker = Ranker(names, means, sds, np.zeros(f), np.zeros((f, h)), np.zeros(h), np.zeros(h))
    X = ranker.standardise_features(features).astype(np.float32)

    def unpack_parameters(parameters: Floats) -> list[Floats]:
        weights, biases, output_weights = np.split(parameters, [f * (h + 1), f * (h + 1) + h])
        return [weights.reshape(f, h + 1), biases, output_weights]

    def compute_loss(parameters: Floats) -> tuple[float, Floats]:
        weights, biases, output_weights = unpack_parameters(parameters.astype(np.float32))
        projections = X @ weights
        hidden = np.tanh(projections[:, 1:] + biases)
        value, slopes = loss.compute_with_gradient(projections[:, 0] + hidden @ output_weights)
        slopes = slopes.astype(np.float32)
        slopes[np.abs(slopes) < 1e-12] = 0  # Subnormal numbers are slow.
        projections[:, 0] = slopes
        projections[:, 1:] = slopes[:, None] * output_weights * (1 - hidden**2)
        gradients = [(X.T @ projections).ravel(), projections[:, 1:].sum(axis=0), slopes @ hidden]
        value += penalties @ parameters**2
        return value, np.concatenate(gradients) + 2 * penalties * parameters

    penalties = np.repeat([RANKER_PENALTY, RANKER_PENALTY / 10], [f * (h + 1), 2 * h])
    start = np.random.default_rng(0).normal(size=len(penalties)) * 0.1
    options = {"maxiter": 150}
    result = minimize(compute_loss, start, jac=True, method="L-BFGS-B", options=options)
    weights, biases, output_weights = unpack_parameters(result.x)
    return replace(
        ranker,
        linear_weights=weights[:, 0],
        hidden_weights=weights[:, 1:],
        biases=biases,
        output_weights=output_weights,
    )


def fit_structure_test(evidence: list[Evidence], has_classes: Mask) -> dict[str, Any]:
    """Fit a logistic model whose odds are the sum of the odds for each kind of evidence.

    The threshold is then set for FALSE_POSITIVE_RATE, by cross-validation.
    """
    matrices = [np.array([[*each[kind].values()] for each in evidence]) for kind in evidence[0]]
    designs = [np.column_stack([zscore(X), np.ones(len(X))]) for X in matrices]
    splits = np.cumsum([design.shape[1] for design in designs])
    signs = np.where(has_classes, 1, -1)
    row_weights = np.where(has_classes, 1 / has_classes.sum(), 2 / (~has_classes).sum())

    def compute_log_odds(parameters: Floats) -> Floats:
        parts = zip(designs, np.split(parameters, splits[:-1]), strict=True)
        return logsumexp([design @ weights for design, weights in parts], axis=0)

    def fit_parameters(is_training: Mask) -> Floats:
        def compute_loss(parameters: Floats) -> float:
            slopes = np.delete(parameters, splits - 1)
            losses = np.logaddexp(0, -signs * compute_log_odds(parameters))
            return float((row_weights * is_training) @ losses + TEST_PENALTY * slopes @ slopes)

        return minimize(compute_loss, np.zeros(splits[-1])).x

    folds, log_odds = np.arange(len(evidence)) % FOLD_COUNT, np.empty(len(evidence))
    for fold in range(FOLD_COUNT):
        log_odds[folds == fold] = compute_log_odds(fit_parameters(folds != fold))[folds == fold]
    threshold = np.quantile(log_odds[~has_classes], 1 - FALSE_POSITIVE_RATE)
    parameters = fit_parameters(np.ones(len(evidence), bool))
    test = {}
    for kind, X, weights in zip(
        evidence[0], matrices, np.split(parameters, splits[:-1]), strict=True
    ):
        slopes = weights[:-1] / X.std(axis=0)
        intercept = weights[-1] - slopes @ X.mean(axis=0) - threshold
        values = np.append(slopes, intercept).round(3).tolist()
        test[kind] = dict(zip([*evidence[0][kind], "intercept"], values, strict=True))
    return test
