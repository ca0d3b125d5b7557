"""Split and merge proposals for Gaussian components, computed from their moments alone.

EM cannot move a component from a region that has too many to one that has too few. A proposal
merges two close components and splits a third, as in Ueda, Nakano, Ghahramani and Hinton (2000),
"SMEM algorithm for mixture models". It visits no row, so it costs less than an EM step.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from partita.algorithms.mixture.features import unpack_matrices
from partita.arrays import Floats, Ints, Mask

HALF_NORMAL_MEAN = (2 / np.pi) ** 0.5  # The mean of half of a Gaussian, in standard deviations.
POWER_ITERATION_COUNT = 6


class Moves(NamedTuple):
    """For each of m mixtures, `count` moves. Each field is (m, count)."""

    kept: Ints  # Receives the rows of `removed`.
    removed: Ints  # Then receives half of the rows of `split`.
    split: Ints  # May be `kept`, which moves the boundary between the pair.
    is_repeated: Mask  # Whether a move with a lower index has the same three components.


@dataclass(frozen=True)
class ComponentGeometry:
    """Operations on the feature sums (m, ..., f) of the components of m mixtures."""

    pairs: Ints  # (p, 2), from `build_column_pairs`.
    pooled_covariances: Floats  # (m, p): each mixture's mean fitted covariance, which is a metric.
    d: int

    def choose_moves(self, sums: Floats, indices: Ints) -> Moves:
        """Return the moves with these indices (m, count), for sums (m, k, f).

        Moves are enumerated by pair, closest first, and then by the component to split, most
        dispersed first. The enumeration repeats after the last pair.
        """
        m, k, _ = sums.shape
        mixtures, sizes = np.arange(m)[:, None], sums[..., 0]
        means, covariances = self._compute_moments(sums)
        products = means @ self._apply_precision(means).mT
        norms = np.einsum("mkk->mk", products)
        a, b = np.triu_indices(k, 1)
        distances = norms[:, a] + norms[:, b] - 2 * products[:, a, b]
        spreads = self._compute_spreads(covariances)
        # The loss in log L of a merge is about half of this: the growth in generalised variance.
        pair_sizes = sizes[:, a] + sizes[:, b]
        pair_spreads = (sizes * spreads)[:, a] + (sizes * spreads)[:, b]
        growths = sizes[:, a] * sizes[:, b] * distances / (pair_sizes * pair_spreads)
        pair_order = np.argsort(pair_sizes * np.log1p(growths), axis=1, kind="stable")
        pair_ranks, split_ranks = np.divmod(indices, k - 1)
        pair = pair_order[mixtures, pair_ranks % len(a)]
        split_order = np.argsort(-sizes * spreads, axis=1, kind="stable")
        removed_ranks = np.argsort(split_order, axis=1)[mixtures, b[pair]]
        split = split_order[mixtures, split_ranks + (split_ranks >= removed_ranks)]
        return Moves(a[pair], b[pair], split, pair_ranks >= len(a))

    def compute_split_shifts(
        self, sums: Floats, is_random: Mask, rng: np.random.Generator
    ) -> Floats:
        """Return the change (m, count, d + p) in the sums of values and products of either half.

        A hyperplane through the mean halves each component of sums (m, count, f). It is normal to
        the component's principal axis in the pooled metric, or else has a random direction.
        """
        means, covariances = self._compute_moments(sums)
        random_normals = self._draw_normals(means.shape[1], rng)
        normals = random_normals
        for _ in range(POWER_ITERATION_COUNT):
            normals = self._apply_precision(self._multiply(covariances, normals))
            normals /= np.abs(normals).max(axis=-1, keepdims=True)
        normals = np.where(is_random[..., None], random_normals, normals)
        offsets = self._multiply(covariances, normals)
        offsets *= HALF_NORMAL_MEAN / np.sqrt(np.vecdot(offsets, normals))[..., None]
        a, b = self.pairs.T
        product_offsets = means[..., a] * offsets[..., b] + offsets[..., a] * means[..., b]
        return np.concatenate([offsets, product_offsets], axis=-1) * sums[..., :1] / 2

    def _draw_normals(self, count: int, rng: np.random.Generator) -> Floats:
        """Return vectors (m, count, d) whose directions are uniform in the pooled metric."""
        variates = rng.normal(size=(len(self.pooled_covariances), count, self.d))
        if self._is_diagonal:
            return variates * np.sqrt(self._precisions)[:, None]
        eigenvalues, axes = np.linalg.eigh(self._precisions)
        return np.asarray(variates @ (axes * np.sqrt(np.abs(eigenvalues))[:, None]) @ axes.mT)

    def _compute_moments(self, sums: Floats) -> tuple[Floats, Floats]:
        """Return the means (m, c, d) and unpacked covariances of sums (m, c, f)."""
        moments = sums[..., 1 : 1 + self.d + len(self.pairs)] / sums[..., :1]
        means, (a, b) = moments[..., : self.d], self.pairs.T
        return means, self._unpack(moments[..., self.d :] - means[..., a] * means[..., b])

    def _compute_spreads(self, covariances: Floats) -> Floats:
        """Return each component's mean variance (m, k) in the pooled metric."""
        flat = (covariances * self._precisions[:, None]).reshape(*covariances.shape[:2], -1)
        return np.asarray(flat.sum(axis=-1) / self.d)

    def _unpack(self, packed: Floats) -> Floats:
        """Convert (..., p) to matrices (..., d, d). Diagonal ones remain (..., d)."""
        return packed if self._is_diagonal else unpack_matrices(packed, self.pairs, self.d)

    def _multiply(self, matrices: Floats, vectors: Floats) -> Floats:
        return matrices * vectors if self._is_diagonal else np.matvec(matrices, vectors)

    def _apply_precision(self, vectors: Floats) -> Floats:
        return self._multiply(self._precisions[:, None], vectors)

    @cached_property
    def _precisions(self) -> Floats:
        pooled = self._unpack(self.pooled_covariances)
        return 1 / pooled if self._is_diagonal else np.linalg.inv(pooled)

    @property
    def _is_diagonal(self) -> bool:
        return len(self.pairs) == self.d
