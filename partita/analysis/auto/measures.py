"""Measures of one partition of the sample, which do not depend on the method that made it."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from partita.algorithms.kernel import compact_kernel
from partita.analysis.auto.geometry import Geometry
from partita.analysis.auto.marginals import find_valleys
from partita.arrays import Floats, Ints, Labels

type TrialMeasures = dict[str, float]

MAX_DEPTH = 3.0  # The log density ratio that counts as an empty valley.
NEAREST_CLUSTER_COUNT = 3  # Each cluster is compared with this many along a discriminant axis.


def measure_sizes(labels: Labels, k: int) -> TrialMeasures:
    fractions = np.bincount(labels, minlength=k) / len(labels)
    return {
        "log_k": np.log(k),
        "is_bisection": float(k == 2),
        "size_entropy": entr(fractions).sum() / np.log(k),
        "min_size": np.log(min(fractions.min() * len(labels), 50)),
        "min_relative_size": np.log(fractions.min() * k),
        "max_fraction": fractions.max(),
    }


def measure_columns(labels: Labels, k: int, codes: Ints) -> TrialMeasures:
    """Measure the mutual information between `labels` and each column of `codes` (d, n)."""
    n, (d, code_count) = len(labels), (len(codes), codes.max() + 2)
    cells = (np.arange(d)[:, None] * k + labels) * code_count + codes + 1
    counts = np.bincount(cells.ravel(), minlength=d * k * code_count).reshape(d, k, -1)
    counts = counts[..., 1:]  # Without the missing values.
    totals = np.maximum(counts.sum(axis=(1, 2)), 1)
    joint = counts / totals[:, None, None]
    by_code = joint.sum(axis=1)
    informations = entr(by_code).sum(1) + entr(joint.sum(axis=2)).sum(1) - entr(joint).sum((1, 2))
    informations -= (k - 1) * ((by_code > 0).sum(axis=1) - 1) / (2 * totals)  # The bias.
    entropy = entr(np.bincount(labels) / n).sum()
    return {
        # The total correlation that the labels explain: about 0 if they only split one column.
        "shared_information": (informations.sum() - entropy) / len(codes),
        "mean_information": informations.mean() / entropy,
        "max_information": informations.max() / entropy,
    }


def measure_geometry(labels: Labels, k: int, geometry: Geometry) -> TrialMeasures:
    sizes, d = np.bincount(labels, minlength=k).astype(float), geometry.points.shape[1]
    means, scatters = np.zeros((k, d)), np.zeros((k, d, d))
    _sum_moments(geometry.points, labels, sizes, means, scatters)
    graph_measures, graph_depths = _measure_graph(labels, sizes, geometry)
    pair_measures, axis_depths = _measure_pairs(labels, geometry.points, sizes, means, scatters)
    depths = np.maximum(graph_depths, axis_depths).min(axis=1)
    silhouettes = _compute_silhouettes(geometry.distances, labels, k)
    return {
        **graph_measures,
        **pair_measures,
        **_measure_valleys(labels, k, geometry),
        **_measure_likelihoods(sizes, means, scatters),
        "min_depth": depths.min(),
        "shallow_cluster_count": np.log1p((depths < np.log(2)).sum()),
        "mean_depth": depths.mean(),
        "silhouette": silhouettes.mean(),
        "silhouette_sd": silhouettes.std(),
    }


def _compute_silhouettes(distances: NDArray[np.float32], labels: Labels, k: int) -> Floats:
    """Return the silhouette of each of the first len(`distances`) rows, among those rows."""
    own = labels[: len(distances)], np.arange(len(distances))
    memberships = np.zeros((k, len(distances)), np.float32)
    memberships[own] = 1
    sums, sizes = memberships @ distances, memberships.sum(axis=1)
    other_counts = sizes[own[0]] - 1
    within = sums[own] / np.maximum(other_counts, 1)
    sums[own] = sums[sizes == 0] = np.inf
    between = (sums / np.maximum(sizes, 1)[:, None]).min(axis=0)
    is_defined = (other_counts > 0) & (between > 0) & (between < np.inf)
    spans, silhouettes = np.maximum(between, within), np.zeros(len(distances))
    np.divide(between - within, spans, out=silhouettes, where=is_defined)
    return silhouettes


def _measure_graph(
    labels: Labels, sizes: Floats, geometry: Geometry
) -> tuple[TrialMeasures, Floats]:
    """Measure the cut edges of the neighbour graph. Also return each boundary's depth (k, k)."""
    k, (n, degree), densities = len(sizes), geometry.neighbours.shape, geometry.log_densities
    counts, density_sums, saddles = np.zeros((k, k)), np.zeros((k, k)), np.full((k, k), -np.inf)
    outer_counts = np.zeros(k)
    _scan_edges(
        geometry.neighbours, geometry.outer_neighbours, densities, labels,
        counts, density_sums, saddles, outer_counts,
    )  # fmt: skip
    conductances = counts.sum(axis=1) / (2 * degree * np.minimum(sizes, n - sizes))
    cut_fraction = counts.sum() / (2 * degree * n)
    # A cut through a uniform region grows as the size to the power 1 - 1 / dimension.
    areas = np.minimum.outer(sizes, sizes) ** (1 - 1 / max(geometry.dimension, 1.2))
    cut_densities = np.log(counts / (degree * areas) + 0.02).max(axis=1)
    cluster_densities = np.bincount(labels, densities) / sizes
    references = np.minimum.outer(cluster_densities, cluster_densities)
    saddle_depths = np.clip(references - saddles, -MAX_DEPTH, MAX_DEPTH).min(axis=1)
    boundaries = np.where(counts > 0, density_sums / np.maximum(counts, 1), -np.inf)
    depths = np.clip(references - boundaries, -MAX_DEPTH, MAX_DEPTH)
    outer_conductances = outer_counts / (geometry.outer_neighbours.shape[1] * sizes)
    deviations = densities - cluster_densities[labels]
    measures = {
        "cut_fraction": np.log(cut_fraction + 0.002),
        "max_conductance": np.log(conductances.max() + 0.002),
        "mean_conductance": np.log(conductances.mean() + 0.002),
        "outer_cut_fraction": np.log(outer_conductances @ sizes / n + 0.002),
        "median_outer_conductance": np.log(np.sort(outer_conductances)[k // 2] + 0.002),
        "modularity": 1 - cut_fraction - (sizes @ sizes) / n**2,
        "max_cut_density": cut_densities.max(),
        "mean_cut_density": cut_densities.mean(),
        "min_saddle_depth": saddle_depths.min(),
        "mean_saddle_depth": saddle_depths.mean(),
        "min_boundary_depth": depths.min(),
        "explained_density": 1 - deviations.var() / max(densities.var(), 1e-12),
    }
    return measures, depths


def _measure_valleys(labels: Labels, k: int, geometry: Geometry) -> TrialMeasures:
    """Compare the partition with the valleys of the spanning tree: which does it follow or miss?"""
    is_missed = np.equal(*labels[geometry.valley_peaks].T)
    missed, followed = geometry.valley_scores[is_missed], geometry.valley_scores[~is_missed]
    # The narrowest gap that it needs, against the widest one inside a cluster (after Dunn).
    widths = np.sort(geometry.valley_widths[~is_missed])[::-1]
    gap_ratio = -1.0
    if len(widths) > k - 2:
        gap_ratio = widths[k - 2] - geometry.valley_widths[is_missed].max(
            initial=widths[k - 2] - 1.5
        )
    return {
        "gap_ratio": max(gap_ratio, -1.0),
        "max_missed_valley": np.log1p(missed.max(initial=0)),
        "max_missed_depth": geometry.valley_depths[is_missed].max(initial=0),
        "missed_valley_fraction": (missed @ missed + 1)
        / (missed @ missed + followed @ followed + 2),
        "min_followed_valley": np.log1p(followed[k - 2] if len(followed) > k - 2 else 0),
    }


def _measure_likelihoods(sizes: Floats, means: Floats, scatters: Floats) -> TrialMeasures:
    """Return the penalised classification likelihood per row under three normal models."""
    (k, d), n = means.shape, sizes.sum()
    pooled = scatters.sum(axis=0) / n + 1e-6 * np.eye(d)
    total = pooled + (means.T * sizes) @ means / n
    own = (scatters + (d + 1) * pooled / 2) / (sizes + (d + 1) / 2)[:, None, None]
    total_volume, entropy = np.linalg.slogdet(total)[1], entr(sizes / n).sum()
    penalty = (k - 1) * np.log(n) / (2 * n)
    log_variance_ratio = np.log(np.trace(total) / np.trace(pooled))
    tied_gain = (total_volume - np.linalg.slogdet(pooled)[1]) / 2
    full_gain = (total_volume - sizes @ np.linalg.slogdet(own)[1] / n) / 2
    return {
        "spherical_likelihood": d / 2 * log_variance_ratio - entropy - penalty * (d + 1),
        "tied_likelihood": tied_gain - entropy - penalty * (d + 1),
        "full_likelihood": full_gain - entropy - penalty * (d + 1) * (1 + d / 4),
        "calinski_harabasz": np.log(np.expm1(log_variance_ratio) / (k - 1) + 1e-4),
    }


def _measure_pairs(
    labels: Labels, points: Floats, sizes: Floats, means: Floats, scatters: Floats
) -> tuple[TrialMeasures, Floats]:
    """Measure nearby clusters along Fisher's axis. Also return the valley depths (k, k)."""
    k, d = means.shape
    nearest = np.argsort(((means[:, None] - means) ** 2).sum(axis=2), axis=1)
    is_paired = np.zeros((k, k), bool)
    np.put_along_axis(is_paired, nearest[:, : NEAREST_CLUSTER_COUNT + 1], True, axis=1)
    a, b = np.array(np.nonzero(np.triu(is_paired | is_paired.T, 1)))  # Contiguous, for the kernel.
    pooled = scatters.sum(axis=0) / sizes.sum() + 1e-6 * np.eye(d)
    covariances = (scatters[a] + scatters[b] + d * pooled) / (sizes[a] + sizes[b] + d)[
        :, None, None
    ]
    offsets = means[b] - means[a]
    axes = np.linalg.solve(covariances, offsets[..., None])[..., 0]
    squares = np.maximum((axes * offsets).sum(axis=1), 1e-12)
    starts = np.append(0, np.cumsum(sizes)).astype(np.int64)
    members = points.take(np.argsort(labels.astype(np.uint16), kind="stable"), axis=0)
    histograms = np.zeros((len(a), 16), np.int64)
    _count_projections(members, starts, a, b, axes / squares[:, None], means, histograms)
    scores, depths = find_valleys(histograms, 5, 10)
    separations = np.log(np.clip(squares - d * (1 / sizes[a] + 1 / sizes[b]), 1, 400)) / 2

    def expand_pairs(values: Floats, fill_value: float) -> Floats:
        matrix = np.full((k, k), fill_value)
        matrix[a, b] = matrix[b, a] = values
        return matrix

    depth_matrix = expand_pairs(np.minimum(depths, MAX_DEPTH), MAX_DEPTH)
    measures = {
        "min_separation": separations.min(),
        "mean_separation": expand_pairs(separations, np.inf).min(axis=1).mean(),
        "min_axis_score": np.arcsinh(scores.min()),
        "mean_axis_score": np.arcsinh(expand_pairs(scores, np.inf).min(axis=1)).mean(),
        "min_axis_depth": depth_matrix.min(),
        "mean_axis_depth": depth_matrix.min(axis=1).mean(),
    }
    return measures, depth_matrix


@compact_kernel
def _sum_moments(
    points: Floats, labels: Labels, sizes: Floats, means: Floats, scatters: Floats
) -> None:
    """Fill the zeroed `means` (k, d) and `scatters` (k, d, d) of clusters with `sizes` (k,)."""
    n, d = points.shape
    for row in range(n):
        for i in range(d):
            means[labels[row], i] += points[row, i] / sizes[labels[row]]
    for row in range(n):
        label = labels[row]
        for i in range(d):
            deviation = points[row, i] - means[label, i]
            for j in range(d):
                scatters[label, i, j] += deviation * (points[row, j] - means[label, j])


@compact_kernel
def _scan_edges(
    neighbours: Ints, outer_neighbours: Ints, log_densities: Floats, labels: Labels,
    counts: Floats, sums: Floats, maxima: Floats, outer_counts: Floats,
) -> None:  # fmt: skip
    """Accumulate the count, total density and maximum density (k, k) of edges between clusters.

    `outer_counts` (k,) accumulates the edges to `outer_neighbours` that leave each cluster.
    """
    for row in range(len(neighbours)):
        cut_count = 0
        for rank in range(outer_neighbours.shape[1]):
            cut_count += labels[outer_neighbours[row, rank]] != labels[row]
        outer_counts[labels[row]] += cut_count
        for rank in range(neighbours.shape[1]):
            other = neighbours[row, rank]
            a, b = labels[row], labels[other]
            if a != b:
                density = min(log_densities[row], log_densities[other])
                counts[a, b] = counts[b, a] = counts[a, b] + 1
                sums[a, b] = sums[b, a] = sums[a, b] + density
                maxima[a, b] = maxima[b, a] = max(maxima[a, b], density)


@compact_kernel
def _count_projections(
    members: Floats, starts: Ints, a: Ints, b: Ints, axes: Floats, means: Floats, histograms: Ints
) -> None:
    """Fill the zeroed `histograms` (pairs, 16), from -0.5 to 1.5, of each pair of clusters a, b.

    A pair's axis maps its two means to 0 and 1. Cluster c is `members[starts[c] : starts[c + 1]]`.
    """
    for pair in range(len(a)):
        for cluster in (a[pair], b[pair]):
            for row in range(starts[cluster], starts[cluster + 1]):
                position = 0.5
                for i in range(members.shape[1]):
                    position += (members[row, i] - means[a[pair], i]) * axes[pair, i]
                if 0 <= position < 2:
                    histograms[pair, int(8 * position)] += 1
