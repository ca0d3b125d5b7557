"""Sample values of every schema in the OpenAPI document, for generated clients to decode."""

import json
import re
from dataclasses import dataclass
from datetime import datetime

from partita_service.openapi.traversal import (
    NULL_SCHEMA,
    find_reply_components,
    get_referenced_name,
    get_union_members,
    resolve_reference,
)
from tests.support import ROOT

DOCUMENT = json.loads((ROOT / "openapi" / "openapi.json").read_text())
NEW_FIELD, NEW_VALUE = "added_later", "invented"
TIMESTAMP = "2026-01-02T03:04:05.678Z"
TIMESTAMP_PATTERN = re.compile(r"\d{4}-\d\d-\d\dT")
# The numbers do not fit in 32 bits.
SCALARS = {"integer": 2**40 + 1, "number": 1234567.891234567, "string": "text", "boolean": True}


@dataclass(frozen=True)
class SampleBuilder:
    index: int = 0
    """Selects the member of each union, and the value of each enum."""
    nulls: str = "none"
    """Which nullable values are null: `none`, `scalars` or `all`."""
    is_future: bool = False
    """Whether to add a field to each object, and use an unknown value for each open enum."""

    def build(self, schema):
        schema = resolve_reference(DOCUMENT, schema)
        schema = schema.get("then", schema)
        if members := get_union_members(schema):
            return self._build_union(members, NULL_SCHEMA in schema.get("anyOf", []))
        if "not" in schema:
            return NEW_VALUE
        if "const" in schema or "enum" in schema:
            return self._select(schema.get("enum") or [schema["const"]])
        if "properties" in schema:
            fields = {name: self.build(field) for name, field in schema["properties"].items()}
            return fields | ({NEW_FIELD: {"x": [1]}} if self.is_future else {})
        if schema.get("type") == "object":
            values = schema.get("additionalProperties")
            return {"key": self.build(values if isinstance(values, dict) else {})}
        if schema.get("type") == "array":
            return [self.build(schema["items"])]
        if schema.get("format") == "date-time":
            return TIMESTAMP
        return SCALARS[schema.get("type", "string")]

    def _build_union(self, members, is_nullable):
        is_scalar = members[0].get("type") in SCALARS
        if is_nullable and (self.nulls == "all" or (self.nulls == "scalars" and is_scalar)):
            return None
        if "not" in members[-1]:
            return self.build(members[-1 if self.is_future else 0])
        return self.build(self._select(members))

    def _select(self, choices):
        return choices[self.index % len(choices)]


def list_cases():
    """Return `{schema, value, member}` for every class. `member` is a union's expected class."""
    builders = [SampleBuilder(index) for index in (0, 1, 2, -1)]
    builders += [SampleBuilder(nulls="scalars"), SampleBuilder(nulls="all")]
    reply_names, cases = find_reply_components(DOCUMENT), []
    for name, schema in DOCUMENT["components"]["schemas"].items():
        future = [SampleBuilder(is_future=True)] if name in reply_names else []
        if "properties" in schema:
            cases += [
                {"schema": name, "value": builder.build(schema), "member": ""}
                for builder in builders + future
            ]
        for member in get_union_members(schema):
            is_class = "properties" in resolve_reference(DOCUMENT, member)
            member_name = get_referenced_name(member) if is_class else ""
            cases += [
                {"schema": name, "value": builder.build(member), "member": member_name}
                for builder in builders[:1] + future
            ]
    return cases


def normalise_value(value):
    """Remove what a client need not encode again: null fields, and fields that it does not know."""
    if isinstance(value, dict):
        return {
            name: normalise_value(each)
            for name, each in value.items()
            if each is not None and name != NEW_FIELD
        }
    if isinstance(value, list):
        return [normalise_value(each) for each in value]
    if isinstance(value, str) and TIMESTAMP_PATTERN.match(value):  # Each language has its format.
        return datetime.fromisoformat(value)
    return value


def assert_contains(actual, expected):
    """`actual` may have more fields, since the client fills in those that are absent."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_contains(actual[name], value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_contains(*pair)
    else:
        assert actual == expected
