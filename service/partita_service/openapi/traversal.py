"""Find the schemas of an OpenAPI document."""

from collections.abc import Iterator
from typing import Any

type Schema = dict[str, Any]

NULL_SCHEMA = {"type": "null"}


def build_reference(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def get_referenced_name(schema: Schema) -> str:
    """Return the name of the component that `schema` refers to, or "" if it has no `$ref`."""
    reference: str = schema.get("$ref", "")
    return reference.rpartition("/")[2]


def resolve_reference(document: Schema, schema: Schema) -> Schema:
    components: dict[str, Schema] = document["components"]["schemas"]
    return components.get(get_referenced_name(schema), schema)


def get_union_members(schema: Schema) -> list[Schema]:
    """Return the members of an `anyOf` or `oneOf`, except null."""
    members: list[Schema] = schema.get("anyOf") or schema.get("oneOf", [])
    return [member for member in members if member != NULL_SCHEMA]


def iter_subschemas(schema: Schema, location: str = "") -> Iterator[tuple[str, Schema]]:
    """Yield `schema` and those inline in it, innermost first, with locations like `Job.status`.

    Items and union members have the location of their field, and a map's values add `.value`.
    """
    for name, field in schema.get("properties", {}).items():
        yield from iter_subschemas(field, f"{location}.{name}")
    for keyword, suffix in (("items", ""), ("additionalProperties", ".value")):
        if isinstance(child := schema.get(keyword), dict):
            yield from iter_subschemas(child, location + suffix)
    for member in get_union_members(schema):
        yield from iter_subschemas(member, location)
    yield location, schema


def iter_operations(document: Schema) -> Iterator[Schema]:
    for path in document["paths"].values():
        yield from path.values()


def get_content_schemas(message: Schema) -> list[Schema]:
    """Return the schema of each media type of a request body or a response."""
    return [media["schema"] for media in message.get("content", {}).values() if "schema" in media]


def list_schemas(document: Schema) -> list[tuple[str, Schema]]:
    """Return every schema with its location. An operation's are located as `get_job.wait`."""
    roots = list(document["components"]["schemas"].items())
    for operation in iter_operations(document):
        name = operation["operationId"]
        roots += [
            (f"{name}.{each['name']}", each["schema"]) for each in operation.get("parameters", [])
        ]
        roots += [
            (f"{name}.body", each) for each in get_content_schemas(operation.get("requestBody", {}))
        ]
        for response in operation["responses"].values():
            roots += [(f"{name}.reply", each) for each in get_content_schemas(response)]
    return [pair for location, root in roots for pair in iter_subschemas(root, location)]


def find_components(document: Schema, roots: list[Schema]) -> set[str]:
    """Return the names of the components that a value of one of `roots` can contain."""
    pending = list(roots)
    names: set[str] = set()
    while pending:
        for _, schema in iter_subschemas(pending.pop()):
            if (name := get_referenced_name(schema)) and name not in names:
                names.add(name)
                pending.append(resolve_reference(document, schema))
    return names


def find_reply_components(document: Schema) -> set[str]:
    responses = [each for op in iter_operations(document) for each in op["responses"].values()]
    return find_components(document, [s for each in responses for s in get_content_schemas(each)])
