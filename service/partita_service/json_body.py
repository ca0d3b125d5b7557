"""Parse JSON request bodies off the event loop."""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson
from anyio import BrokenWorkerProcess, CapacityLimiter, to_process, to_thread
from pydantic import BaseModel, ValidationError

from partita.errors import InvalidRequest, TooLarge
from partita.schemas.datasets import DatasetRef, InlineRecords, InlineRows
from partita.schemas.validation import convert_validation_errors
from partita.tables.read import Dataset, read_inline
from partita_workers.errors import Unavailable
from partita_workers.settings import get_settings

# orjson and pydantic hold the GIL for a whole document, so a thread would not free the event loop.
MIN_SUBPROCESS_BYTES = 4 << 20

# Maps each digit to "0", and each byte that can precede an integer's digits to a space.
_DIGITS_AND_SEPARATORS = bytes.maketrans(b"123456789[,:-\t\r\n", b"0" * 9 + b" " * 7)

_subprocess_limiter = CapacityLimiter(2)  # Parsing takes many times a body's size in memory.


@dataclass(frozen=True)
class ParsedBody[Model: BaseModel]:
    model: Model
    inline_table: Dataset | None = None  # If set, `model.dataset` is a placeholder.
    digest: str | None = None  # Of the model with its rows. Set only if requested.


async def run_parser[T](size: int, parse: Callable[..., T], *arguments: Any) -> T:
    """Call `parse(*arguments)` on `size` bytes of JSON: in a subprocess if large, else a thread."""
    if size < MIN_SUBPROCESS_BYTES:
        return await to_thread.run_sync(parse, *arguments)
    try:
        return await to_process.run_sync(parse, *arguments, limiter=_subprocess_limiter)
    except BrokenWorkerProcess:
        raise Unavailable(
            "The process that parsed the JSON exited, possibly out of memory. "
            "Retry, or upload the rows to /datasets as CSV or Parquet."
        ) from None


def decompress_body(content: bytes) -> bytes:
    """Decompress a gzipped body, under the limit on an uncompressed one."""
    max_bytes = get_settings().max_json
    try:
        with gzip.open(io.BytesIO(content)) as stream:
            content = stream.read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidRequest(f"The body is not valid gzip: {error}.", code="invalid_json") from None
    if len(content) > max_bytes:
        raise TooLarge(
            f"The decompressed body exceeds the limit of {max_bytes:,} bytes (PARTITA_MAX_JSON). "
            "Upload the rows to /datasets."
        )
    return content


def _load_json(content: bytes) -> Any:
    """orjson would round an integer beyond 64 bits, such as a long id, so it becomes a string."""
    value = orjson.loads(content)
    if b" " + b"0" * 19 not in content.translate(_DIGITS_AND_SEPARATORS):
        return value
    return json.loads(
        content, parse_int=lambda text: int(text) if -(2**63) <= int(text) < 2**64 else text
    )


def parse_model[Model: BaseModel](
    model_type: type[Model], content: bytes, source_name: str = "The body"
) -> Model:
    try:
        return model_type.model_validate(_load_json(content))
    except orjson.JSONDecodeError as error:
        raise InvalidRequest(
            f"{source_name} is not valid JSON: {error.msg} at line {error.lineno}, "
            f"column {error.colno}. JSON has no NaN or Infinity; a missing value is null.",
            code="invalid_json",
        ) from None
    except ValidationError as error:
        raise convert_validation_errors(error.errors()) from None


def parse_body[Model: BaseModel](
    model_type: type[Model], content: bytes, with_digest: bool
) -> ParsedBody[Model]:
    """Validate `content`, and convert any inline rows to a table, which is cheap to pickle."""
    model, inline_table = parse_model(model_type, content), None
    source = getattr(model, "dataset", None)
    if isinstance(source, InlineRecords | InlineRows):
        # Before the digest: the reader rejects values that are nested too deeply to serialise.
        inline_table = read_inline(source, get_settings().table_limits)
    digest = compute_digest(model.model_dump(mode="json")) if with_digest else None
    if inline_table is not None:
        model = model.model_copy(update={"dataset": DatasetRef(id="")})
    return ParsedBody(model, inline_table, digest)


def extract_dataset_json(content: bytes) -> bytes:
    """Return the `dataset` field of a body that `parse_body` accepted."""
    return orjson.dumps(_load_json(content)["dataset"])


def compute_digest(value: Any) -> str:
    """Return the SHA-256 digest of `value` as JSON with sorted keys."""
    return hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
