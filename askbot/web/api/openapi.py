"""The OpenAPI 3.1 description, generated from the table of routes."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import models_json_schema

from . import shapes
from .routes import ROUTES, Route

PREFIX = "/api/v1"
IDEMPOTENCY_KEY = r"^[!-~]{1,200}$"
_PROBLEMS = {
    "400": "The input is wrong. `field` names where.",
    "401": "The key is missing, wrong or revoked.",
    "404": "This key has no such inquiry.",
    "409": "It cannot be done now.",
    "413": "The body is too large.",
    "429": "A limit is reached. `Retry-After` says for how long.",
    "503": "The ledger or a platform is unavailable.",
}


@cache
def description() -> dict[str, Any]:
    bodies = [route.takes for route in ROUTES if route.takes and route.method == "POST"]
    models: list[type[BaseModel]] = [*bodies, *(route.gives for route in ROUTES), shapes.Problem]
    _, schemas = models_json_schema(
        [(model, "validation") for model in models], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, dict[str, Any]] = {}
    for route in ROUTES:
        paths.setdefault(PREFIX + route.path, {})[route.method.lower()] = _operation(route)
    return {
        "openapi": "3.1.0",
        "info": {"title": "askbot", "version": version("askbot-crowd")},
        "security": [{"key": []}],
        "paths": paths,
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route) -> dict[str, Any]:
    responses = {"200": {"description": route.summary, **_json(route.gives)}}
    for status, meaning in _PROBLEMS.items():
        responses[status] = {"description": meaning, **_json(shapes.Problem)}
    parameters, body = [], {}
    if "{id}" in route.path:
        parameters.append(_parameter("id", "path", TypeAdapter(shapes.Id).json_schema(), True))
    if route.idempotency_key:
        about = "Repeat it, and nothing new is opened."
        schema = {"type": "string", "pattern": IDEMPOTENCY_KEY, "description": about}
        parameters.append(_parameter("Idempotency-Key", "header", schema, False))
    if route.takes and route.method == "GET":
        query = route.takes.model_json_schema()
        for name, schema in query["properties"].items():
            parameters.append(_parameter(name, "query", schema, name in query.get("required", ())))
    elif route.takes:
        body = {"requestBody": {"required": True, **_json(route.takes)}}
    names = {"operationId": route.handler.__name__, "summary": route.summary}
    return {**names, "parameters": parameters, **body, "responses": responses}


def _parameter(name: str, place: str, schema: dict[str, Any], required: bool) -> dict[str, Any]:
    return {"name": name, "in": place, "required": required, "schema": schema}


def _json(model: type[BaseModel]) -> dict[str, Any]:
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    return {"content": {"application/json": {"schema": schema}}}
