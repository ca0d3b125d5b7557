"""Large arrays as JSON, a slice at a time, so that no other thread waits long for the GIL."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from partita.arrays import UNCLUSTERED

VALUES_PER_CHUNK = 200_000


def iter_json_chunks(value: Any) -> Iterator[bytes]:
    """NaN becomes null. So does `UNCLUSTERED`, in an array named `labels`."""
    if not isinstance(value, dict):
        yield orjson.dumps(value)
        return
    yield b"{"
    for index, (name, item) in enumerate(value.items()):
        yield b"," * bool(index) + orjson.dumps(name) + b":"
        yield from (
            _iter_array_chunks(item, name)
            if isinstance(item, np.ndarray)
            else iter_json_chunks(item)
        )
    yield b"}"


def _iter_array_chunks(array: np.ndarray, name: str) -> Iterator[bytes]:
    step = max(1, VALUES_PER_CHUNK * len(array) // max(array.size, 1))
    yield b"["
    for start in range(0, len(array), step):
        chunk = np.ascontiguousarray(array[start : start + step])
        text = orjson.dumps(chunk, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        yield b"," * bool(start) + (
            text.replace(b"%d" % UNCLUSTERED, b"null") if name == "labels" else text
        )
    yield b"]"
