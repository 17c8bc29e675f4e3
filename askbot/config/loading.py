"""Read the configuration file, with the environment and `.env` laid over it."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from askbot.contracts.errors import InputError
from askbot.contracts.options import TYPED

from .explain import validate
from .settings import JOURNAL, Settings

MAX_BYTES = 2**20
_PREFIX = "ASKBOT_"
_SQLITE = "sqlite:///"


def load_settings(path: str | Path, environment: bool = True) -> Settings:
    """Paths in the file are relative to the file."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a configuration may be 1 MB at most")
        values = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        variables = {**dotenv_values(path.parent / ".env", encoding="utf-8-sig"), **os.environ}
    except FileNotFoundError:
        raise InputError(f"{path}: no such file; `askbot init` writes a starter") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: save it, and any .env beside it, as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid TOML: {error}{_stray_character(text, str(error))}"
        ) from None
    _overlay(values, variables if environment else {})
    _anchor(values, path.parent.resolve())
    return validate(Settings, values, f"{path}:", context=TYPED)


def _stray_character(text: str, error: str) -> str:
    """Curly quotes and no-break spaces come with pasted text, and look like the right thing."""
    place = re.search(r"line (\d+), column (\d+)", error)
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if character.isascii():
        return ""
    return f"; retype the {unicodedata.name(character, 'character').lower()} there as a plain one"


def _overlay(values: dict[str, Any], variables: Mapping[str, str | None]) -> None:
    """`ASKBOT_CAMPAIGNS__SECURITY_WAIT__WANT` reaches `campaigns.security-wait.want`."""
    for name, text in sorted(variables.items()):
        *tables, key = steps = name.removeprefix(_PREFIX).lower().split("__")
        if not name.startswith(_PREFIX) or text is None or steps[0] not in Settings.model_fields:
            continue
        table = values
        for step in tables:
            table = table.setdefault(_spelling(step, table), {})
            if not isinstance(table, dict):
                raise InputError(f"{name}: '{step}' is not a table")
        try:
            value = tomllib.loads(f"v = {text}")["v"] if text.startswith(("[", "{")) else text
        except tomllib.TOMLDecodeError:
            value = text
        table[_spelling(key, table)] = value


def _spelling(step: str, table: Mapping[str, Any]) -> str:
    return next((key for key in table if key.lower().replace("-", "_") == step), step)


def _anchor(values: dict[str, Any], folder: Path) -> None:
    """Make every path absolute: the database's, the journal's, and any `model` or `links`."""
    database = str(values.get("database", f"{_SQLITE}askbot.db"))
    if database.startswith(_SQLITE) and not database.endswith(":memory:"):
        values["database"] = f"{_SQLITE}{folder / Path(database[len(_SQLITE) :]).expanduser()}"
    if database.startswith("postgres"):
        values.setdefault("consent_journal", JOURNAL)
    tables = [values]
    while tables:
        table = tables.pop()
        for key, value in table.items():
            if isinstance(value, dict) and key != "subjects":
                tables.append(value)
            elif key in ("model", "links", "consent_journal") and isinstance(value, str):
                table[key] = str(folder / Path(value).expanduser())
