"""`prepare.reduction`: fitted once on a job's prepared rows, and applied to any rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from partita.algorithms.graph.umap import fit_umap, transform_umap
from partita.algorithms.pca import fit_pca, transform_pca
from partita.algorithms.run import RunContext
from partita.schemas.columns import Reduction
from partita.tables.table import Column, Table


@dataclass(frozen=True)
class FittedReduction:
    """The field names are stored keys."""

    method: str
    model: Any  # A `PcaModel` or a `UmapModel`.

    def reduce_table(self, table: Table, run: RunContext) -> Table:
        X = (transform_pca if self.method == "pca" else transform_umap)(self.model, table.X, run)
        columns = tuple(Column(f"component_{rank + 1}", "numeric") for rank in range(X.shape[1]))
        return replace(table, columns=columns, X=X, vector_name=None, prepare_points=np.asarray)


def fit_reduction(reduction: Reduction, table: Table, run: RunContext) -> FittedReduction:
    """`reduction` is resolved."""
    component_count = reduction.n_components or 1
    if reduction.method == "pca":
        return FittedReduction("pca", fit_pca(table.X, table.weights, component_count, run))
    is_vector = table.vector_name is not None
    return FittedReduction("umap", fit_umap(table.X, component_count, run, is_cosine=is_vector))
