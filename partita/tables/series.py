"""Recognise, from their names, columns that are the successive points of one series."""

import re
from collections.abc import Sequence
from itertools import pairwise

MIN_SERIES_LENGTH = 6

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_WEEKDAYS = "mon tue wed thu fri sat sun"
_NUMBER = re.compile(r"\d+")


def get_name_pattern(name: str) -> str:
    """Return `name` with each number replaced by 0, as both `h9` and `h10` give `h0`."""
    return _NUMBER.sub("0", name)


def are_series_names(names: Sequence[str]) -> bool:
    """Whether the names count up or down, as `h00`, `h01`..., or are months or weekdays."""
    if len(names) < MIN_SERIES_LENGTH:
        return False
    prefixes = " ".join(name[:3].lower() for name in names)
    if any(prefixes in f"{cycle} {cycle}" for cycle in (_MONTHS, _WEEKDAYS)):
        return True
    if len({get_name_pattern(name) for name in names}) > 1:
        return False
    # Zero-padded digits compare as numbers do, at any length.
    keys = [[digits.zfill(20) for digits in _NUMBER.findall(name)] for name in names]
    # A series may wrap around, as hours do at midnight and days at the end of a month.
    increase_count = sum(a < b for a, b in pairwise(keys))
    return min(increase_count, len(names) - 1 - increase_count) <= len(names) // 12
