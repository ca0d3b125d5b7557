"""Turn the best proposals into jobs of named methods that give the same clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import DegenerateFit
from partita.analysis.auto.features import ProposalComparison
from partita.analysis.auto.mixture_evidence import NON_NORMALITY_SCALE
from partita.analysis.auto.proposals import Proposal, Trial, extrapolate_bic
from partita.analysis.auto.ranking import compute_utilities
from partita.analysis.auto.sample import Sample
from partita.arrays import Floats, Labels, Mask
from partita.errors import InvalidRequest, UnsuitableData
from partita.methods import Search, get_method
from partita.schemas.auto import Alternative
from partita.schemas.spec import Analysis
from partita.tables.plan import Plan

SAME_PARTITION_ARI = 0.98
SIMILAR_PARTITION_ARI = 0.85  # Close enough to prefer a proposal that uses more of the columns.
MIN_REFIT_ARI = 0.9  # Between a proposal and its job, for the job to be accepted at once.
MAX_REFIT_COUNT = 4
MAX_ALTERNATIVE_COUNT = 3
MAX_TREE_SECONDS = 10.0  # Estimated, for a method that is not linear in the rows.
# Options that only limit a trial's effort, and their values in the final job.
SEARCH_OPTIONS = ("n_starts", "tol", "max_iter", "algorithm")
FINAL_OPTIONS = {name: {"n_starts": 6, "tol": 1e-6} for name in ("gmm", "mixed")}
QUICK_TOLERANCE = 1e-5  # For an alternative, whose redundant components may converge slowly.


@dataclass(frozen=True)
class PlannedProposal:
    """A proposal, refitted to the prepared rows with the caller's seed."""

    index: int  # Of the proposal.
    plan: Plan[Analysis]
    search: Search
    labels: Labels  # One for each prepared row that the job keeps.
    agreement: float  # The adjusted Rand index with the proposal.


