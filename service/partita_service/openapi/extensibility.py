"""Let a client that was generated today read the replies of a later version.

Generated Go and Java reject whatever their document did not allow. So every schema that a reply
can contain allows other fields, other enum values and other union members. A catch-all is a last
`oneOf` member that excludes the known values with `not`.
"""

from partita_service.openapi.traversal import (
    Schema,
    build_reference,
    find_reply_components,
    get_referenced_name,
    iter_subschemas,
    resolve_reference,
)

CLOSED_ENUMS = {"JobStatus"}  # A client must know whether a job has ended.


def open_reply_schemas(document: Schema) -> None:
    components = document["components"]["schemas"]
    for name in sorted(find_reply_components(document)):
        component = components[name]
        for _, schema in list(iter_subschemas(component)):
            is_enum = "enum" in resolve_reference(document, schema) and "$ref" in schema
            if is_enum and get_referenced_name(schema) not in CLOSED_ENUMS:
                reference = {"$ref": schema.pop("$ref")}
                schema["type"] = "string"
                schema["oneOf"] = [reference, {"type": "string", "not": reference}]
        if "properties" in component:
            component["additionalProperties"] = True
        if "discriminator" in component:
            members = [resolve_reference(document, each) for each in component["oneOf"]]
            unknown_name = f"Unknown{name.removeprefix('Any')}"
            components[unknown_name] = _build_unknown_member(component["discriminator"], members)
            component["oneOf"].append(build_reference(unknown_name))


def _build_unknown_member(discriminator: Schema, members: list[Schema]) -> Schema:
    """Return an object with any other tag, and the fields that all `members` have in common."""
    tag = discriminator["propertyName"]
    common_fields = {
        name: field
        for name, field in members[0]["properties"].items()
        if all(member["properties"].get(name) == field for member in members)
    }
    tag_field = {
        "type": "string",
        "not": {"enum": list(discriminator["mapping"])},
        "description": f"A `{tag}` that this document does not list.",
    }
    return {
        "type": "object",
        "description": "A member that a later version of the service added.",
        "properties": {tag: tag_field} | common_fields,
        "required": [tag],
        "additionalProperties": True,
    }
