"""Values that a method derives from its stored state, such as a spatial index, computed once."""

from collections.abc import Callable, Mapping
from typing import Any


class CachingState(dict[str, Any]):
    """A stored state that keeps what `get_derived_value` computes from it."""

    def __init__(self, state: Mapping[str, object]) -> None:
        super().__init__(state)
        self.derived_values: dict[str, Any] = {}


def get_derived_value[Value](state: object, name: str, compute: Callable[[], Value]) -> Value:
    """Return `compute()`, which depends only on `state`. Threads share it, so never modify it."""
    if not isinstance(state, CachingState):
        return compute()
    if name not in state.derived_values:
        state.derived_values[name] = compute()
    value: Value = state.derived_values[name]
    return value
