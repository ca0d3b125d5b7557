"""Convert the arguments of a library call to validated schemas."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from partita.schemas.datasets import ReadOptions
from partita.schemas.method import MethodSpec
from partita.schemas.spec import Analysis
from partita.schemas.validation import convert_validation_errors
from partita.tables.values import convert_to_json_scalar

_DEFAULT_READ_OPTIONS = ReadOptions()
_SPEC_FIELDS = frozenset(Analysis.model_fields)
_JSON_SCALAR_TYPES = frozenset({str, int, float, bool, type(None)})


def build_read_options(read: Mapping[str, Any] | None) -> ReadOptions:
    return validate_fields(ReadOptions, read) if read else _DEFAULT_READ_OPTIONS


def build_spec(
    method: str | Mapping[str, Any] | MethodSpec | None, fields: dict[str, Any]
) -> Analysis:
    return _validate_builtin_fields(Analysis, split_keywords(method, fields))


def split_keywords(
    method: str | Mapping[str, Any] | MethodSpec | None, fields: dict[str, Any]
) -> dict[str, Any]:
    """Return a spec as JSON. A keyword that is not a field of the spec is an option of the method.

    The SDK has its own copy, since neither package depends on the other. A test holds them equal.
    """
    if method is None or isinstance(method, str):
        method = {"name": method or "auto"}
    fields = _to_builtin(fields)
    spec_fields = {name: value for name, value in fields.items() if name in _SPEC_FIELDS}
    options = {name: value for name, value in fields.items() if name not in spec_fields}
    return spec_fields | {"method": _to_builtin(method) | options}


def validate_fields[Schema: BaseModel](schema: type[Schema], fields: Mapping[str, Any]) -> Schema:
    return _validate_builtin_fields(schema, _to_builtin(fields))


def _validate_builtin_fields[Schema: BaseModel](schema: type[Schema], fields: Any) -> Schema:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise convert_validation_errors(error.errors()) from None


def _to_builtin(value: Any) -> Any:
    """Convert ranges, NumPy values and models, such as `k=range(2, 9)`, to their JSON types."""
    if type(value) in _JSON_SCALAR_TYPES:
        return value
    if type(value) is list:
        return list(map(_to_builtin, value))
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {str(name): _to_builtin(item) for name, item in value.items()}
    value = convert_to_json_scalar(value)
    for conversion in ("tolist", "to_dict"):
        if hasattr(value, conversion):
            return _to_builtin(getattr(value, conversion)())
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_to_builtin(item) for item in value]
    return value
