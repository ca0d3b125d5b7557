"""The OpenAPI document, in a form from which stock generators write clients that work.

Routes and schemas are ordinary FastAPI and pydantic. Each step here rewrites the whole document,
so a new schema needs nothing. The JSON on the wire is not affected.
"""

from copy import deepcopy
from functools import cache

from fastapi import FastAPI

from partita_service.openapi.extensibility import open_reply_schemas
from partita_service.openapi.naming import name_enums, name_unions
from partita_service.openapi.normalisation import (
    hide_nested_unions,
    normalise_operations,
    normalise_schemas,
    remove_complex_defaults,
)
from partita_service.openapi.traversal import Schema
from partita_workers.resources import ProblemDetails


def install_document(app: FastAPI) -> None:
    """Replace `app.openapi`, which builds the document that `/openapi.json` serves."""
    build_fastapi_document = app.openapi

    @cache
    def get_document() -> Schema:
        return rewrite_document(build_fastapi_document())

    app.openapi = get_document  # type: ignore[method-assign]


def rewrite_document(fastapi_document: Schema) -> Schema:
    document = deepcopy(fastapi_document)
    add_undeclared_parts(document)
    normalise_operations(document)
    normalise_schemas(document)
    name_enums(document)
    name_unions(document)
    remove_complex_defaults(document)
    open_reply_schemas(document)
    hide_nested_unions(document)
    components = document["components"]
    components["schemas"] = dict(sorted(components["schemas"].items()))
    return document


def add_undeclared_parts(document: Schema) -> None:
    """Add what routes cannot declare: the ProblemDetails schema, and optional bearer auth."""
    document["components"]["schemas"]["ProblemDetails"] = ProblemDetails.model_json_schema()
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{}, {"key": []}]
    # FastAPI emits only `itemSchema`, which is not valid in this OpenAPI 3.1 document.
    events_response = document["paths"]["/jobs/{job_id}/events"]["get"]["responses"]["200"]
    events_response["content"] = {"text/event-stream": {"schema": {}}}
