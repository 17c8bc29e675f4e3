"""Check HTTP traffic against a service's published API description (Swagger 2, OpenAPI 3)."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match


class Spec:
    """A published description, and the ways in which it is known to be out of date.

    `undocumented` names what the service has and the file lacks or mistypes: path templates,
    parameters and object keys. `relax` names schema keywords to ignore in responses, such as
    "required" or "additionalProperties".
    """

    def __init__(self, file, undocumented=(), relax=()):
        self.undocumented = frozenset(undocumented)
        self.document = _load(file, self.undocumented, frozenset())
        self.lenient = _load(file, self.undocumented, frozenset(relax))
        self.templates = sorted(
            (*self.document["paths"], *(name for name in self.undocumented if name[0] == "/")),
            key=lambda template: (template.count("{"), -len(template)),
        )

    def request_faults(self, method, path, query, body):
        """`body` is parsed JSON or form fields. Swagger 2 services take either in any place."""
        template = self._template(path)
        if template in self.undocumented:
            return []
        operation = self._operation(self.document, template, method)
        if operation is None:
            return ["the spec has no such operation"]
        declared = {
            parameter["name"]: parameter
            for parameter in map(self._resolve, operation.get("parameters", ()))
            if parameter["in"] not in ("path", "header")
        }
        faults, given = [], dict(query)
        if "swagger" in self.document:
            given |= body or {}
            declared.pop("token", None)  # it travels in a header
        elif body is not None:
            schema = _json_schema(self._resolve(operation.get("requestBody", {})))
            faults += _faults(self.document, schema, body) if schema else ["unexpected body"]
        for name, parameter in declared.items():
            if parameter.get("required") and name not in {*given, *self.undocumented}:
                faults.append(f"missing parameter {name}")
        for name in given.keys() - self.undocumented:
            if name not in declared:
                faults.append(f"unknown parameter {name}")
                continue
            schema = self._resolve(declared[name].get("schema") or {"type": declared[name]["type"]})
            value = _typed(given[name], schema.get("type"))
            faults += [f"{name}: {fault}" for fault in _faults(self.document, schema, value)]
        return faults

    def response_faults(self, method, path, status, body):
        template = self._template(path)
        operation = self._operation(self.lenient, template, method)
        if operation is None or template in self.undocumented:
            return []
        schema = _json_schema(operation["responses"].get(str(status), {}))
        return _faults(self.lenient, schema, body) if schema else []

    def _template(self, path):
        path = path.removeprefix(self.document.get("basePath", ""))
        return next((each for each in self.templates if _pattern(each).fullmatch(path)), None)

    def _operation(self, document, template, method):
        methods = document["paths"].get(template, {})
        if "swagger" in document:  # Slack takes GET or POST for every method
            return next(iter(methods.values()), None)
        return methods.get(method.lower())

    def _resolve(self, node):
        while "$ref" in node:
            steps, node = node["$ref"].split("/")[1:], self.document
            for step in steps:
                node = node[step]
        return node


@cache
def _pattern(template):
    return re.compile("[^/]+".join(map(re.escape, re.split(r"\{\w+\}", template))))


@cache
def _load(file, undocumented, relax):
    def adjust(node):
        if isinstance(node.get("items"), list):  # Slack's way to write a union
            node["anyOf"] = node.pop("items")
        if node.get("nullable") is True and isinstance(node.get("type"), str):
            node["type"] = [node["type"], "null"]
        if isinstance(node.get("properties"), dict) and node.keys() & {"type", "required"}:
            node["properties"] |= dict.fromkeys(undocumented, True)
        return {key: value for key, value in node.items() if key not in relax}

    return json.loads(file.read_bytes(), object_hook=adjust)


def _json_schema(part):
    return part.get("schema") or part.get("content", {}).get("application/json", {}).get("schema")


def _typed(value, kind):
    """A parameter's value as its schema sees it: on the wire all are text."""
    if not isinstance(value, str):
        return json.dumps(value) if kind == "string" else value
    if kind == "array":
        return value.split(",")
    if kind == "boolean":
        return {"true": True, "false": False, "1": True, "0": False}.get(value, value)
    if kind in ("integer", "number") and re.fullmatch(r"-?\d+(\.\d+)?", value):
        return float(value)
    return value


def _faults(document, schema, value):
    shared = {key: document[key] for key in ("components", "definitions") if key in document}
    error = best_match(Draft202012Validator({**schema, **shared}).iter_errors(value))
    return [f"{error.json_path}: {error.message[:300]}"] if error else []
