"""Convert the arguments of a call to the fields of a request."""

from collections.abc import Mapping
from typing import Any, Protocol

import attrs

from .encoding import ReadOptions, build_inline_source, convert_to_json_value
from .generated import models


class MethodOptions(Protocol):
    """A method's class in `models`, such as `KMeans`."""

    def to_dict(self) -> dict[str, Any]: ...


type Method = str | Mapping[str, Any] | MethodOptions | None


def build_spec(method: Method, fields: Mapping[str, Any]) -> dict[str, Any]:
    """A keyword that is not a field of the spec is an option of the method.

    The service validates the names and the values.
    """
    if method is None or isinstance(method, str):
        method = {"name": method or "auto"}
    fields = convert_to_json_value(fields, allows_missing=False)
    spec_names = attrs.fields_dict(models.JobSpec).keys() - {"dataset", "additional_properties"}
    spec_fields = {name: value for name, value in fields.items() if name in spec_names}
    options = {name: value for name, value in fields.items() if name not in spec_names}
    return spec_fields | {"method": convert_to_json_value(method, allows_missing=False) | options}


def build_dataset_source(table: Any, read: ReadOptions | None) -> Any:
    """Return a request's `dataset` field, or None if `table` must be uploaded as a file."""
    if isinstance(table, models.StoredDataset):
        table = {"id": table.id}
    if isinstance(table, Mapping) and "id" in table and read:
        raise ValueError("`read` does not apply to a stored dataset. Pass it to `upload`.")
    return build_inline_source(table) if isinstance(table, list | Mapping) and not read else None
