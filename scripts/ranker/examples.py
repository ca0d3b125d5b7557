"""Run `auto`'s search on generated tables, and record how good each proposal is."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from partita.algorithms.agreement import build_contingency_table, compute_adjusted_rand_index
from partita.algorithms.run import RunContext
from partita.analysis.auto.features import ProposalComparison
from partita.analysis.auto.null_model import compare_with_null
from partita.analysis.auto.search import search_partitions
from partita.arrays import Floats, Ints, Labels
from partita.schemas.datasets import ReadOptions
from partita.schemas.spec import Analysis
from partita.tables.dataset import Dataset
from partita.tables.plan import make_plan
from partita.tables.sources import read_table
from scripts.ranker.gaussians import draw_gaussian_table
from scripts.ranker.shapes import draw_shapes
from scripts.ranker.tables import ColumnArrays, draw_population, draw_table, name_columns

KINDS = ("shapes", "tables", "shapes", "tables", "population")
FIRST_GAUSSIAN_SEED = 2550


@dataclass(frozen=True)
class Example:
    """The p proposals for one table."""

    kind: str
    comparison: ProposalComparison
    null_scores: dict[str, float]
    methods: list[str]
    ks: Ints  # (p,)
    true_ks: Ints  # (labellings,)
    aris: Floats  # (labellings, p): the adjusted Rand index with each acceptable labelling.
    recoveries: Floats  # (labellings, p): the mean over classes of the best Jaccard index.

    @property
    def true_k(self) -> int:
        return int(self.true_ks[0])


def get_kind(seed: int) -> str:
    return "gaussians" if seed >= FIRST_GAUSSIAN_SEED else KINDS[seed % len(KINDS)]


def generate_table(seed: int) -> tuple[str, ColumnArrays, list[Ints]]:
    """Return the kind, the columns and the acceptable labellings of the table for `seed`."""
    rng, kind = np.random.default_rng(seed), get_kind(seed)
    if kind == "shapes":
        X, labellings = draw_shapes(rng)
        return kind, name_columns(X), labellings
    if kind == "gaussians":
        return kind, *draw_gaussian_table(rng)
    return (kind, *draw_table(rng)) if kind == "tables" else (kind, draw_population(rng), [])


def read_columns(columns: ColumnArrays) -> Dataset:
    frame = pl.DataFrame({name: values.tolist() for name, values in columns.items()}, strict=False)
    return read_table(frame, ReadOptions())


def build_example(kind: str, dataset: Dataset, labellings: list[Ints]) -> Example | None:
    """Return None if the table is too small for any proposal."""
    search = search_partitions(make_plan(Analysis(), dataset.info).spec, dataset, RunContext())
    if search.comparison is None:
        return None
    rows = search.sample.prepared_rows[search.sample.table.rows]
    scores = np.zeros((max(len(labellings), 1), len(search.proposals), 2))
    for index, classes in enumerate(labellings):
        scores[index] = [score_labels(each.labels, classes[rows]) for each in search.proposals]
    return Example(
        kind,
        search.comparison,
        compare_with_null(search.sample),
        [proposal.trial.method_name for proposal in search.proposals],
        np.array([proposal.k for proposal in search.proposals]),
        np.array([classes.max() + 1 for classes in labellings] or [1]),
        scores[..., 0],
        scores[..., 1],
    )


def score_labels(labels: Labels, classes: Ints) -> tuple[float, float]:
    """Return the ARI and the recovery of `classes`. Rows of class -1 are ignored."""
    labels, classes = labels[classes >= 0].astype(np.int64), classes[classes >= 0]
    counts = build_contingency_table(classes, labels, (classes.max() + 1, labels.max() + 1))
    counts = counts[counts.any(axis=1)]
    unions = counts.sum(axis=1, keepdims=True) + counts.sum(axis=0) - counts
    return compute_adjusted_rand_index(counts), float((counts / unions).max(axis=1).mean())


def load_example(seed: int, cache_directory: Path) -> Example | None:
    """Build the example for `seed`, unless it is in `cache_directory` already."""
    path = cache_directory / f"{seed}.pickle"
    if not path.exists():
        kind, columns, labellings = generate_table(seed)
        with threadpool_limits(1):  # Not in a pool's initializer, which runs before BLAS is loaded.
            built = build_example(kind, read_columns(columns), labellings)
        path.write_bytes(pickle.dumps(built))
    example: Example | None = pickle.loads(path.read_bytes())
    return example
