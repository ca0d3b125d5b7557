"""The pipeline that every method shares: prepare, search, select, describe."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.analysis import baseline
from partita.analysis.bootstrap_test import add_bootstrap_p_values
from partita.analysis.choice import CRITERIA, get_selection_warnings
from partita.analysis.clusters import (
    ClusterOrder,
    compute_centres,
    compute_scaled_centres,
    count_clusters,
    renumber_labels,
)
from partita.analysis.compare import Labelling, compute_agreement
from partita.analysis.inference import compute_inference
from partita.analysis.measures import PartitionScorer
from partita.analysis.outcome import Outcome
from partita.analysis.outlying_clusters import select_on_inliers
from partita.analysis.predict import make_predictor
from partita.analysis.refit import pin_spec
from partita.analysis.stability import (
    add_mixture_stability,
    compute_stability,
    compute_stability_scores,
)
from partita.arrays import NOISE, UNCLUSTERED, Floats, Ints, Labels
from partita.errors import UnsuitableData
from partita.methods import Fit, Search, get_method
from partita.methods._metric import cache_distances
from partita.schemas.base import Notice
from partita.schemas.cost import MAX_PAIRWISE_ROWS, count_criterion_draws
from partita.schemas.method import MethodSpec
from partita.schemas.mixture import MixtureSpec
from partita.schemas.queries import Selection
from partita.schemas.results import Agreement, Path, PathCandidate, Result, Unclustered
from partita.schemas.spec import Analysis
from partita.tables.convert import convert_to_category
from partita.tables.plan import Plan
from partita.tables.prepare import Prepared, fit_preparation, prepare_distance_matrix
from partita.tables.table import Table
from partita.tables.transpose import transpose_table
from partita.tables.values import format_row_indices


def fit_plan(
    plan: Plan[Analysis], frame: pl.DataFrame, run: RunContext, distances: Floats | None = None
) -> Outcome:
    """Fit every candidate and return the best.

    `frame` must have the columns in `plan.needed`, unless those are given as `distances` (n, n).
    """
    return Pipeline(plan, frame, run, distances).fit()


def select_candidate(
    plan: Plan[Analysis], frame: pl.DataFrame, search: Search, selection: Selection, run: RunContext
) -> Outcome:
    """Return another candidate of a finished job's search, or another cut of its tree."""
    return Pipeline(plan, frame, run).select(search, selection)


def get_prepared_table(plan: Plan[Analysis], frame: pl.DataFrame) -> Table:
    """Return the table given to the method: one row for each label that is not null."""
    return Pipeline(plan, frame, RunContext()).table


class PreparedJob:
    """A job's prepared rows and their scorer, whether a fit or a published model labels them."""

    def __init__(
        self,
        spec: MethodSpec,
        prepared: Prepared,
        run: RunContext,
        sample_size: int = MAX_PAIRWISE_ROWS,
    ) -> None:
        """`sample_size` is the number of rows for the measures over pairs."""
        self.spec, self.prepared, self.run = spec, prepared, run
        self._sample_size = sample_size
        self.table = transpose_table(prepared.table) if spec.clusters_columns() else prepared.table

    @cached_property
    def scorer(self) -> PartitionScorer:
        return PartitionScorer(self.spec, self.table, self.run, self._sample_size)


