"""Names for the array types that cross module boundaries."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Labels = NDArray[np.int32]
Mask = NDArray[np.bool_]

# What can be stored or sent to another worker: JSON values and numeric arrays, arbitrarily nested.
SerializableDict = dict[str, Any]

NOISE = -1
UNCLUSTERED = -2  # A row that was excluded; callers see null.
