"""Turn a failed validation into one message that names the key and the cure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from askbot.contracts.errors import InputError, suggest

M = TypeVar("M", bound=BaseModel)
PREFIX = "ASKBOT_"
_TABLES = ("accounts", "campaigns", "requests", "search")  # those that hold plugins' options


def variable_name(*path: str) -> str:
    """The environment variable that sets a key."""
    return PREFIX + "__".join(path).upper().replace("-", "_")


def validate(
    model: type[M],
    values: Mapping[str, Any],
    where: str,
    also: Iterable[str] = (),
    context: object = None,
) -> M:
    """`where` is a file (`askbot.toml:`) or the key of the table that is being read.

    `also` names keys of the same table that something else reads.
    """
    try:
        return model.model_validate(values, context=context)
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        key = ".".join(str(step) for step in error["loc"])
        place = f"{where} {key}" if where.endswith(":") else f"{where}.{key}"
        problem = _problem(model, error, also)
        path = place.rpartition(" ")[2].split(".")
        if error["type"] == "missing" and _is_secret(model, key) and path[0] in _TABLES:
            name = variable_name(*path)
            problem = f"this secret is required; set {name} in the environment or in .env."
        raise InputError(f"{place.rstrip('.: ')}: {problem}") from None


def _is_secret(model: type[BaseModel], key: str) -> bool:
    return key in model.model_fields and model.model_fields[key].annotation is SecretStr


def _problem(model: type[BaseModel], error: ErrorDetails, also: Iterable[str]) -> str:
    match error["type"]:
        case "extra_forbidden":
            *table, key = error["loc"]
            return f"unknown key. {suggest(str(key), [*_keys_at(model, table), *also])}"
        case "missing":
            return "this key is required; add it."
        case _:
            return error["msg"].removeprefix("Value error, ").replace("Input should", "it should")


def _keys_at(model: type[BaseModel], path: Sequence[int | str]) -> list[str]:
    steps = iter(path)
    for step in steps:
        if field := model.model_fields.get(str(step)):
            model = next(_models_in(field.annotation), model)
            if get_origin(field.annotation) is dict:
                next(steps, None)  # the user's own name for an account or a campaign
    return list(model.model_fields)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and not get_args(annotation):
        if issubclass(annotation, BaseModel):
            yield annotation
        return
    for argument in get_args(annotation):
        yield from _models_in(argument)
