"""Additive clustering (ADCLUS; Shepard and Arabie, 1979), by least squares over all pairs.

The similarity of two rows is a constant plus the weights of the clusters that contain both.
Memberships and weights are optimised alternately, and the model with k clusters starts from that
with k - 1. All sums follow from the clusters' overlap counts, so no residual matrix is formed.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from partita.algorithms.distances import MetricSpace
from partita.algorithms.kernel import kernel
from partita.algorithms.multistart import optimise_starts, select_best
from partita.algorithms.run import RunContext
from partita.arrays import Floats, Mask

SEED_ATTEMPTS = 6  # Random initialisations of each new cluster.
MAX_FAILED_ATTEMPTS = 12  # Consecutive failed replacements that end the search at one k.
MAX_ITERATIONS = 100
TOLERANCE = 1e-9  # A smaller fraction of the variance is rounding error.


@dataclass(frozen=True)
class AdclusModel:
    """A fitted model, in the units of the distances."""

    members: Mask  # (k, n)
    weights: Floats  # (k,), descending; 0 for a cluster that explains nothing.
    constant: float  # Similarity is the maximum distance minus the distance.
    explained: float  # The fraction of the variance.

    @property
    def cost(self) -> float:
        """The objective that the starts are compared on."""
        return -self.explained

    @property
    def bic(self) -> float:
        """BIC with Gaussian errors on the pairs, plus a penalty for each cluster's member set."""
        k, n = self.members.shape
        sizes = self.members.sum(axis=1)
        # Each term is the log of (n + 1) C(n, size).
        log_subset_counts = -betaln(sizes + 1, n - sizes + 1).sum()
        pair_count = n * (n - 1) / 2
        log_likelihood_term = -pair_count * np.log(max(1 - self.explained, TOLERANCE))
        return float(log_likelihood_term - k * np.log(pair_count) - 2 * log_subset_counts)


class _AdclusState(NamedTuple):
    Z: Floats  # (k, n): 1 for a member.
    similarity_sums: Floats  # (k, n): the sum of each row's similarities to a cluster's members.
    weights: Floats  # (k,)

    def remove_cluster(self, cluster: int) -> _AdclusState:
        is_kept = np.arange(len(self.weights)) != cluster
        return _AdclusState(self.Z[is_kept], self.similarity_sums[is_kept], self.weights[is_kept])


