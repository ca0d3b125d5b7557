"""Refit a job's method on other rows, for the gap statistic and the bootstrap."""

from dataclasses import dataclass
from typing import Any

from partita.algorithms.run import RunContext
from partita.algorithms.sweep import Candidate, DegenerateFit
from partita.arrays import Floats, Labels
from partita.errors import UnsuitableData
from partita.methods import get_method
from partita.schemas.method import MethodSpec
from partita.tables.table import Table


@dataclass(frozen=True)
class Refit:
    partitions: dict[int, Labels]  # The labels of each candidate that could be fitted, by k.
    linkage: Floats | None = None


def pin_spec(spec: MethodSpec, candidate: Candidate) -> MethodSpec:
    """Return the spec that fits only this candidate."""
    height = candidate.params.get("height")
    pinned_options: dict[str, Any] = {
        "k": candidate.k if height is None else None,
        "height": height,
    }
    if candidate.model:
        pinned_options["models"] = [candidate.model]
    fields = type(spec).model_fields
    return spec.model_copy(
        update={name: pinned_options[name] for name in pinned_options if name in fields}
    )


def refit_method(spec: MethodSpec, table: Table, run: RunContext) -> Refit:
    spec = spec.build_refit_spec()
    method, partitions = get_method(spec), {}
    try:
        search = method.search(spec, table, run)
    except UnsuitableData:  # A sample may have too few unique rows.
        return Refit({})
    for candidate in search.candidates:
        try:
            if candidate.reason is None:
                partitions[candidate.k] = method.finish(spec, table, search, candidate, run).labels
        except DegenerateFit:
            continue
    return Refit(partitions, search.linkage)


def fit_partitions(spec: MethodSpec, table: Table, run: RunContext) -> dict[int, Labels]:
    """Return the labels of each candidate that can be fitted, by k."""
    return refit_method(spec, table, run).partitions
