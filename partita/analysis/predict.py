"""Label new rows with the preparation and the model of a job, or of a published model."""

from dataclasses import replace
from typing import NotRequired, TypedDict

import numpy as np

from partita.algorithms.ranks import compute_fractions_below
from partita.algorithms.run import RunContext
from partita.analysis.drift.summaries import Baseline
from partita.analysis.measures import sample_rows
from partita.arrays import NOISE, UNCLUSTERED, Floats, Ints, Labels, SerializableDict
from partita.cluster_names import ClusterNames
from partita.methods import Fit, FittedState, get_method
from partita.methods._derived import CachingState
from partita.schemas.method import MethodSpec, get_reference_sample_size
from partita.tables.dataset import Dataset
from partita.tables.new_rows import get_file_warnings
from partita.tables.prepare import Preparation, Prepared
from partita.tables.table import Column, Table

MAX_DISTANCE_COUNT = 2**25  # Rows × clusters, above which a prediction omits the distances.
BLOCK_VALUES = 2**20
MIN_BLOCK_ROWS, MAX_BLOCK_ROWS = 2**10, 2**16


class Predictor(TypedDict):
    """The fitted state that labels new rows. Its keys are part of the stored formats."""

    preparation: SerializableDict  # From `Preparation.to_dict`.
    state: FittedState
    order: Ints  # (k,): order[cluster index] is the method's own label.
    # (m, d): the reference sample of prepared rows for outlier scores. None after `strip_rows`.
    yardstick: Floats | None
    yardstick_others: Floats | None  # The auxiliary columns of the same rows.
    # Their sorted raw outlier scores, without auxiliary columns and with, if already computed.
    reference_scores: NotRequired[list[Floats | None]]
    baseline: NotRequired[Baseline]  # Summaries of the fitted rows, to measure drift.
    # The rest belong to a published model. Each has one entry for each cluster index.
    cluster_labels: NotRequired[list[int]]  # Increasing.
    job_labels: NotRequired[list[int]]
    cluster_names: NotRequired[dict[str, str]]  # By label, where there is a name.
    cluster_means: NotRequired[Floats]  # (k, d), prepared: to match a later version's clusters.


def make_predictor(
    spec: MethodSpec, fit: Fit, order: Ints, table: Table, preparation: Preparation, run: RunContext
) -> Predictor:
    reference = table.take(sample_rows(table.n, get_reference_sample_size(len(table.columns)), run))
    predictor: Predictor = {
        "preparation": preparation.to_dict(),
        "state": fit.state,
        "order": order,
        "yardstick": reference.X,
        "yardstick_others": reference.others.X if reference.others else None,
    }
    if table.distance_cache:  # Without it, each predict would compute these distances again.
        scores = get_method(spec).predict(spec, fit.state, reference, run).raw_outlier_scores
        predictor["reference_scores"] = [np.sort(scores), None]
    return predictor


def predict_rows(
    spec: MethodSpec, predictor: Predictor, dataset: Dataset, run: RunContext
) -> SerializableDict:
    """Return the fields of `Predictions`, as arrays with one entry for each row of `dataset`."""
    return LoadedPredictor(spec, predictor).predict(dataset, run)


