from typing import Literal, cast

Criterion = Literal[
    "bic",
    "calinski_harabasz",
    "davies_bouldin",
    "elbow",
    "gap",
    "r_squared",
    "silhouette",
    "stability",
]


def check_criterion(value: str) -> Criterion:
    """Accept any value, since a later service may have more."""
    return cast(Criterion, value)
