"""Rewrite the constructs that generators turn into wrong or invalid code."""

import json

from partita_service.openapi.traversal import (
    Schema,
    get_union_members,
    iter_operations,
    list_schemas,
    resolve_reference,
)

NUMBER_FORMATS = {"integer": "int64", "number": "double"}  # Without one, generators use 32 bits.
NESTING_KEYWORDS = ("items", "additionalProperties", "anyOf")


def normalise_schemas(document: Schema) -> None:
    """Give maps typed values and numbers 64 bits, and make union members mutually exclusive."""
    for _, schema in list_schemas(document):
        if "patternProperties" in schema:  # Generators would read the map's values as untyped.
            [(pattern, value_schema)] = schema.pop("patternProperties").items()
            schema["additionalProperties"] = value_schema
            schema.setdefault("propertyNames", {})["pattern"] = pattern
    for location, schema in list_schemas(document):
        if "." in location:  # Generators would name types after the titles of fields.
            schema.pop("title", None)
        if number_format := NUMBER_FORMATS.get(schema.get("type", "")):
            schema.setdefault("format", number_format)
        members = get_union_members(schema)
        if any(member.get("type") == "number" for member in members):
            _remove_integer_members(schema)
        if discriminator := schema.get("discriminator"):
            for member in members:
                _require_field(resolve_reference(document, member), discriminator["propertyName"])


def normalise_operations(document: Schema) -> None:
    for operation in iter_operations(document):
        # Java gets a builder for the optional parameters, so that a new one breaks no caller.
        operation["x-group-parameters"] = True
        for parameter in operation.get("parameters", []):
            # OpenAPI Generator shares equal inline schemas. A list's items would become nullable,
            # and so pointers in Go, once any other parameter is a nullable string.
            if "items" in parameter["schema"]:
                parameter["schema"]["items"]["description"] = f"One of `{parameter['name']}`."
        # Go and Java use a body's first media type. Java does not compile if a form comes later.
        content = operation.get("requestBody", {}).get("content", {})
        for media_type in [each for each in content if each != "multipart/form-data"]:
            content[media_type] = content.pop(media_type)


def hide_nested_unions(document: Schema) -> None:
    """Go and Java cannot declare a union with a map, a nested list or a list of nullable items.

    Under `then`, such a union validates as before, and those generators read it as any value.
    """

    def is_nested(member: Schema) -> bool:
        items = member.get("items", {})
        return member.get("type") == "object" or any(key in items for key in NESTING_KEYWORDS)

    for schema in document["components"]["schemas"].values():
        if any(map(is_nested, schema.get("anyOf", []))):
            schema.update({"if": {}, "then": {"anyOf": schema.pop("anyOf")}})


def _remove_integer_members(union: Schema) -> None:
    """An integer is also a number, so it would match two members."""
    keyword = "anyOf" if "anyOf" in union else "oneOf"
    union[keyword] = [member for member in union[keyword] if member.get("type") != "integer"]


def _require_field(schema: Schema, name: str) -> None:
    if name not in schema.setdefault("required", []):
        schema["required"].insert(0, name)


def remove_complex_defaults(document: Schema) -> None:
    """Move the default of an object, a union or a list into the field's description.

    A non-empty list of strings keeps its default: without one, Java's client sends an empty list.
    """
    for _, schema in list_schemas(document):
        if "default" not in schema:
            continue
        default = schema["default"]
        is_union = any(
            len(get_union_members(resolve_reference(document, each))) > 1
            for each in (schema, *get_union_members(schema))
        )
        is_string_list = isinstance(default, list) and set(map(type, default)) == {str}
        if is_union or (isinstance(default, dict | list) and not is_string_list):
            del schema["default"]
            has_field_defaults = "properties" in resolve_reference(document, schema)
            if default not in (None, [], {}) and not has_field_defaults:
                description = (resolve_reference(document, schema) | schema).get("description", "")
                schema["description"] = f"{description} Default: `{json.dumps(default)}`.".lstrip()
