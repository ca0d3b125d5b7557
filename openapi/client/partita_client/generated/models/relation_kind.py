from typing import Literal, cast

RelationKind = Literal["copy", "long_integers", "mostly_zeros", "one_hot", "total", "unrelated"]


def check_relation_kind(value: str) -> RelationKind:
    """Accept any value, since a later service may have more."""
    return cast(RelationKind, value)
