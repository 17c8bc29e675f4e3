"""Turn a failed validation into one message that names the key and the cure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from askbot.contracts.errors import InputError, suggest

M = TypeVar("M", bound=BaseModel)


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
        raise InputError(f"{place.rstrip('.: ')}: {_problem(model, error, also)}") from None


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
