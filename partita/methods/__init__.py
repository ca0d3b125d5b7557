"""One thin module per method, named as the method. Each has the functions of `Method`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol, cast

from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate
from partita.arrays import Floats, Ints, Labels, SerializableDict
from partita.schemas.base import Notice
from partita.schemas.method import MethodSpec, Model
from partita.tables.table import Table

# Each method declares its own state as a TypedDict of JSON values and arrays. It is stored.
type FittedState = Mapping[str, object]


@dataclass(frozen=True)
class Search:
    """All that was fitted. It is stored, so that another candidate can be selected later.

    Candidates with a `log_likelihood` among their scores (and `df`, `bic`, `aic`, `icl`) are
    compared on those. The rest are finished one by one and measured by their labels.
    """

    candidates: list[Candidate]
    shared: SerializableDict = field(
        default_factory=dict
    )  # `branch_lengths` here go into the Newick tree.
    # (n - 1, 4) as SciPy's. Given this, select makes any cut: Candidate(k) for a number of
    # clusters, or Candidate(0, params={"height": h}).
    linkage: Floats | None = None
    resolved: dict[str, Any] = field(default_factory=dict)  # Options resolved from the rows.


@dataclass(frozen=True)
class Fit:
    """One candidate as a clustering, in the method's own numbering from 0."""

    labels: Labels  # (n,); NOISE for noise.
    # Given `order`, where order[final label] is the method's label. It is called for the winner
    # alone, so slow descriptive work belongs in it.
    describe: Callable[[Ints], Model]
    state: FittedState = field(
        default_factory=dict
    )  # What predict requires. It outlives the dataset.
    probabilities: Floats | None = None  # (n, k); the remainder up to 1 belongs to noise.
    centres: Floats | None = None  # (k, d) prepared; by default each cluster's means and modes.
    # Given `order`: a tree whose leaves are the model's components or modes, in its order.
    component_linkage: Callable[[Ints], Floats] | None = None
    warnings: Sequence[Notice] = ()


@dataclass(frozen=True)
class Prediction:
    """New rows, in the method's own numbering."""

    labels: Labels  # (m,); UNCLUSTERED for a row that it cannot assign.
    raw_outlier_scores: (
        Floats  # (m,); increases as a row differs from the fitted ones, in any unit.
    )
    probabilities: Floats | None = None  # (m, k)
    distances: Floats | Callable[[], Floats] | None = None  # (m, k), or what computes them.


class Method(Protocol):
    """Data that does not suit raises `UnsuitableData`; one bad candidate does not."""

    def search(self, spec: Any, table: Table, run: RunContext) -> Search:
        """Fit every candidate of a resolved spec."""

    def finish(
        self, spec: Any, table: Table, search: Search, candidate: Candidate, run: RunContext
    ) -> Fit:
        """Label the rows from a candidate, without fitting again. May raise `DegenerateFit`."""

    def predict(self, spec: Any, state: Any, table: Table, run: RunContext) -> Prediction:
        """Label new rows. Absent where the spec has no `assignment_rule`.

        Missing values reach only a method that supports them; an unseen level is missing.
        """


def get_method(spec: MethodSpec) -> Method:
    return cast(Method, import_module(f"{__name__}.{spec.name}"))
