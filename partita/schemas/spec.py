"""A job's spec."""

from typing import Annotated, Self

from pydantic import Field, StrictInt, model_validator

from partita.schemas.annotations import CallbackUrl, Metadata
from partita.schemas.base import Request
from partita.schemas.columns import Columns, Prepare
from partita.schemas.datasets import DatasetSource
from partita.schemas.inference import Inference
from partita.schemas.methods import SPECS, AnyMethod
from partita.schemas.mixture import MixtureSpec

Lifetime = Annotated[int, Field(ge=1, le=10 * 365 * 86_400)]


class Stability(Request):
    """Recluster bootstrap samples, to see how often each cluster is recovered."""

    draws: Annotated[StrictInt, Field(ge=2, le=1000)] = 100
    """The number of samples."""
    branch_support: bool = False
    """Whether to add each merge's bootstrap support to the tree, for a method that builds one."""


class Analysis(Request):
    """What to do with a table."""

    columns: Columns = Columns()
    """Which columns to use, and what they are."""
    prepare: Prepare = Prepare()
    """What to do to the columns first."""
    method: AnyMethod = Field(default_factory=lambda: SPECS["auto"].model_validate({}))
    """The method and its options. By default `auto` selects one."""
    stability: Stability | None = None
    """Give `{}` to measure how stable each cluster is."""
    inference: Inference | None = None
    """Give `{}` for a mixture's standard errors and diagnostics. `columns.distal_outcomes` implies
    it."""
    seed: Annotated[StrictInt, Field(ge=0, le=2**53)] = 0
    """The same data, spec and seed give the same labels on any number of threads or workers."""
    timeout: Lifetime | None = None
    """Seconds that the job may run. The server's own limit applies too."""
    ttl: Lifetime | None = None
    """Seconds to keep the job once it ends. By default it is kept until deleted."""
    metadata: Metadata = {}
    """Your own short strings, by which `GET /jobs` filters. They do not affect the result."""
    callback_url: CallbackUrl | None = None
    """Gets one signed POST when the job ends. Its host must be in `PARTITA_CALLBACK_HOSTS`."""

    @model_validator(mode="after")
    def _check_branch_support_requires_tree(self) -> Self:
        if self.stability and self.stability.branch_support and not self.method.builds_tree:
            names = ", ".join(name for name, spec in SPECS.items() if spec.builds_tree)
            raise ValueError(
                f"stability.branch_support requires a method that builds a tree ({names}), "
                f"not {self.method.name}"
            )
        return self

    @model_validator(mode="after")
    def _check_inference_requires_mixture(self) -> Self:
        field = "columns.distal_outcomes" if self.columns.distal_outcomes else "inference"
        is_requested = self.inference or self.columns.distal_outcomes
        if is_requested and not isinstance(self.method, MixtureSpec):
            names = ", ".join(name for name, spec in SPECS.items() if issubclass(spec, MixtureSpec))
            raise ValueError(f"{field} requires a mixture method ({names}), not {self.method.name}")
        return self

    def uses_cosine(self, is_vector: bool) -> bool:
        """Whether the prepared rows are compared by direction, in the reduction if there is one."""
        if reduction := self.prepare.reduction:
            return is_vector and reduction.method == "umap"
        return getattr(self.method, "metric", None) == "cosine"

    def reads_rows_as_profiles(self) -> bool:
        """Whether the method or `prepare.row_scale` takes the columns to share one scale."""
        return self.prepare.row_scale != "none" or self.method.reads_rows_as_profiles()

    def keeps_float32(self) -> bool:
        """Whether a float32 vector column needs no float64 copy."""
        return bool(self.prepare.reduction or getattr(self.method, "supports_float32", False))


class JobSpec(Analysis):
    """A table and what to do with it."""

    dataset: DatasetSource
    """An uploaded dataset, or the rows themselves."""
