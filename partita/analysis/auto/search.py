"""Screen, propose and measure: everything that precedes the fitted weights."""

from dataclasses import dataclass

from partita.algorithms.run import RunContext
from partita.analysis.auto.features import ProposalComparison, compare_proposals
from partita.analysis.auto.geometry import Geometry, encode_columns, project_points
from partita.analysis.auto.proposals import Proposal, Trial, propose_partitions
from partita.analysis.auto.sample import Sample
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset


@dataclass(frozen=True)
class AutoSearch:
    sample: Sample
    trials: list[Trial]
    proposals: list[Proposal]
    comparison: ProposalComparison | None  # None if there is no proposal.


def search_partitions(spec: Analysis, dataset: Dataset, run: RunContext) -> AutoSearch:
    """`spec` is resolved. The result does not depend on its seed."""
    run.report_progress("preparing", 0, 1)
    sample = Sample(spec, dataset, run.reseed(0))
    geometries = [
        Geometry.from_points(project_points(encode_columns(sample, view)), run)
        for view in sample.views
        if view.is_measured
    ]
    trials, proposals = propose_partitions(sample, geometries[0])
    comparison = compare_proposals(sample, geometries, proposals) if proposals else None
    return AutoSearch(sample, trials, proposals, comparison)
