from typing import Literal, cast

CovarianceModel = Literal[
    "E",
    "EEE",
    "EEI",
    "EEV",
    "EII",
    "EVE",
    "EVI",
    "EVV",
    "V",
    "VEE",
    "VEI",
    "VEV",
    "VII",
    "VVE",
    "VVI",
    "VVV",
]


def check_covariance_model(value: str) -> CovarianceModel:
    """Accept any value, since a later service may have more."""
    return cast(CovarianceModel, value)
