"""The OpenAPI document, as the service makes it now."""

import json

import pytest

from tests.support import ROOT


@pytest.fixture(scope="module")
def document(client):
    return client.request_json("GET", "/openapi.json")


@pytest.fixture(scope="module")
def operations(document):
    return [operation for path in document["paths"].values() for operation in path.values()]


def fields_in(value, place=""):
    if isinstance(value, dict):
        for name, field in value.get("properties", {}).items():
            yield f"{place}.{name}", field
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from fields_in(inner, f"{place}/{name}")


def undescribed(named):
    named = list(named)
    assert len(named) > 30
    return [name for name, item in named if not item.get("description")]


def test_every_operation_has_a_description(operations):
    assert undescribed((each["operationId"], each) for each in operations) == []


def test_every_parameter_has_a_description(operations):
    parameters = (
        (f"{operation['operationId']}.{parameter['name']}", parameter)
        for operation in operations
        for parameter in operation.get("parameters", [])
    )
    assert undescribed(parameters) == []


def test_every_schema_has_a_description(document):
    assert undescribed(document["components"]["schemas"].items()) == []


def test_every_field_has_a_description(document):
    def resolved(field):
        """FastAPI drops a field's description where it repeats that of the schema it names."""
        return document["components"]["schemas"].get(field.get("$ref", "").split("/")[-1], {})

    assert undescribed((name, resolved(field) | field) for name, field in fields_in(document)) == []


def test_every_operation_declares_problems_and_one_media_type_a_response(operations):
    for operation in operations:
        responses = operation["responses"]
        assert list(responses["default"]["content"]) == ["application/problem+json"]
        assert all(len(response.get("content", {})) <= 1 for response in responses.values())


def test_every_operation_is_in_the_client(operations):
    modules = ROOT.glob("openapi/client/partita_client/generated/api/*/[!_]*.py")
    assert {module.stem for module in modules} == {each["operationId"] for each in operations}


def test_the_client_has_the_version_of_the_service():
    version = json.loads((ROOT / "openapi" / "openapi.json").read_text())["info"]["version"]
    assert f'\nversion = "{version}"\n' in (ROOT / "openapi/client/pyproject.toml").read_text()
