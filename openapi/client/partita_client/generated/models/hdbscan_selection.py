from typing import Literal, cast

HdbscanSelection = Literal["excess_of_mass", "leaf"]


def check_hdbscan_selection(value: str) -> HdbscanSelection:
    """Accept any value, since a later service may have more."""
    return cast(HdbscanSelection, value)