class Pipeline(PreparedJob):
    def __init__(
        self,
        plan: Plan[Analysis],
        frame: pl.DataFrame,
        run: RunContext,
        distances: Floats | None = None,
    ) -> None:
        run.report_progress("preparing", 0, 1)
        self.plan, self.frame = plan, frame
        if distances is None:
            prepared = fit_preparation(plan, frame, run.map)
        else:
            prepared = prepare_distance_matrix(plan, distances)
        if reduction := plan.spec.prepare.reduction:
            prepared = prepared.reduce(reduction, run)
        super().__init__(plan.spec.method, prepared, run)
        self.criterion_name = getattr(self.spec, "criterion", None) or "silhouette"
        self.criterion = CRITERIA[self.criterion_name]
        self._last_fit: tuple[Candidate, Fit] | None = None

    def fit(self, search: Search | None = None) -> Outcome:
        """`search` is the method's search on this table, if the caller has run it already."""
        self.run.report_progress("fitting", 0, 1)
        self.table = cache_distances(self.spec, self.table, self.run)
        search = search or get_method(self.spec).search(self.spec, self.table, self.run)
        if search.resolved:
            self.spec = self.spec.model_copy(update=search.resolved)
        winner_index, rule, notices = 0, self.criterion.rule, list[Notice]()
        if len(search.candidates) > 1:
            search = replace(search, candidates=self.score_candidates(search))
            _require_one_fitted(search.candidates)
            winner_index, rule, notices = self._select_winner(search)
        if (inference := self.plan.spec.inference) and inference.blrt_draws:
            winner = search.candidates[winner_index]
            search = add_bootstrap_p_values(
                self.spec, self.table, search, winner, inference.blrt_draws, self.run
            )
        return self._build_outcome(search, winner_index, rule, notices)

    def select(self, search: Search, selection: Selection) -> Outcome:
        if self.table.n <= MAX_PAIRWISE_ROWS or self.plan.spec.stability:  # All pairs are read.
            self.table = cache_distances(self.spec, self.table, self.run)
        matches = [
            candidate
            for candidate in search.candidates
            if candidate.k == selection.k and selection.model in (None, candidate.model)
        ]
        if search.linkage is None:
            _require_one_fitted(matches)
            winner = self.criterion.select_best(matches)
        else:
            cut = {} if selection.height is None else {"height": selection.height}
            winner = Candidate(selection.k or 0, params=cut)
            search = replace(search, candidates=[*search.candidates, winner])
        self.spec = pin_spec(self.spec, winner)
        return self._build_outcome(
            search, _find_index(search, winner), "Selected by the caller.", []
        )

    def _finish_candidate(self, search: Search, candidate: Candidate) -> Fit:
        if self._last_fit is None or self._last_fit[0] is not candidate:
            self._last_fit = None  # Frees the previous labels before the next are computed.
            fit = get_method(self.spec).finish(self.spec, self.table, search, candidate, self.run)
            self._last_fit = (candidate, fit)
        return self._last_fit[1]

    def score_candidates(self, search: Search) -> list[Candidate]:
        """Add any stability scores, and validity indices where there is no likelihood."""
        draw_count, partitions = count_criterion_draws(self.plan.spec), {}
        if draw_count and isinstance(self.spec, MixtureSpec):
            return add_mixture_stability(self.spec, self.table, search, draw_count, self.run)
        has_unscored = any(_requires_scoring(candidate) for candidate in search.candidates)
        if not has_unscored:
            return search.candidates
        scorer = self.scorer

        def score_candidate(candidate: Candidate) -> Candidate:
            if candidate.reason:
                return candidate
            try:
                fit = self._finish_candidate(search, candidate)
            except DegenerateFit as error:
                return replace(candidate, reason=str(error))
            scores = scorer.compute_scores(fit.labels, count_clusters(fit))
            if draw_count or self.table.n <= MAX_PAIRWISE_ROWS:
                partitions[candidate.k] = fit.labels
            return replace(candidate, scores=scores | candidate.scores)

        self.run.report_progress("measuring", 0, 1)
        candidates = [score_candidate(candidate) for candidate in search.candidates]
        if self.criterion_name == "gap":
            by_k = baseline.compute_gap_scores(self.spec, self.table, partitions, self.run)
        elif draw_count:
            specs = [self.spec]
            by_k = compute_stability_scores(specs, self.table, partitions, draw_count, self.run)
        else:
            return candidates
        return [
            each if each.reason else replace(each, scores=by_k.get(each.k, {}) | each.scores)
            for each in candidates
        ]

    def _select_winner(self, search: Search) -> tuple[int, str, list[Notice]]:
        """Return the best candidate's index, the rule that selected it, and any warnings."""
        criterion, candidates = self.criterion, search.candidates
        winner = criterion.select_best(candidates)
        if len(self.spec.get_cluster_counts()) < 2:
            notices = get_selection_warnings(criterion, candidates, winner)
            return _find_index(search, winner), criterion.rule, notices
        inliers = None
        if _requires_scoring(winner) and self.criterion_name not in ("gap", "stability"):
            inliers = select_on_inliers(
                criterion,
                candidates,
                winner,
                self.scorer,
                lambda candidate: self._finish_candidate(search, candidate).labels,
            )
        if inliers and candidates[inliers.winner_index] is not winner:
            best = inliers.candidates[inliers.winner_index]
            notices = self._test_for_structure(
                replace(best, k=inliers.inlier_cluster_count),
                self.table.take(np.flatnonzero(~inliers.is_outlier)),
            )
            # A small group beside one population is the table's only structure, so it stands.
            if not (notices and inliers.has_outlying_group):
                notices += get_selection_warnings(criterion, inliers.candidates, best)
                notices.append(_describe_outliers(self.table.rows[inliers.is_outlier]))
                rule = f"{criterion.rule} Outlying clusters were excluded from the comparison."
                return inliers.winner_index, rule, notices
        notices = get_selection_warnings(criterion, candidates, winner)
        tested = winner
        if self.criterion_name == "stability" and isinstance(self.spec, MixtureSpec):
            tested = CRITERIA["bic"].select_best(candidates)  # Stability cannot select k = 1.
        notices += self._test_for_structure(tested, self.table)
        return _find_index(search, winner), criterion.rule, notices

    def _test_for_structure(self, winner: Candidate, table: Table) -> list[Notice]:
        if winner.k == 1:
            cause = "One cluster describes the data best"
        elif "silhouette" in winner.scores and baseline.is_consistent_with_null(
            pin_spec(self.spec, winner), table, winner.scores["silhouette"], self.run
        ):
            cause = "Data with no clusters is divided about as well as this"
        else:
            return []
        message = f"{cause}: there is no more structure here than noise would show."
        return [Notice(code="no_structure", message=message)]

    def _build_outcome(
        self, search: Search, winner_index: int, rule: str, notices: list[Notice]
    ) -> Outcome:
        spec, table, run, preparation = self.spec, self.table, self.run, self.prepared.preparation
        winner = search.candidates[winner_index]
        _require_one_fitted([winner])
        try:
            fit = self._finish_candidate(search, winner)
        except DegenerateFit as error:
            raise UnsuitableData(_format_sentence(str(error)), code="no_candidate") from None
        run.report_progress("describing", 0, 1)
        cluster_order = ClusterOrder.from_fit(fit, table)
        order, k = cluster_order.order, len(cluster_order.order)
        by_columns = spec.clusters_columns()
        centre_length = len(table.columns) * (2 if preparation.row_scale else 1)
        run.check_result_size(table.n, 0 if by_columns else centre_length, k)
        table_labels = renumber_labels(fit.labels, order)
        scores = self.scorer.compute_scores(table_labels, k)
        if _requires_scoring(winner):
            winner = replace(winner, k=winner.k or k, scores=scores | winner.scores)
            search = _replace_winner(search, winner_index, winner)

        labels = table_labels
        if self.prepared.dropped and not by_columns:
            labels = np.full(len(self.frame), UNCLUSTERED, np.int32)
            labels[table.rows] = table_labels
        stability = None
        if options := self.plan.spec.stability:
            stability, search = compute_stability(
                options, pin_spec(spec, winner), table, search, table_labels, k, run
            )
        weighted_sizes = cluster_order.weights * self.prepared.weight_unit
        model = fit.describe(order)
        inference, inference_warnings = compute_inference(
            self.plan.spec, self.frame, table, winner, fit, order, model, run
        )
        notices = [*notices, *inference_warnings]
        result = Result(
            k=k,
            n=table.n,
            sizes=cluster_order.sizes.tolist(),
            weighted_sizes=weighted_sizes.tolist() if self.plan.shape.weighted else None,
            noise=int(np.count_nonzero(table_labels == NOISE)),
            centres=[] if by_columns else compute_centres(fit, order, model, self.prepared, run),
            scaled_centres=None
            if by_columns
            else compute_scaled_centres(fit, order, self.prepared, run),
            model=model,
            metrics=self.scorer.build_metrics(scores),
            path=self._build_path(search, winner, rule),
            truth=None if by_columns else self._compare_with_truth(labels, k),
            stability=stability,
            inference=inference,
            columns=preparation.describe(),
            left_out=self.plan.left_out,
            unclustered=describe_unclustered(self.prepared.dropped),
            warnings=[*self.plan.warnings, *self.prepared.warnings, *fit.warnings, *notices],
        )
        can_predict = spec.assignment_rule is not None and not by_columns
        return Outcome(
            spec=self.plan.spec.model_copy(update={"method": spec}),
            result=result,
            labels=labels,
            dropped={} if by_columns else self.prepared.dropped,
            probabilities=None if fit.probabilities is None else fit.probabilities[:, order],
            linkage=search.linkage,
            component_linkage=fit.component_linkage(order) if fit.component_linkage else None,
            search=search,
            predictor=make_predictor(spec, fit, order, table, preparation, run)
            if can_predict
            else None,
        )

    def _build_path(self, search: Search, winner: Candidate, rule: str) -> Path | None:
        if "k" not in type(self.spec).model_fields and search.linkage is None:
            return None
        candidates = [
            PathCandidate.model_validate(
                candidate.scores
                | {
                    "k": candidate.k,
                    "model": candidate.model,
                    "status": "failed" if candidate.reason else "ok",
                    "reason": candidate.reason,
                    "selected": candidate is winner,
                }
            )
            for candidate in search.candidates
        ]
        return Path(
            criterion=self.criterion_name,
            better=self.criterion.better,
            rule=rule if len(candidates) > 1 else "There was one candidate.",
            candidates=candidates,
        )

    def _compare_with_truth(self, labels: Labels, k: int) -> Agreement | None:
        if (name := self.plan.spec.columns.truth) is None:
            return None
        classes = Labelling(*convert_to_category(self.frame, name, self.plan.spec))
        return compute_agreement(classes, Labelling.from_job(labels, k))