def fit_additive_clusters(
    space: MetricSpace, max_k: int, n_starts: int, run: RunContext
) -> list[AdclusModel]:
    """Return the best model for each k from 1 to `max_k`, or none if all distances are equal."""
    S, n = space.compute_square_matrix(run), space.n
    max_distance, pair_count = S.max(), max(1, n * (n - 1) // 2)
    mean = S.sum() / 2 / pair_count
    np.subtract(mean, S, out=S)
    np.fill_diagonal(S, 0)
    norm = np.sqrt(np.vdot(S, S) / 2)
    if norm <= TOLERANCE * max_distance:
        return []
    S /= norm  # The similarities now have a mean of 0 and a sum of squares of 1.

    def build_model(state: _AdclusState, explained: float) -> AdclusModel:
        """Sort the clusters by weight, and undo the normalisation of S."""
        order = np.argsort(-state.weights, kind="stable")
        members, weights = state.Z[order] > 0, state.weights[order]
        covered_pairs = _count_pairs(state.Z[order].sum(axis=1))
        weights = np.where(weights**2 * covered_pairs > TOLERANCE, weights * norm, 0.0)
        constant = max_distance - mean - weights @ covered_pairs / pair_count
        return AdclusModel(members, weights, float(constant), min(1.0, explained))

    def optimise_start(start: int) -> list[AdclusModel]:
        state, models = _AdclusState(np.empty((0, n)), np.empty((0, n)), np.empty(0)), []
        for k in range(1, max_k + 1):
            explained, state = _add_cluster(S, state, run.make_rng("start", start, k), run)
            models.append(build_model(state, explained))
        return models

    def get_k(model: AdclusModel) -> int:
        return len(model.weights)

    models = optimise_starts(run, range(n_starts), optimise_start, AdclusModel)
    return sorted(select_best(models, 1, get_k), key=get_k)


def _count_pairs(counts: Floats) -> Floats:
    return counts * (counts - 1) / 2


def _add_cluster(
    S: Floats, state: _AdclusState, rng: np.random.Generator, run: RunContext
) -> tuple[float, _AdclusState]:
    """Add a cluster, then replace clusters while the fit improves.

    S (n, n) holds the normalised similarities. Returns the variance explained and the new state.
    """

    def refine_state(state: _AdclusState) -> tuple[float, _AdclusState]:
        run.raise_if_cancelled()
        return _alternate_least_squares(S, state), state

    attempts = (refine_state(_append_seed_cluster(S, state, rng)) for _ in range(SEED_ATTEMPTS))
    explained, state = max(attempts, key=lambda attempt: attempt[0])
    failure_count = 0
    while failure_count < MAX_FAILED_ATTEMPTS and explained < 1 - TOLERANCE:
        if failure_count % 2:  # Replace a random cluster.
            reduced = state.remove_cluster(int(rng.integers(len(state.Z))))
            proposal = _append_seed_cluster(S, reduced, rng)
        else:  # Add a cluster, refine all, and remove the one that explains least.
            _, proposal = refine_state(_append_seed_cluster(S, state, rng))
            contributions = proposal.weights**2 * _count_pairs(proposal.Z.sum(axis=1))
            proposal = proposal.remove_cluster(int(contributions.argmin()))
        score, proposal = refine_state(proposal)
        failure_count = 0 if score > explained + 1e-3 * (1 - explained) else failure_count + 1
        if score > explained + TOLERANCE:
            explained, state = score, proposal
    return explained, state


def _append_seed_cluster(S: Floats, state: _AdclusState, rng: np.random.Generator) -> _AdclusState:
    """Add a cluster of a random row and the rows with the largest residual similarity to it."""
    n = len(S)
    row = rng.integers(n)
    residuals = S[row] - (state.weights * state.Z[:, row]) @ state.Z
    residuals[row] = np.inf
    size = 2 + int((n - 2) * rng.random() ** 2)
    is_member = residuals >= np.partition(residuals, n - size)[n - size]  # Includes all ties.
    if is_member.all():
        is_member = residuals > residuals.min()
    members = is_member.astype(float)
    similarity_sums = np.vstack([state.similarity_sums, S @ members])
    return _AdclusState(
        np.vstack([state.Z, members]), similarity_sums, np.append(state.weights, 0.0)
    )


@kernel
def _alternate_least_squares(S: Floats, state: _AdclusState) -> float:
    """Optimise `state` in place for S (n, n) until no membership changes. Return R²."""
    Z, _, weights = state
    k, n = Z.shape
    overlaps, changes = np.empty((k, k)), np.empty(k)
    for g in range(k):
        for h in range(k):
            count = 0.0
            for i in range(n):
                count += Z[g, i] * Z[h, i]
            overlaps[g, h] = count
    for _ in range(MAX_ITERATIONS):
        explained = _fit_weights(state, overlaps)
        constant, changed = 0.0, False
        for g in range(k):
            constant -= weights[g] * overlaps[g, g] * (overlaps[g, g] - 1) / (n * (n - 1))
        for row in range(n):
            while _flip_best_memberships(S, state, overlaps, constant, row, changes):
                changed = True
        if not changed:
            return explained
    return _fit_weights(state, overlaps)


@kernel
def _fit_weights(state: _AdclusState, overlaps: Floats) -> float:
    """Fit the weights by non-negative coordinate descent, with the constant profiled out.

    `overlaps` (k, k) counts the rows in each two clusters. Returns R².
    """
    Z, similarity_sums, weights = state
    k, n = Z.shape
    gram, sums = np.empty((k, k)), np.empty(k)
    for g in range(k):
        total, pair_fraction = 0.0, overlaps[g, g] * (overlaps[g, g] - 1) / (n * (n - 1))
        for i in range(n):
            total += Z[g, i] * similarity_sums[g, i]
        sums[g] = total / 2
        for h in range(k):
            common_pairs = overlaps[g, h] * (overlaps[g, h] - 1)
            pairs_in_h = overlaps[h, h] * (overlaps[h, h] - 1)
            gram[g, h] = (common_pairs - pair_fraction * pairs_in_h) / 2
    for _ in range(1000):
        gain = 0.0
        for g in range(k):
            gradient = sums[g]
            for h in range(k):
                gradient -= gram[g, h] * weights[h]
            weight = max(0.0, weights[g] + gradient / gram[g, g]) if gram[g, g] > 0.25 else 0.0
            gain += gram[g, g] * (weight - weights[g]) ** 2
            weights[g] = weight
        if gain < 1e-22:
            break
    explained = 0.0
    for g in range(k):
        explained += 2 * weights[g] * sums[g]
        for h in range(k):
            explained -= weights[g] * gram[g, h] * weights[h]
    return explained


@kernel
def _flip_best_memberships(
    S: Floats, state: _AdclusState, overlaps: Floats, constant: float, row: int, changes: Floats
) -> bool:
    """Flip the one or two memberships of `row` that lower the loss most. Return whether any does.

    S is (n, n), `overlaps` is (k, k), and `changes` (k,) is a work buffer.
    """
    Z, similarity_sums, weights = state
    best, first, second = -1e-14, -1, -1
    for g in range(len(Z)):
        membership = Z[g, row]
        other_count, step = overlaps[g, g] - membership, (1 - 2 * membership) * weights[g]
        # The residuals summed over the pairs of `row` and a member of cluster g.
        residual = similarity_sums[g, row] - constant * other_count
        for h in range(len(Z)):
            residual -= weights[h] * Z[h, row] * (overlaps[g, h] - membership)
        changes[g] = step * (step * other_count - 2 * residual)
        if changes[g] < best:
            best, first, second = changes[g], g, -1
        for h in range(g):
            common_count = overlaps[g, h] - membership * Z[h, row]
            interaction = step * (1 - 2 * Z[h, row]) * weights[h] * common_count
            if changes[g] + changes[h] + 2 * interaction < best:
                best, first, second = changes[g] + changes[h] + 2 * interaction, g, h
    for g in (first, second):
        if g >= 0:
            _flip_membership(S, state, overlaps, row, g)
    return first >= 0


@kernel
def _flip_membership(S: Floats, state: _AdclusState, overlaps: Floats, row: int, g: int) -> None:
    """Toggle the membership of `row` in cluster g, and update the sums and `overlaps` (k, k)."""
    Z, similarity_sums, _ = state
    sign = 1 - 2 * Z[g, row]
    Z[g, row] += sign
    for h in range(len(Z)):
        overlaps[g, h] = overlaps[h, g] = overlaps[g, h] + sign * (1.0 if h == g else Z[h, row])
    for j in range(len(S)):
        similarity_sums[g, j] += sign * S[row, j]
