"""Separate nested data into a JSON document and its arrays, and join them again."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson

type KeyPath = list[str | int]

_SCALAR_TYPES = frozenset({str, int, float, bool, type(None)})
_MIN_PROBED_LENGTH = 4


def extract_arrays(value: Any) -> tuple[list[Any], list[tuple[KeyPath, np.ndarray]]]:
    """Return `[value]` with None for each array, and each C-ordered array with its key path."""
    arrays: list[tuple[KeyPath, np.ndarray]] = []

    def convert_node(node: Any, path: KeyPath) -> Any:
        if isinstance(node, np.ndarray):
            arrays.append((path, np.asarray(node, order="C")))
            return None
        if isinstance(node, dict):
            return {
                str(key): item
                if type(item) in _SCALAR_TYPES
                else convert_node(item, [*path, str(key)])
                for key, item in node.items()
            }
        if isinstance(node, list | tuple):
            if len(node) >= _MIN_PROBED_LENGTH and _is_json(node):
                return node
            return [
                item if type(item) in _SCALAR_TYPES else convert_node(item, [*path, index])
                for index, item in enumerate(node)
            ]
        return node.item() if isinstance(node, np.generic) else node

    return convert_node([value], []), arrays


def _is_json(value: Any) -> bool:
    """Whether `value` needs no conversion. orjson traverses it ten times faster than Python."""
    try:
        orjson.dumps(value)
    except TypeError:
        return False
    return True


def insert_arrays(root: list[Any], arrays: Iterable[tuple[KeyPath, np.ndarray]]) -> Any:
    """Invert `extract_arrays`, modifying `root` in place."""
    for (*parent_keys, last_key), array in arrays:
        node: Any = root
        for key in parent_keys:
            node = node[key]
        node[last_key] = array
    return root[0]