def describe_unclustered(dropped: dict[str, Ints]) -> list[Unclustered]:
    return [
        Unclustered(reason=reason, count=len(rows), rows=rows[:100].tolist())
        for reason, rows in dropped.items()
    ]


def _describe_outliers(rows: Ints) -> Notice:
    examples = format_row_indices(rows)
    message = (
        f"k was selected without {len(rows):,} outlying row(s) that form very small clusters "
        f"(index {examples}). They still have labels. Check them for errors."
    )
    return Notice(code="outlying_rows", message=message)


def _requires_scoring(candidate: Candidate) -> bool:
    return candidate.reason is None and "log_likelihood" not in candidate.scores


def _find_index(search: Search, target: Candidate) -> int:
    return next(index for index, candidate in enumerate(search.candidates) if candidate is target)


def _replace_winner(search: Search, winner_index: int, winner: Candidate) -> Search:
    """Insert the scored winner, replacing any other cut with the same number of clusters."""
    others = [
        candidate
        for index, candidate in enumerate(search.candidates)
        if index != winner_index and (candidate.k, candidate.model) != (winner.k, winner.model)
    ]
    return replace(search, candidates=sorted([*others, winner], key=lambda candidate: candidate.k))


def _require_one_fitted(candidates: list[Candidate]) -> None:
    if all(candidate.reason for candidate in candidates):
        reason = candidates[0].reason if candidates else "it is not in the path"
        raise UnsuitableData(
            f"No candidate could be fitted. {_format_sentence(str(reason))}", code="no_candidate"
        )


def _format_sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].rstrip(".") + "."