class Selector:
    def __init__(
        self,
        sample: Sample,
        proposals: list[Proposal],
        comparison: ProposalComparison,
        scores: Floats,
        run: RunContext,
    ) -> None:
        self.sample, self.proposals, self.scores, self.run = sample, proposals, scores, run
        self.agreements = comparison.agreements
        self.ks = np.array([proposal.k for proposal in proposals])
        self.column_counts = np.array([proposal.trial.plan.shape.d for proposal in proposals])
        self.is_feasible = np.array([self._is_feasible(each.trial) for each in proposals])
        self.has_singleton = comparison.features["min_size"] == 0

    def select_job(self, is_allowed: Mask, is_quick: bool = False) -> PlannedProposal | None:
        """Return the best of the allowed proposals that a job reproduces.

        With `is_quick`, only one proposal is refitted, from its centres if the method takes any.
        """
        is_allowed = is_allowed & self.is_feasible
        if (is_allowed & ~self.has_singleton).any():
            is_allowed &= ~self.has_singleton
        if not is_allowed.any():
            return None
        utilities, jobs = compute_utilities(self.scores, self.agreements, is_allowed), []
        for _ in range(min(1 if is_quick else MAX_REFIT_COUNT, is_allowed.sum())):
            best = np.where(is_allowed, utilities, -np.inf).argmax()
            uses_more_columns = self.column_counts > self.column_counts[best]
            min_agreements = np.where(uses_more_columns, SIMILAR_PARTITION_ARI, SAME_PARTITION_ARI)
            is_same = (self.agreements[best] >= min_agreements) & (self.ks == self.ks[best])
            index = int((is_same & is_allowed).argmax())  # Proposals are in order of preference.
            index = self._select_covariance_model(index, is_allowed)
            is_allowed[index] = False
            for job in self._refit_proposal(index, is_quick):
                jobs.append(job)
                if job.agreement >= MIN_REFIT_ARI:
                    return job
        return max(jobs, key=lambda job: utilities[job.index] + job.agreement / 2, default=None)

    def list_alternatives(self, winner: PlannedProposal | None) -> list[Alternative]:
        """Return the best coarser, the best finer, and the next best clustering, best first."""
        is_new, jobs = ~self.has_singleton, []
        masks = [np.ones(len(self.ks), bool)] * MAX_ALTERNATIVE_COUNT
        if winner:
            is_new &= self._differs_from(winner)
            masks[:2] = self.ks < self.ks[winner.index], self.ks > self.ks[winner.index]
        for mask in masks:
            if job := self.select_job(is_new & mask, is_quick=True):
                jobs.append(job)
                is_new &= self.ks != self.ks[job.index]
        jobs.sort(key=lambda job: -self.scores[job.index])
        return [self._describe_alternative(job) for job in jobs]

    def _select_covariance_model(self, index: int, is_allowed: Mask) -> int:
        """Return the similar mixture with the best BIC on the table, if its components are normal.

        The ranker sees only the sample, where BIC may prefer a simpler model than all rows support.
        """
        trial, k, sample = self.proposals[index].trial, self.ks[index], self.sample
        peers = {
            other: each
            for other, each in enumerate(self.proposals)
            if each.trial is trial and each.k == k
        }
        non_normality = next(iter(peers.values())).non_normality
        if non_normality is None or non_normality > NON_NORMALITY_SCALE:
            return index
        row_count = len(sample.dataset.frame) if sample.is_partial else sample.n
        is_similar = is_allowed & (self.agreements[index] >= SIMILAR_PARTITION_ARI)
        bics = {
            other: extrapolate_bic(each.candidate, sample.n, row_count).scores["bic"]
            for other, each in peers.items()
            if is_similar[other]
        }
        return max(bics, key=bics.__getitem__)

    def _differs_from(self, job: PlannedProposal) -> Mask:
        return np.asarray((self.ks != self.ks[job.index]) | (self.agreements[job.index] < 0.5))

    def _is_feasible(self, trial: Trial) -> bool:
        sample, method, shape = self.sample, trial.plan.spec.method, trial.plan.shape
        column_count = len(sample.columns.numbers) + len(sample.columns.categories)
        if not sample.may_exclude_columns and shape.d < column_count:
            return False
        if sample.is_prepared_whole or not method.stores_rows:
            return True
        return method.estimate_seconds(shape) <= MAX_TREE_SECONDS

    def _refit_proposal(self, index: int, is_quick: bool) -> Iterator[PlannedProposal]:
        proposal, sample = self.proposals[index], self.sample
        for plan in self._list_plans(proposal, is_quick):
            spec, table = plan.spec.method, sample.prepare_rows(plan).table
            method = get_method(spec)
            try:
                search = method.search(spec, table, self.run)
                if search.candidates[0].reason:
                    continue
                labels = method.finish(spec, table, search, search.candidates[0], self.run).labels
            except DegenerateFit, UnsuitableData:
                continue
            if not np.bincount(labels + 1, minlength=proposal.k + 1)[1:].all():
                continue
            indices, kept = sample.locate_rows(table)
            counts = build_contingency_table(
                labels[indices].astype(np.int64) + 1,
                proposal.labels[kept].astype(np.int64),
                (proposal.k + 1, proposal.k),
            )
            agreement = compute_adjusted_rand_index(counts[1:])
            yield PlannedProposal(index, plan, search, labels, agreement)

    def _list_plans(self, proposal: Proposal, is_quick: bool) -> Iterator[Plan[Analysis]]:
        """Yield the job with its own starts, and with the proposal's centres as its start.

        One given start is much faster than a search, but ties the spec to this table.
        """
        trial, sample = proposal.trial, self.sample
        starts = [False, True] if trial.method_name in ("kmeans", "gmm") else [False]
        for has_centres in reversed(starts) if is_quick or not sample.is_prepared_whole else starts:
            options: dict[str, Any] = {}
            if has_centres:
                options["init"] = {"centres": self._compute_centres(proposal)}
            if is_quick and trial.method_name in FINAL_OPTIONS:
                options["tol"] = QUICK_TOLERANCE
            try:
                yield plan_final_job(sample, trial, proposal.k, proposal.candidate.model, options)
            except InvalidRequest, UnsuitableData, ValueError:  # A centre is not finite.
                continue

    def _compute_centres(self, proposal: Proposal) -> list[list[float]]:
        """Return the clusters' means, in the units of the input."""
        plan, k = proposal.trial.plan, proposal.k
        table, kept = self.sample.get_table(plan)
        memberships = (proposal.labels[kept] == np.arange(k)[:, None]) * 1.0
        counts = np.maximum(memberships @ ~np.isnan(table.X), 1)
        means = memberships @ np.nan_to_num(table.X) / counts
        centres: list[list[float]] = (
            self.sample.prepare_rows(plan).preparation.restore(means).tolist()
        )
        return centres

    def _describe_alternative(self, job: PlannedProposal) -> Alternative:
        sample = self.sample
        sizes = np.sort(np.bincount(job.labels + 1)[1:])[::-1]
        return Alternative(
            method=job.plan.spec.method.name,
            k=len(sizes),
            sizes=np.rint(sizes * len(sample.dataset.frame) / len(sample.frame)).tolist(),
            sizes_are_estimates=not sample.is_prepared_whole,
            spec=job.plan.spec.model_dump(
                mode="json", include={"columns", "prepare", "method", "seed"}
            ),
        )


def plan_final_job(
    sample: Sample, trial: Trial, k: object, model: str | None, options: dict[str, Any]
) -> Plan[Analysis]:
    """Plan the method of `trial` for `k` and the covariance `model`, with a full search."""
    spec = trial.plan.spec
    method = spec.method.model_dump(exclude=set(SEARCH_OPTIONS)) | {"k": k}
    method |= FINAL_OPTIONS.get(trial.method_name, {}) | ({"models": [model]} if model else {})
    return sample.plan_job(spec.columns.use or [], trial.view.prepare, method | options)