class LoadedPredictor:
    """A predictor that keeps whatever does not depend on the new rows. Threads may share it."""

    def __init__(self, spec: MethodSpec, predictor: Predictor) -> None:
        self.spec, self.predictor = spec, predictor
        preparation = Preparation.from_dict(predictor["preparation"])
        self.preparation = replace(preparation, reference_rows=predictor["yardstick"])
        names = {int(label): name for label, name in predictor.get("cluster_names", {}).items()}
        self.names = ClusterNames(names, predictor.get("cluster_labels"))
        self._method, self._state = get_method(spec), CachingState(predictor["state"])
        self._order = predictor["order"]
        self._indices = _build_lookup_table(np.argsort(self._order))
        self._labels = _build_lookup_table(np.array(self.names.labels or range(len(self._order))))
        self._reference_scores = list(predictor.get("reference_scores", [None, None]))

    def predict(self, dataset: Dataset, run: RunContext) -> SerializableDict:
        """Return the fields of `Predictions`, with the clusters' labels."""
        fields = self.assign(self.prepare(dataset, run), run)
        fields["labels"] = self.get_labels(fields["labels"])
        fields["warnings"][:0] = [
            {"row": None, "column": None, **notice.model_dump()}
            for notice in get_file_warnings(dataset.info)
        ]
        return fields

    def prepare(self, dataset: Dataset, run: RunContext) -> Prepared:
        frame = self.preparation.convert(dataset)
        return self.preparation.apply(frame, run.map)

    def get_labels(self, indices: Labels) -> Labels:
        """Convert cluster indices to labels, which differ from them only in a published model."""
        return indices if self.names.labels is None else self._labels[indices]

    def assign(
        self, prepared: Prepared, run: RunContext, with_distances: bool = True
    ) -> SerializableDict:
        """Return the fields of `Predictions`, with cluster indices in `labels`."""
        row_count = prepared.table.n + sum(map(len, prepared.dropped.values()))
        arrays: dict[str, np.ndarray] = {}
        for table in _split_by_auxiliary_values(prepared):
            values = self._assign_table(table, run, with_distances)
            is_assigned = values["labels"] > UNCLUSTERED
            if table.n == row_count and is_assigned.all():
                arrays = values
                continue
            for name, array in values.items():
                if name not in arrays:
                    arrays[name] = _allocate_unassigned(name, (row_count, *array.shape[1:]))
                arrays[name][table.rows[is_assigned]] = array[is_assigned]
        for name in {"labels", "outlier_scores"} - arrays.keys():
            arrays[name] = _allocate_unassigned(name, (row_count,))
        return {
            "labels": arrays["labels"],
            "probabilities": arrays.get("probabilities"),
            "distances": arrays.get("distances"),
            "outlier_scores": arrays["outlier_scores"],
            "rule": self.spec.assignment_rule,
            "warnings": [
                {"row": int(row), "column": column, "code": code}
                for row, code, column in prepared.row_warnings
            ],
        }

    def strip_rows(self, run: RunContext) -> Predictor:
        """Return a predictor with the same results, and only the fitted rows that they require."""
        predictor, preparation = self.predictor.copy(), self.preparation
        if predictor["yardstick"] is None:
            return predictor
        has_auxiliary = predictor["yardstick_others"] is not None
        predictor["reference_scores"] = [
            self._get_reference_scores(False, run),
            self._get_reference_scores(True, run) if has_auxiliary else None,
        ]
        if preparation.lacks_donors:
            predictor["preparation"] = preparation.add_donor_means(predictor["yardstick"]).to_dict()
        predictor["yardstick"] = predictor["yardstick_others"] = None
        return predictor

    def build_reference_table(self, with_auxiliary: bool) -> Table:
        """Return the reference sample, which a predictor has until `strip_rows`."""

        def build_table(columns: tuple[Column, ...], X: Floats | None) -> Table:
            assert X is not None
            return Table(columns, X, np.ones(len(X)), np.arange(len(X)))

        preparation, X, others = self.preparation, self.predictor["yardstick"], None
        if with_auxiliary:
            columns = tuple(step.column for step in preparation.other_steps)
            others = build_table(columns, self.predictor["yardstick_others"])
        if preparation.reduction and X is not None:
            return replace(build_table((Column("", "numeric"),) * X.shape[1], X), others=others)
        if vector := preparation.vector:
            return replace(build_table(vector.columns, X), vector_name=vector.name)
        return replace(build_table(preparation.columns, X), others=others)

    def _assign_table(
        self, table: Table, run: RunContext, with_distances: bool
    ) -> dict[str, np.ndarray]:
        """Assign a large table by blocks, which run in parallel and need little more memory."""
        with_distances &= table.n * len(self._order) <= MAX_DISTANCE_COUNT
        block_size = min(max(BLOCK_VALUES // table.X.shape[1], MIN_BLOCK_ROWS), MAX_BLOCK_ROWS)
        if table.n <= block_size:
            return self._assign_block(table, run, with_distances)
        # This also builds the method's derived values, which each thread would otherwise repeat.
        first = self._assign_block(table.take(slice(1)), run, with_distances)
        arrays = {
            name: np.empty((table.n, *array.shape[1:]), array.dtype)
            for name, array in first.items()
        }

        def assign_block(start: int) -> None:
            block = slice(start, start + block_size)
            for name, array in self._assign_block(table.take(block), run, with_distances).items():
                arrays[name][block] = array

        run.map_distributed("predicting", assign_block, range(0, table.n, block_size))
        return arrays

    def _assign_block(
        self, table: Table, run: RunContext, with_distances: bool
    ) -> dict[str, np.ndarray]:
        if (
            (vector := self.preparation.vector)
            and table.vector_name
            and table.X.dtype != vector.dtype
        ):
            table = replace(table, X=table.X.astype(vector.dtype))
        prediction = self._method.predict(self.spec, self._state, table, run)
        reference_scores = self._get_reference_scores(table.others is not None, run)
        arrays: dict[str, np.ndarray] = {
            "labels": self._indices[prediction.labels],
            "outlier_scores": compute_fractions_below(
                reference_scores, prediction.raw_outlier_scores
            ),
        }
        distances = prediction.distances if with_distances else None
        matrices = {
            "probabilities": prediction.probabilities,
            "distances": distances() if callable(distances) else distances,
        }
        for name, matrix in matrices.items():
            if matrix is not None:
                arrays[name] = matrix.take(self._order, axis=1).astype(float, copy=False)
        return arrays

    def _get_reference_scores(self, with_auxiliary: bool, run: RunContext) -> Floats:
        if (scores := self._reference_scores[with_auxiliary]) is None:
            table = self.build_reference_table(with_auxiliary)
            prediction = self._method.predict(self.spec, self._state, table, run)
            scores = self._reference_scores[with_auxiliary] = np.sort(prediction.raw_outlier_scores)
        return scores


def _build_lookup_table(values: Ints) -> Labels:
    """The two negative labels index the end of the table, and so keep their values."""
    return np.concatenate([values, [UNCLUSTERED, NOISE]]).astype(np.int32)


def _allocate_unassigned(name: str, shape: tuple[int, ...]) -> np.ndarray:
    return np.full(shape, UNCLUSTERED, np.int32) if name == "labels" else np.full(shape, np.nan)


def _split_by_auxiliary_values(prepared: Prepared) -> list[Table]:
    """Separate the rows with a missing response or covariate, to assign them without imputing."""
    table = prepared.table
    if table.others is None:
        return [table] if table.n else []
    others = table.others.names
    lacks_auxiliary = np.isin(
        table.rows, [row for row, _, name in prepared.row_warnings if name in others]
    )
    batches = [table]
    if lacks_auxiliary.any():
        reduced_table = replace(table.take(np.flatnonzero(lacks_auxiliary)), others=None)
        batches = [table.take(np.flatnonzero(~lacks_auxiliary)), reduced_table]
    return [batch for batch in batches if batch.n]
