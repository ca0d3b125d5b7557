"""Block clustering."""

from typing import cast

import numpy as np
from scipy.spatial.distance import cdist

from partita.algorithms.partition.block import BlockSolution, fit_blocks
from partita.algorithms.partition.kmeans import KMeansObjective
from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Ints, Labels
from partita.methods import Fit, Prediction, Search
from partita.methods._centres import (
    CentreParams,
    CentreState,
    fit_candidates,
    get_convergence_warnings,
    predict_nearest_centres,
)
from partita.schemas.methods.block import Block, BlockModel
from partita.tables.table import Table


class BlockParams(CentreParams):
    """A candidate's stored `params`: the fields of its `BlockSolution`."""

    column_labels: Labels  # (d,)


def search(spec: Block, table: Table, run: RunContext) -> Search:
    def fit(k: int, run: RunContext) -> BlockSolution:
        return fit_blocks(_build_objective(spec, table), k, spec.column_k, spec.n_starts, run)

    return Search(fit_candidates(spec, table, run, fit))


def finish(spec: Block, table: Table, search: Search, candidate: Candidate, run: RunContext) -> Fit:
    solution = BlockSolution(**cast(BlockParams, candidate.params))
    objective = _build_objective(spec, table)
    centres, assignment = objective.relocate_empty_clusters(solution.centres, run)

    def describe_model(order: Ints) -> BlockModel:
        labels = solution.column_labels
        _, first_columns, sizes = np.unique(labels, return_index=True, return_counts=True)
        column_order = np.lexsort((first_columns, -sizes))
        return BlockModel(
            name="block",
            column_labels=np.argsort(column_order)[labels].tolist(),
            block_means=solution.centres[order][:, first_columns[column_order]].tolist(),
            cost=solution.cost,
            iterations=solution.iterations,
            converged=solution.converged,
        )

    return Fit(
        assignment.labels,
        describe_model,
        state=CentreState(centres=centres),
        warnings=get_convergence_warnings(solution.converged, spec.max_iter),
    )


def predict(spec: Block, state: CentreState, table: Table, run: RunContext) -> Prediction:
    objective, centres = _build_objective(spec, table), state["centres"]
    return predict_nearest_centres(objective, centres, run, lambda: cdist(table.X, centres))


def _build_objective(spec: Block, table: Table) -> KMeansObjective:
    return KMeansObjective(table.X, table.weights, spec.max_iter)
