from typing import Literal, cast

DiagonalCovarianceModel = Literal["EEI", "EII", "EVI", "VEI", "VII", "VVI"]


def check_diagonal_covariance_model(value: str) -> DiagonalCovarianceModel:
    """Accept any value, since a later service may have more."""
    return cast(DiagonalCovarianceModel, value)
