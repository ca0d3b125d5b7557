"""The base classes of all schemas. A docstring under a field is its description in OpenAPI."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import PydanticCustomError


def suggest_name(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that suggests the closest valid name, or else lists valid names."""
    names_by_casefold = {each.casefold(): each for each in valid}
    if matches := get_close_matches(name[:200].casefold(), names_by_casefold, n=1):
        return f"Did you mean {names_by_casefold[matches[0]]!r}?"
    names = list(names_by_casefold.values())
    return f"Choose from: {', '.join(names[:25])}{', ...' * (len(names) > 25)}."


class Reply(BaseModel):
    """Something that the service sends."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, serialize_by_alias=True)


class Request(Reply):
    """Something that a caller sends. Unknown fields and non-finite numbers are rejected."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_fields(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = _list_field_names(cls)
            for name in data:
                if name not in known:
                    message = f"Unknown field {str(name)[:80]!r}. {suggest_name(str(name), known)}"
                    raise PydanticCustomError("unknown_field", "{message}", {"message": message})
        return data


@cache
def _list_field_names(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.__pydantic_fields__.items()]


class Notice(Reply):
    """Something to know before relying on an answer."""

    code: str
    """A stable name for this kind of warning."""
    message: str
    """What was seen, and what to do about it."""
