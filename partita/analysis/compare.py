"""Compare two labellings: a job's with the truth, or any two matched by id or row index."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from partita.algorithms.agreement import (
    build_contingency_table,
    compute_adjusted_rand_index,
    compute_normalised_mutual_information,
    find_optimal_matching,
)
from partita.arrays import NOISE, UNCLUSTERED, Ints, Labels
from partita.cluster_names import ClusterNames
from partita.errors import OverLimit, UnsuitableData
from partita.schemas.queries import Comparison, LabelMatching, Move
from partita.schemas.results import Agreement

MAX_TABLE_CELLS = 4_000_000
MAX_MOVES = 100_000


@dataclass(frozen=True)
class Labelling:
    codes: Ints  # Indices into `names`; -1 for no label.
    names: list[str]
    ids: pl.Series | None = None
    has_named_levels: bool = False  # Whether `names` are a column's values, not cluster numbers.
    cluster_names: dict[str, str] = field(default_factory=dict)  # The caller's, by label.

    @classmethod
    def from_job(
        cls, labels: Labels, k: int, ids: pl.Series | None = None, names: ClusterNames | None = None
    ) -> Labelling:
        """`labels` are cluster indices, which `names` converts to the labels that are shown."""
        names = names or ClusterNames()
        is_noise = labels == NOISE
        codes = np.where(is_noise, k, np.where(labels == UNCLUSTERED, -1, labels)).astype(np.int64)
        shown = [
            str(names.get_label(index)) for index in (*range(k), *[NOISE] * bool(is_noise.any()))
        ]
        cluster_names = {str(label): name for label, name in names.names.items()}
        return cls(codes, shown, ids, cluster_names=cluster_names)


def compute_agreement(a: Labelling, b: Labelling, by_name: bool = False) -> Agreement:
    """Compare the rows, matched by index, that have both labels.

    Labels are matched `by_name`, or else so that the most rows agree.
    """
    shape = len(a.names), len(b.names)
    if shape[0] * shape[1] > MAX_TABLE_CELLS:
        raise OverLimit(
            f"A table of {shape[0]:,} classes by {shape[1]:,} clusters is over the limit of "
            f"{MAX_TABLE_CELLS:,} cells. Compare with a column of classes, "
            "not of ids or measurements."
        )
    has_both_labels = (a.codes >= 0) & (b.codes >= 0)
    if not has_both_labels.any():
        raise UnsuitableData("No row has a label on both sides, so there is nothing to compare.")
    table = build_contingency_table(a.codes[has_both_labels], b.codes[has_both_labels], shape)
    if by_name:
        classes, clusters = np.nonzero(np.equal.outer(a.names, b.names, dtype=object))
    else:
        classes, clusters = find_optimal_matching(table)
    return Agreement(
        table=table.astype(np.int64).tolist(),
        classes=a.names,
        clusters=b.names,
        matches={a.names[i]: b.names[j] for i, j in zip(classes, clusters, strict=True)},
        n=int(has_both_labels.sum()),
        ari=compute_adjusted_rand_index(table),
        nmi=compute_normalised_mutual_information(table),
        misclassification_rate=float(1 - table[classes, clusters].sum() / table.sum()),
    )


def compare_labellings(
    a: Labelling,
    b: Labelling,
    label_matching: LabelMatching,
    can_match_by_index: Callable[[], bool],
) -> Comparison:
    """Match rows by id. Without ids, match by index if `can_match_by_index()` allows it."""
    by_id = a.ids is not None and b.ids is not None
    has_equal_ids = a.ids is not None and b.ids is not None and a.ids.equals(b.ids)
    if has_equal_ids and a.ids is not None:
        by_id = a.ids.is_unique().all() and not a.ids.has_nulls()  # Otherwise match by index.
    if not by_id and len(a.codes) != len(b.codes):
        raise UnsuitableData(
            f"a has {len(a.codes):,} rows and b has {len(b.codes):,}. "
            "Give both an id column, so that rows can be matched."
        )
    if not (by_id or has_equal_ids or can_match_by_index()):
        raise UnsuitableData(
            "a and b come from different tables and have no id columns, so rows cannot be matched. "
            "Give both an id column, or set row_matching to 'position' if their rows correspond."
        )
    if label_matching == "auto":
        shares_levels = set(a.names) <= set(b.names) or set(b.names) <= set(a.names)
        by_name = a.has_named_levels and b.has_named_levels and shares_levels
    else:
        by_name = label_matching == "identity"
    left, right = _get_labelled_rows(a, "a", by_id), _get_labelled_rows(b, "b", by_id)
    pairs = left.join(right, on="id", maintain_order="left")
    agreement = compute_agreement(
        Labelling(pairs["a"].to_numpy(), a.names),
        Labelling(pairs["b"].to_numpy(), b.names),
        by_name,
    )
    named_pairs = pairs.select(
        pl.col("id").cast(pl.String),
        a=pl.Series(a.names).gather(pairs["a"]),
        b=pl.Series(b.names).gather(pairs["b"]),
    )
    expected = pl.col("a").replace_strict(agreement.matches, default=None, return_dtype=pl.String)
    moved = named_pairs.filter(expected.ne_missing(pl.col("b")))
    return Comparison(
        **dict(agreement),
        matched_by="id" if by_id else "position",
        label_matching="identity" if by_name else "optimal",
        only_in_a=len(left) - len(pairs),
        only_in_b=len(right) - len(pairs),
        moved_count=len(moved),
        moved=[Move(**row) for row in moved.head(MAX_MOVES).iter_rows(named=True)],
        cluster_names_a=a.cluster_names,
        cluster_names_b=b.cluster_names,
    )


def _get_labelled_rows(labelling: Labelling, name: str, by_id: bool) -> pl.DataFrame:
    if not by_id or labelling.ids is None:
        return pl.DataFrame({name: labelling.codes}).with_row_index("id").filter(pl.col(name) >= 0)
    ids = labelling.ids.cast(pl.String)
    if labelling.ids.dtype.is_float():  # So that 7.0 in one file is 7 in the other.
        ids = ids.str.strip_suffix(".0")
    rows = pl.DataFrame({"id": ids, name: labelling.codes}).filter(pl.col(name) >= 0)
    duplicates = rows.drop_nulls().filter(pl.col("id").is_duplicated())
    if len(duplicates):
        raise UnsuitableData(
            f"In {name}, the id {duplicates['id'][0]!r} of column {labelling.ids.name!r} "
            "occurs in more than one row, so rows cannot be matched. Use a column of unique ids."
        )
    return rows
