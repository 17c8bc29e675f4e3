"""Starter configurations."""

import os
from importlib.resources import as_file, files
from pathlib import Path

from askbot.config.loading import load_settings
from askbot.config.settings import Settings
from askbot.contracts.errors import InputError, suggest

_FOLDER = files("askbot.templates") / "starters"


def starter_settings() -> Settings:
    with as_file(_FOLDER / "askbot.toml") as path:
        return load_settings(path, environment=False)


def write_starter(path: Path, platform: str = "mock") -> None:
    """The file may come to hold tokens, so only its owner can read it."""
    names = [entry.name.removesuffix(".account") for entry in _FOLDER.iterdir()]
    if f"{platform}.account" not in (entry.name for entry in _FOLDER.iterdir()):
        hint = suggest(platform, [name for name in names if "." not in name])
        raise InputError(f"--platform: there is no starter for '{platform}'. {hint}")
    mock, account = (
        (_FOLDER / f"{name}.account").read_text("utf-8") for name in ("mock", platform)
    )
    text = (_FOLDER / "askbot.toml").read_text("utf-8").replace(mock, account)
    if platform != "twitter":  # which lets a bot poll nobody
        pulse = (_FOLDER / "pulse.campaign").read_text("utf-8")
        if platform == "discourse":
            pulse = pulse.replace('channel = "general"', 'group = "trust_level_2"')
        text = text.replace("# Ad hoc questions", f"{pulse}# Ad hoc questions")
    if platform != "mock":  # real people: a person approves everything, to begin with
        text = text.replace("review = []", 'review = ["people", "question", "answer"]')
    try:
        with open(path, "x", encoding="utf-8", opener=lambda p, f: os.open(p, f, 0o600)) as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path}: it is there already; name another with -c") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
