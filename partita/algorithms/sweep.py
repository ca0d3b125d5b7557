"""The loop over numbers of clusters. A fixed k is a sweep of length 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from partita.algorithms.run import RunContext
from partita.arrays import SerializableDict


class DegenerateFit(Exception):
    """This candidate or start cannot be fitted. The message is the reason shown in the path."""


@dataclass(frozen=True)
class Candidate:
    """One row of the path. `params` is stored, so that it can be selected without a new fit."""

    k: int
    model: str | None = None
    params: SerializableDict = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    reason: str | None = None  # Why it failed; None for a candidate that was fitted.


def sweep_cluster_counts(
    run: RunContext,
    cluster_counts: Sequence[int],
    fit: Callable[[int], Candidate | Sequence[Candidate]],
) -> list[Candidate]:
    """Call `fit(k)` in parallel, and return its candidates, one or one per model, by ascending k.

    `fit` must derive its random streams from k, so that a single k gives the same as in a range.
    """

    def fit_serializable(k: int) -> list[SerializableDict]:
        try:
            fitted = fit(k)
        except DegenerateFit as error:
            fitted = Candidate(k, reason=str(error))
        return [vars(each) for each in ([fitted] if isinstance(fitted, Candidate) else fitted)]

    slowest_first = sorted(cluster_counts, reverse=True)
    batches = run.map_distributed("fitting", fit_serializable, slowest_first)
    return [Candidate(**fields) for batch in reversed(batches) for fields in batch]
