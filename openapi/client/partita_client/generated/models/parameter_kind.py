from typing import Literal, cast

ParameterKind = Literal["coefficient", "mean", "probability", "sigma", "variance", "weight"]


def check_parameter_kind(value: str) -> ParameterKind:
    """Accept any value, since a later service may have more."""
    return cast(ParameterKind, value)
