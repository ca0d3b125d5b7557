"""Generate `partita_client.generated`: generate_sdk.py DOCUMENT OUTPUT_DIRECTORY

This runs openapi-python-client, with three changes for the sake of type checkers:

- An enum is a `Literal` of its known values, and the tag of a catch-all member is `"unknown"`.
  Neither is checked at run time, so the values of a later service still parse.
- A map is a `dict`, not a class. A list or dict of JSON values is not copied.
- An optional field of a reply is never `Unset`: if absent, it is None, empty or its default.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any, ClassVar

import attrs
from openapi_python_client import cli
from openapi_python_client.parser import properties
from openapi_python_client.schema import Schema as ParsedSchema
from openapi_python_client.strings import PythonCode

from partita_service.openapi.traversal import (
    NULL_SCHEMA,
    Schema,
    find_components,
    get_content_schemas,
    get_referenced_name,
    iter_operations,
    list_schemas,
)

SETTINGS_DIRECTORY = Path(__file__).parent.parent / "openapi"


def narrow_types(document: Schema) -> None:
    """Remove the catch-all of each enum, and restore the unions that Go and Java cannot read."""
    for schema in document["components"]["schemas"].values():
        schema.pop("if", None)
        schema.update(schema.pop("then", {}))
    for _, schema in list_schemas(document):
        if any("not" in member for member in schema.get("oneOf", [])):
            del schema["type"], schema["oneOf"][1:]
    for _, schema in list_schemas(document):
        if schema.pop("not", None):
            schema["enum"] = ["unknown"]
        if "$ref" in schema and len(schema) > 1:  # The generator ignores the siblings of `$ref`.
            schema["oneOf"] = [{"$ref": schema.pop("$ref")}]


def require_reply_fields(document: Schema) -> dict[str, dict[str, Any]]:
    """Require the optional fields of reply-only classes. Return each class's values if absent."""
    bodies = [operation.get("requestBody", {}) for operation in iter_operations(document)]
    request_names = find_components(document, [s for b in bodies for s in get_content_schemas(b)])
    absent_values: dict[str, dict[str, Any]] = {}
    for class_name, schema in document["components"]["schemas"].items():
        if class_name in request_names:
            continue
        for name, field in schema.get("properties", {}).items():
            if name in schema.setdefault("required", []):
                continue
            if "default" in field:
                value = field.pop("default")
            elif NULL_SCHEMA in field.get("anyOf", []):
                value = None
            elif field.get("type") in ("array", "object"):
                value = [] if field["type"] == "array" else {}
            else:
                continue
            schema["required"].append(name)
            absent_values.setdefault(class_name, {})[name] = value
    return absent_values


@attrs.define
class ContainerProperty(properties.AnyProperty):
    """A list or dict whose elements need no conversion from JSON, so that it is not copied."""

    container: str
    element: Any
    template: ClassVar[str] = "any_property.py.jinja"

    def get_base_type_string(self) -> PythonCode:
        element_type = self.element.get_type_string().as_unembedded_code()
        return PythonCode(f"{self.container}[{'str, ' * (self.container == 'dict')}{element_type}]")

    def get_base_json_type_string(self) -> PythonCode:
        return self.get_base_type_string()

    def get_instance_type_string(self) -> PythonCode:
        return PythonCode(self.container)

    def get_imports(self, *, prefix: str) -> set[str]:
        return super().get_imports(prefix=prefix) | self.element.get_imports(prefix=prefix)


_build_stock_property = properties.property_from_data


def build_property(**arguments: Any) -> Any:
    """Replace the generator's `property_from_data`, which makes a class of every map."""
    data = arguments["data"]
    if not isinstance(data, ParsedSchema):
        return _build_stock_property(**arguments)
    if data.type in ("array", "object") and not data.properties:
        container = "list" if data.type == "array" else "dict"
        element_data = data.items or data.additionalProperties
        element_data = ParsedSchema() if element_data in (True, None) else element_data
        element, schemas = build_property(**arguments | {"data": element_data, "required": True})
        has_dates = "import datetime" in element.get_imports(prefix="")
        if not (has_dates or element.get_lazy_imports(prefix="")):  # Classes are imported lazily.
            untyped, _ = _build_stock_property(**arguments | {"data": ParsedSchema()})
            fields = attrs.asdict(untyped, recurse=False) | {"description": data.description}
            return ContainerProperty(**fields, container=container, element=element), schemas
    built, schemas = _build_stock_property(**arguments)
    if len(data.oneOf) == 1 and data.description:  # Keep the field's own description.
        built = attrs.evolve(built, description=data.description)
    return built, schemas


def insert_absent_values(models_directory: Path, absent_values: dict[str, dict[str, Any]]) -> None:
    """Make each `from_dict` start from the values of the absent fields."""
    for path in models_directory.glob("*.py"):
        source = path.read_text()
        for class_name, values in absent_values.items():
            if f"\nclass {class_name}:" in source:
                statement = f"d: dict[str, Any] = {values!r}\n        d.update(src_dict)"
                path.write_text(source.replace("d = dict(src_dict)", statement))


def build_union_module(document: Schema) -> str:
    """Return a module that names each tagged union, which the generator only writes inline."""
    statements = [
        f"type {name} = " + " | ".join(f"models.{get_referenced_name(m)}" for m in schema["oneOf"])
        for name, schema in document["components"]["schemas"].items()
        if "discriminator" in schema
    ]
    header = '"""The unions whose `name` selects a class."""\nfrom . import models'
    return "\n".join([header, *statements])


def generate_sdk(document_path: Path, output_directory: Path) -> None:
    document = json.loads(document_path.read_text())
    absent_values = require_reply_fields(document)
    narrow_types(document)
    properties.property_from_data = build_property
    with tempfile.TemporaryDirectory() as directory:
        narrowed_path = Path(directory) / "openapi.json"
        narrowed_path.write_text(json.dumps(document))
        options = {
            "--path": narrowed_path,
            "--output-path": output_directory,
            "--config": SETTINGS_DIRECTORY / "generator.yaml",
            "--custom-template-path": SETTINGS_DIRECTORY / "templates",
            "--meta": "none",
        }
        flags = [f"{name}={value}" for name, value in options.items()]
        if cli.app(["generate", *flags, "--overwrite", "--fail-on-warning"], standalone_mode=False):
            sys.exit("openapi-python-client failed.")
    insert_absent_values(output_directory / "models", absent_values)
    (output_directory / "unions.py").write_text(build_union_module(document))


if __name__ == "__main__":
    generate_sdk(*map(Path, sys.argv[1:]))
