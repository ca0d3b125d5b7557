"""The messages between the API and its predictor process, over a Unix socket.

A request is `REQUEST_PREFIX`, a `Target` as a JSON array, and the HTTP body. A reply is
`REPLY_PREFIX` and the body of the response. A socket carries one request at a time.
"""

from struct import Struct
from typing import Literal, NamedTuple

REQUEST_PREFIX = Struct("<II")  # The sizes of the target and of the body.
REPLY_PREFIX = Struct("<HI")  # The HTTP status or `USE_QUEUE`, and the size of the body.

USE_QUEUE = 0  # The request is too large for this process, or its rows are a stored dataset.
MAX_BODY_BYTES = 4 << 20


class Target(NamedTuple):
    """The job or the model that a request predicts with."""

    owner: str
    collection: Literal["jobs", "models"]
    name: str  # The job's id, or the model's name.
    version: int | None
    request_id: str | None
