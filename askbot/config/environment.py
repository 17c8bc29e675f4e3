"""Settings from the environment and `.env`. A variable that would do nothing is an error."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from dotenv.parser import parse_stream
from pydantic import BaseModel

from askbot.contracts.errors import InputError, suggest

from .explain import PREFIX, variable_name
from .settings import Limits, Settings

# Lists that may be written `a,b`. A regular expression may hold commas, so `regex` is not one.
_LISTS = re.compile(
    r"limits\.(never_ask|quiet_days)|requests\.accounts|.*\.(private_)?channels"
    r"|.*\.(choices|review|audience\.people)|.*\.watch\.(any|all|none|subjects\..*)"
)
# Whatever begins like this is meant as a setting. Other names may be another program's.
_MEANT = re.compile(r".*__|(LIMIT|ACCOUNT|CAMPAIGN|REQUEST)S?_")


def read_variables(dotenv: Path) -> dict[str, str]:
    """The environment over `.env`, whose values are taken as written: a token may hold `${`."""
    variables = {}
    if dotenv.is_file() or dotenv.is_fifo():
        with dotenv.open(encoding="utf-8-sig") as file:
            for line in parse_stream(file):
                text = line.original.string
                number = line.original.line + text[: -len(text.lstrip())].count("\n")
                if line.key and line.value is not None:
                    variables[line.key] = line.value
                    table, nested, _ = line.key.lower().partition("__")
                    if nested and table in Settings.model_fields:
                        raise InputError(f"{dotenv}, line {number}: begin the name with {PREFIX}")
                elif (line.error or line.key) and PREFIX in text.upper():
                    raise InputError(f"{dotenv}, line {number}: write it as NAME=value")
    return variables | dict(os.environ)


def overlay(values: dict[str, Any], variables: Mapping[str, str]) -> dict[str, str]:
    """Lay variables over the file's values. Returns the variable behind each key that it added.

    `ASKBOT_CAMPAIGNS__SECURITY_WAIT__WANT` reaches `campaigns.security-wait.want`.
    """
    sources = {}
    for name, text in sorted(variables.items()):
        if not name.upper().startswith(PREFIX):
            continue
        *tables, last = steps = name[len(PREFIX) :].lower().split("__")
        if steps[0] not in Settings.model_fields:
            _refuse_if_misspelt(name)
            continue
        table, path = values, []
        for step in tables:
            path.append(key := _spelling(step, table))
            if key not in table and len(path) == 2:  # an account or a campaign that the file lacks
                sources[".".join(path)] = name
            table = table.setdefault(key, {})
            if not isinstance(table, dict):
                raise InputError(f"{name}: '{step}' is not a table")
        dotted = ".".join([*path, key := _spelling(last, table)])
        table[key], sources[dotted] = _value(name, text, bool(_LISTS.fullmatch(dotted))), name
    return sources


def _value(name: str, text: str, is_list: bool) -> object:
    if text.startswith(("[", "{")):
        try:
            return tomllib.loads(f"v = {text}")["v"]
        except tomllib.TOMLDecodeError:
            if is_list:
                raise InputError(f'{name}: write a list as a,b or as ["a", "b"]') from None
    return text.split(",") if is_list else text


def _spelling(step: str, table: Mapping[str, Any]) -> str:
    return next((key for key in table if key.lower().replace("-", "_") == step), step)


def _refuse_if_misspelt(name: str) -> None:
    given = name[len(PREFIX) :].upper()
    known = {"_".join(path).upper(): path for path in _paths(Settings)}
    known |= {key.upper(): ("limits", key) for key in Limits.model_fields}
    if close := get_close_matches(given, known, n=1, cutoff=0.87):
        raise InputError(f"{name} sets nothing. Did you mean {variable_name(*known[close[0]])}?")
    if _MEANT.match(given):
        table = given.strip("_").partition("_")[0].lower()
        cure = suggest(table, Settings.model_fields)
        if table in Settings.model_fields:
            cure = f"Put two underscores between its parts, as in {PREFIX}LIMITS__ASKS_PER_DAY."
        raise InputError(f"{name} sets nothing. {cure}")


def _paths(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for key, field in model.model_fields.items():
        if isinstance(kind := field.annotation, type) and issubclass(kind, BaseModel):
            yield from ((key, *path) for path in _paths(kind))
        else:
            yield (key,)
