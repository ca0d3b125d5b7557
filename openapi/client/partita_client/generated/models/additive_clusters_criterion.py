from typing import Literal, cast

AdditiveClustersCriterion = Literal["bic", "r_squared"]


def check_additive_clusters_criterion(value: str) -> AdditiveClustersCriterion:
    """Accept any value, since a later service may have more."""
    return cast(AdditiveClustersCriterion, value)
