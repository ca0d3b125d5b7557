"""Serialize nested data with arrays, without pickle.

The layout is: the header's length in 8 bytes, a JSON header, then each array's bytes in order.
"""

import json
import math
from typing import Any

import numpy as np

from partita.serialization import extract_arrays, insert_arrays


def serialize_value(value: Any) -> bytes:
    root, arrays = extract_arrays(value)
    layout = [(path, array.dtype.str, array.shape) for path, array in arrays]
    header = json.dumps({"root": root, "arrays": layout}).encode()
    buffers = (array.reshape(-1).view(np.uint8).data for _, array in arrays)
    return b"".join([len(header).to_bytes(8, "little"), header, *buffers])


def deserialize_value(content: bytes) -> Any:
    offset = 8 + int.from_bytes(content[:8], "little")
    header, arrays = json.loads(content[8:offset]), []
    for path, dtype, shape in header["arrays"]:
        # The copy is aligned and writable, as the compiled kernels require.
        array = np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape).copy()
        arrays.append((path, array))
        offset += array.nbytes
    return insert_arrays(header["root"], arrays)
