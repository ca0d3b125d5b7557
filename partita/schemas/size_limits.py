"""The options of the methods that can limit the number of rows in a cluster."""

from typing import Annotated, Self

from pydantic import Field, StrictInt, model_validator

from partita.errors import UnsuitableData
from partita.schemas.method import MAX_K, ClusterRange, MethodSpec
from partita.schemas.shape import Shape

RowCount = Annotated[StrictInt, Field(ge=1, le=10**9)]


class SizeLimitedSpec(MethodSpec):
    """A method whose assignment step can respect limits on the clusters' sizes."""

    min_cluster_size: RowCount | None = None
    """The minimum number of rows in a cluster, whatever their weights. By default, 1."""
    max_cluster_size: RowCount | None = None
    """The maximum number of rows in a cluster, whatever their weights. By default, no limit.
    Predict keeps the boundaries that the limits gave, but does not count the new rows."""

    @model_validator(mode="after")
    def _check_limits_are_ordered(self) -> Self:
        min_size, max_size = self.min_cluster_size, self.max_cluster_size
        if min_size and max_size and min_size > max_size:
            raise ValueError(f"min_cluster_size ({min_size}) exceeds max_cluster_size ({max_size})")
        return self

    def has_size_limits(self) -> bool:
        """Whether either limit is set."""
        return self.min_cluster_size is not None or self.max_cluster_size is not None

    def resolve(self, shape: Shape) -> Self:
        max_n, min_n = (shape.n - count for count in shape.dropped_row_bounds)
        ks = self.get_cluster_counts()
        if "k" not in self.model_fields_set and self.has_size_limits():
            min_k, max_k = self._get_feasible_range(max_n)
            min_k = max(min_k, ks[0])
            if min_k <= (max_k := min(max_k, min_k + len(ks) - 1, MAX_K)):
                return self.model_copy(update={"k": ClusterRange(min=min_k, max=max_k)}).resolve(
                    shape
                )
        reasons = [self.describe_infeasibility(k, min_n, max_n) for k in ks]
        if all(reasons):
            # Of several k, the one that comes closest.
            exceeds_rows = ks[0] * (self.min_cluster_size or 1) > max_n
            prefix = "No k that was requested meets the size limits. " * (len(ks) > 1)
            raise UnsuitableData(f"{prefix}{reasons[0 if exceeds_rows else -1]}")
        return super().resolve(shape)

    def _get_feasible_range(self, n: int) -> tuple[int, int]:
        """Return the smallest and the largest k whose clusters can hold n rows."""
        return -(-n // (self.max_cluster_size or max(n, 1))), n // (self.min_cluster_size or 1)

    def describe_infeasibility(self, k: int, min_n: int, max_n: int) -> str | None:
        """Return why k clusters cannot hold any row count from `min_n` to `max_n`, if so."""
        min_size, max_size = self.min_cluster_size or 1, self.max_cluster_size or max_n
        if not self.has_size_limits() or k > max_n:  # The latter fails with or without limits.
            return None
        if k * min_size > max_n:
            cause = (
                f"{k:,} clusters of at least {min_size:,} rows require {k:,} × {min_size:,} = "
                f"{k * min_size:,} rows, but there are {'at most ' * (min_n < max_n)}{max_n:,}. "
                f"Lower min_cluster_size to {max_n // k:,}"
            )
        elif k * max_size < min_n:
            cause = (
                f"{k:,} clusters of at most {max_size:,} rows hold {k:,} × {max_size:,} = "
                f"{k * max_size:,} rows, but there are {'at least ' * (min_n < max_n)}{min_n:,}. "
                f"Raise max_cluster_size to {-(-max_n // k):,}"
            )
        else:
            return None
        min_k, max_k = self._get_feasible_range(max_n)
        if min_k > max_k:
            return f"{cause}. No other k is feasible."
        if self.max_cluster_size is None:
            return f"{cause}, or set k to at most {max_k:,}."
        if self.min_cluster_size is None:
            return f"{cause}, or set k to at least {min_k:,}."
        return (
            f"{cause}, or set k to {min_k:,}."
            if min_k == max_k
            else f"{cause}, or use a k from {min_k:,} to {max_k:,}."
        )

    def estimate_assignment_memory(self, n: int, concurrent_count: int) -> float:
        """Return the peak bytes of `concurrent_count` assignments of n rows within the limits."""
        k = self.get_cluster_counts()[-1]
        return self.has_size_limits() * concurrent_count * (n * (10.0 * k + 50) + 40.0 * k * k)
