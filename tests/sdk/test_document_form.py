"""The OpenAPI document has the form that generators need, whatever schemas the service has."""

import re
from collections import Counter
from typing import Literal

import jsonschema_rs
import pytest
from fastapi import FastAPI

from partita.schemas.base import Reply
from partita_service.app import create_app
from partita_service.openapi import naming, rewrite_document
from partita_service.openapi.traversal import (
    find_reply_components,
    get_referenced_name,
    get_union_members,
    list_schemas,
    resolve_reference,
)
from tests.sdk.samples import DOCUMENT, NEW_VALUE

COMPONENTS = DOCUMENT["components"]["schemas"]
SCHEMAS = list_schemas(DOCUMENT)
INLINE_SCHEMAS = [(location, schema) for location, schema in SCHEMAS if "." in location]


def test_every_number_has_64_bits():
    formats = {(each.get("type"), each.get("format")) for _, each in SCHEMAS}
    assert {pair for pair in formats if pair[0] in ("integer", "number")} == {
        ("integer", "int64"),
        ("number", "double"),
    }


def test_no_default_is_an_object_a_union_or_a_list_of_other_than_strings():
    for location, schema in SCHEMAS:
        if "default" in schema:
            default = schema["default"]
            assert len(resolve_reference(DOCUMENT, schema).get("anyOf", [])) < 3, location
            assert not isinstance(default, dict), location
            assert not isinstance(default, list) or set(map(type, default)) == {str}, location
    assert '`{"min": 2, "max": 8}`' in COMPONENTS["KMeans"]["properties"]["k"]["description"]


def test_map_with_constrained_keys_has_typed_values():
    assert [location for location, schema in SCHEMAS if "patternProperties" in schema] == []
    metadata = COMPONENTS["JobSpec"]["properties"]["metadata"]
    assert metadata["additionalProperties"]["type"] == "string"
    assert metadata["propertyNames"].keys() == {"maxLength", "pattern"}


def test_every_enum_and_union_is_a_component():
    for location, schema in INLINE_SCHEMAS:
        members = [member for member in get_union_members(schema) if "not" not in member]
        assert "enum" not in schema, location
        assert len(members) < 2, location


def test_no_name_repeats_a_word_and_no_enum_or_union_is_named_after_an_operation():
    words = [re.findall(r"[A-Z][a-z]*|[^A-Z]+", name) for name in COMPONENTS]
    assert [each for each in words if not all(word.istitle() for word in each)] == []
    assert [each for each in words if len(set(each)) < len(each)] == []
    operations = [op["operationId"] for path in DOCUMENT["paths"].values() for op in path.values()]
    prefixes = tuple(name.title().replace("_", "") for name in operations if "_" in name)
    derived_names = [name for name, schema in COMPONENTS.items() if "properties" not in schema]
    assert [name for name in derived_names if name.startswith(prefixes)] == []


def test_listed_names_are_in_use_and_constants_are_unique():
    listed = {name for name, _ in (naming.ENUM_NAMES | naming.UNION_NAMES).values()}
    assert listed <= COMPONENTS.keys()
    constants = Counter(name for s in COMPONENTS.values() for name in s.get("x-enum-varnames", []))
    assert constants["K_MEANS_INIT_STRATEGY_KMEANS_PLUS_PLUS"] == max(constants.values()) == 1


def test_every_reply_allows_new_fields_and_enum_values():
    reply_names = find_reply_components(DOCUMENT)
    assert {"Job", "KMeans", "UnknownMethod", "UnknownModel"} <= reply_names
    for location, schema in SCHEMAS:
        if location.split(".")[0] in reply_names:
            assert "properties" not in schema or schema["additionalProperties"] is True, location
    enum_uses = Counter(
        (get_referenced_name(schema.get("not", schema)), "not" in schema)
        for location, schema in INLINE_SCHEMAS
        if location.split(".")[0] in reply_names
    )
    enum_names = {name for name in reply_names if "enum" in COMPONENTS[name]}
    closed = {name for name in enum_names if enum_uses[name, True] != enum_uses[name, False]}
    assert closed == {"JobStatus"}


def test_request_only_schema_stays_closed():
    assert COMPONENTS["Selection"]["additionalProperties"] is False


def test_known_method_with_invalid_option_does_not_match_unknown_method():
    schema = {"$ref": "#/components/schemas/AnyMethod"}
    validator = jsonschema_rs.Draft202012Validator(schema | DOCUMENT)
    assert validator.is_valid({"name": NEW_VALUE, "k": "three"})
    assert not validator.is_valid({"name": "kmeans", "k": "three"})


class Forecast(Reply):
    """A schema that the service does not have."""

    trend: Literal["up", "<="] | None = None
    """A direction."""
    span: int | list[int] | None = [1, 2]
    """A length."""


def test_new_schema_is_rewritten_without_being_listed():
    app = create_app()
    app.get("/forecast", response_model=Forecast)(lambda: None)
    components = rewrite_document(FastAPI.openapi(app))["components"]["schemas"]
    assert components["ForecastTrend"]["x-enum-varnames"] == [
        "FORECAST_TREND_UP",
        "FORECAST_TREND_LESS_EQUAL",
    ]
    assert {"type": "integer", "format": "int64"} in components["ForecastSpan"]["anyOf"]
    assert components["Forecast"]["properties"]["span"] == {
        "anyOf": [{"$ref": "#/components/schemas/ForecastSpan"}, {"type": "null"}],
        "description": "A length. Default: `[1, 2]`.",
    }


def test_derived_name_that_is_taken_is_an_error():
    class Job(Reply):
        spec: Literal["a", "b"]

    document = {"paths": {}, "components": {"schemas": {"Job": Job.model_json_schema()}}}
    document["components"]["schemas"]["JobSpec"] = {"type": "object"}
    with pytest.raises(ValueError, match=r"JobSpec already exists\. List Job\.spec"):
        naming.name_enums(document)
