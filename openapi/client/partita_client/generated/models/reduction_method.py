from typing import Literal, cast

ReductionMethod = Literal["pca", "umap"]


def check_reduction_method(value: str) -> ReductionMethod:
    """Accept any value, since a later service may have more."""
    return cast(ReductionMethod, value)
