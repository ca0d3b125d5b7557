"""Convert pydantic's validation errors to one `InvalidRequest`."""

from collections.abc import Mapping, Sequence
from typing import Any

from partita.errors import InvalidRequest
from partita.schemas.annotations import MESSAGES_BY_PATTERN
from partita.schemas.base import suggest_name
from partita.schemas.methods import SPECS

MAX_LISTED_ERRORS = 5


def convert_validation_errors(errors: Sequence[Mapping[str, Any]]) -> InvalidRequest:
    """List the first errors, each with its field. The message never quotes the input."""
    omitted_count = len(errors) - MAX_LISTED_ERRORS
    suffix = f" And {omitted_count:,} more." if omitted_count > 0 else ""
    return InvalidRequest(" ".join(map(_format_error, errors[:MAX_LISTED_ERRORS])) + suffix)


def _format_error(error: Mapping[str, Any]) -> str:
    message = error["msg"].removeprefix("Value error, ")[:400].rstrip(".")
    field_path = _format_field_path(error["loc"])
    if error["type"] == "union_tag_invalid":
        name = error["ctx"]["tag"][:80]
        message = f"There is no method {name!r}. {suggest_name(name, SPECS)}".rstrip(".")
    elif error["type"] == "union_tag_not_found":
        message = f"`name` is required. {suggest_name('', SPECS)}".rstrip(".")
    elif error["type"] in ("model_attributes_type", "model_type"):
        example = {"method": '{"name": "kmeans"}', "dataset": '{"id": "..."}'}.get(field_path)
        message = "Give a JSON object" + (f", such as {example}" if example else "")
    elif error["type"] == "string_pattern_mismatch" and error["loc"][-1] == "include":
        message = "Give labels, tree or labels,tree. Other parts have routes of their own"
    elif error["type"] == "string_pattern_mismatch":
        message = MESSAGES_BY_PATTERN.get(error["ctx"]["pattern"], message)
    return f"{field_path}: {message}{'' if message.endswith('?') else '.'}"


def _format_field_path(location: Sequence[str | int]) -> str:
    """Return the path as the caller wrote it, without the tags of union members."""
    segments = [str(segment)[:80] for segment in location]
    if len(segments) > 1 and segments[0] in ("body", "query", "path", "header"):
        del segments[0]
    if len(segments) > 1 and segments[0] == "method" and segments[1] in SPECS:
        del segments[1]
    return ".".join(segment for segment in segments if "[" not in segment) or "body"
