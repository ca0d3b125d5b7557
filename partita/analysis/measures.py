"""Score the partitions of one table, sharing one sample of its rows.

Every measure follows the job's metric. Sums of squares are exact where the metric is Euclidean in
some coordinates, such as the row z-scores of `correlation`. Otherwise they come from the distances.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from partita.algorithms.distances import MetricSpace
from partita.algorithms.graph.neighbours import normalise_rows
from partita.algorithms.run import RunContext
from partita.algorithms.sampling import sample_uniform_rows
from partita.algorithms.validity import (
    PairwiseMeasures,
    RowTransform,
    SumsOfSquares,
    compute_euclidean_scatter,
    compute_pairwise_measures,
)
from partita.arrays import NOISE, Floats, Ints, Labels, Mask
from partita.errors import UnsuitableData
from partita.methods._metric import build_space
from partita.schemas.cost import MAX_PAIRWISE_ROWS
from partita.schemas.method import MethodSpec
from partita.schemas.metric import ANGULAR_METRICS, CORRELATION_METRICS, MetricSpec
from partita.schemas.results import Metrics
from partita.tables.table import Table

_COORDINATE_NAMES = {
    "correlation": "z-scores within each row",
    "spearman": "z-scores of the ranks within each row",
    "mahalanobis": "whitened rows",
    "hennig_liao": "standardised columns",
}


def sample_rows(n: int, size: int, run: RunContext) -> Ints:
    """Return range(n), or a sorted, seeded sample of `size` indices from it."""
    return np.arange(n) if size >= n else sample_uniform_rows(n, size, run.make_rng("sample"))


def _has_numeric_rows(spec: MethodSpec, table: Table) -> bool:
    return not (table.categorical.any() or spec.requires_raw_columns())


def has_coordinates(spec: MethodSpec, table: Table) -> bool:
    """Return whether `compute_scatter` applies, which requires no pairwise distances."""
    if not _has_numeric_rows(spec, table):
        return False
    if not isinstance(spec, MetricSpec):
        return True
    if spec.metric in CORRELATION_METRICS:
        return not np.isnan(table.X.sum())
    return spec.is_euclidean() or spec.metric in (None, "sqeuclidean", "cosine")


def _get_square_factor(spec: MethodSpec, table: Table) -> float:
    """Return the squared distance between unit rows, or row z-scores, at a distance of 1."""
    if not isinstance(spec, MetricSpec) or spec.metric not in ANGULAR_METRICS:
        return 1.0
    return 2.0 if spec.metric == "cosine" else 2.0 * (len(table.columns) - 1)


def _has_unit_rows(spec: MethodSpec) -> bool:
    return getattr(spec, "metric", None) == "cosine" and not isinstance(spec, MetricSpec)


def compute_scatter(
    spec: MethodSpec,
    table: Table,
    labels: Labels,
    k: int,
    run: RunContext,
    points: Floats | None = None,
) -> tuple[SumsOfSquares, float]:
    """Return the sums of squares and the Davies-Bouldin index, if `has_coordinates`.

    A caller that already has the `points` of the spec's space may pass them.
    """
    if points is None:
        points = build_space(spec, table).points if isinstance(spec, MetricSpec) else table.X
    transform: RowTransform = normalise_rows if _has_unit_rows(spec) else np.asarray
    sums, index = compute_euclidean_scatter(points, table.weights, labels, k, run, transform)
    return sums.scale(_get_square_factor(spec, table)), index


class PartitionScorer:
    def __init__(
        self, spec: MethodSpec, table: Table, run: RunContext, sample_size: int = MAX_PAIRWISE_ROWS
    ) -> None:
        self.spec, self.table, self.run = spec, table, run
        self.sample = sample_rows(table.n, sample_size, run)
        self.has_coordinates = has_coordinates(spec, table)
        self._has_numeric_rows = _has_numeric_rows(spec, table)
        self._points: Floats | None = None  # Of all rows, in the space of a `MetricSpec`.
        self._notes: list[str] = []
        self._was_space_read = False
        try:
            self._space: MetricSpace | None = self._prepare_space(self._build_sample_space())
        except UnsuitableData as error:
            self._space = None
            self._notes.append(f"Measures over pairs of rows are null. {error.detail}")

    def compute_pairwise(self, labels: Labels) -> PairwiseMeasures | None:
        """Compute the indices over all pairs of rows in `sample`."""
        labels = labels[self.sample]
        if self._space is None or labels.max() < 0:
            return None
        if self._was_space_read and not self._space.is_cheap:
            self._space = self._space.precompute_distances(self.run)
        self._was_space_read = True
        weights = self.table.weights[self.sample]
        is_squared = getattr(self.spec, "metric", None) in ANGULAR_METRICS
        return compute_pairwise_measures(
            self._space, weights, labels, self.run, is_squared=is_squared
        )

    def compute_scores(self, labels: Labels, k: int) -> dict[str, float]:
        """Compute every index that is defined for these labels."""
        scores, scatter = {}, None
        if pairwise := self.compute_pairwise(labels):
            scores = {"silhouette": pairwise.silhouette, "pearson_gamma": pairwise.pearson_gamma}
        if self.has_coordinates:
            if self._is_incomplete is not None:
                labels = np.where(self._is_incomplete, np.int32(NOISE), labels)
            if labels.max() >= 0:
                scatter = compute_scatter(self.spec, self.table, labels, k, self.run, self._points)
        elif pairwise:
            sums, davies_bouldin = pairwise.compute_scatter()
            scatter = self._scale_to_all_rows(sums, labels), davies_bouldin
        if scatter:
            sums, davies_bouldin = scatter
            scores |= {"r_squared": sums.r_squared, "calinski_harabasz": sums.calinski_harabasz}
            if self._has_numeric_rows:
                scores |= {
                    "within_ss": sums.within,
                    "total_ss": sums.total,
                    "between_ss": sums.total - sums.within,
                    "davies_bouldin": davies_bouldin,
                    "bic": sums.compute_bic(self.table.X.shape[1]),
                }
            else:
                scores["dispersion"] = sums.within
        return {name: float(value) for name, value in scores.items() if np.isfinite(value)}

    def build_metrics(self, scores: dict[str, float]) -> Metrics:
        notes = list(self._notes)
        sampled = len(self.sample) < self.table.n
        if sampled:
            notes.append(
                f"Measures over pairs of rows use a seeded sample of {len(self.sample):,} rows."
            )
        metric = getattr(self.spec, "metric", None)
        if not self._has_numeric_rows:
            notes.append("Sums of squares and Davies-Bouldin require numeric coordinates.")
        elif not self.has_coordinates:
            notes.append(f"Sums of squares are computed from the {metric} distances of pairs.")
        elif metric in _COORDINATE_NAMES:
            notes.append(f"Sums of squares are of the {_COORDINATE_NAMES[metric]}.")
        elif self._is_incomplete is not None:
            notes.append("Sums of squares are over the complete rows.")
        if not {"silhouette", "pearson_gamma", "calinski_harabasz"} <= scores.keys():
            notes.append(
                "A measure that compares clusters is null with fewer than two of them, "
                "with one row in each, or with zero variance within them."
            )
        size = len(self.sample) if sampled else None
        return Metrics.model_validate(scores | {"sampled_rows": size, "notes": notes})

    def _scale_to_all_rows(self, sums: SumsOfSquares, labels: Labels) -> SumsOfSquares:
        """Scale the sample's sums of squares to the weight of all the clustered rows."""
        size_factor = 1.0
        if len(self.sample) < self.table.n:
            size_factor = float(self.table.weights.sum(where=labels >= 0) / sums.sizes.sum())
        return sums.scale(_get_square_factor(self.spec, self.table), size_factor)

    def _prepare_space(self, space: MetricSpace) -> MetricSpace:
        """Store the distances now if they are slow, may be undefined, or can be estimated."""
        if len(self.sample) < self.table.n and space.can_estimate_distances:
            return MetricSpace.from_matrix(space.estimate_square_matrix(self.run))
        if space.is_slow or space.source_rows is not None:
            return space.precompute_distances(self.run)
        return space

    def _build_sample_space(self) -> MetricSpace:
        """Use the method's metric. Without one, use Gower's for categories or missing values."""
        spec = self.spec
        if self.table.X.dtype == np.float32 or _has_unit_rows(spec):
            sample = self.table.take(self.sample)  # Only the sample is converted.
            return build_space(spec, replace(sample, X=np.asarray(sample.X, float)))
        if isinstance(spec, MetricSpec):
            space = build_space(spec, self.table)
            self._points = space.points if self.has_coordinates else None
            return space.take(self.sample)
        if self.table.categorical.any() or self._is_incomplete is not None:
            self._notes.append("Measures over pairs of rows use Gower's distance.")
            spec = MetricSpec(name=spec.name, metric="gower")
        return build_space(spec, self.table).take(self.sample)

    @cached_property
    def _is_incomplete(self) -> Mask | None:
        if not self.spec.supports_missing_values() or not np.isnan(self.table.X.sum()):
            return None
        return np.asarray(np.isnan(self.table.X).any(axis=1))
