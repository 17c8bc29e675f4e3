"""Read the configuration file, with the environment and `.env` laid over it."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from askbot.contracts.errors import InputError
from askbot.contracts.options import TYPED

from .environment import overlay, read_variables
from .explain import validate
from .settings import JOURNAL, Settings

MAX_BYTES = 2**20
_SQLITE = "sqlite:///"


def load_settings(path: str | Path, environment: bool = True) -> Settings:
    """Paths in the file are relative to the file."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a configuration may be 1 MB at most")
        values = tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
        variables = read_variables(path.parent / ".env") if environment else {}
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
    sources = overlay(values, variables)
    _anchor(values, path.parent.resolve())
    try:
        return validate(Settings, values, f"{path}:", context=TYPED)
    except InputError as error:
        key = str(error).removeprefix(f"{path}: ").partition(":")[0]
        for added, name in reversed(sources.items()):
            if f"{key}.".startswith(f"{added}."):
                raise InputError(f"{error} (It comes from {name}.)") from None
        raise


def _stray_character(text: str, error: str) -> str:
    """Curly quotes and no-break spaces come with pasted text, and look like the right thing."""
    place = re.search(r"line (\d+), column (\d+)", error)
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if character.isascii():
        return ""
    return f"; retype the {unicodedata.name(character, 'character').lower()} there as a plain one"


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
