"""Plugins load by name, and only when something names them."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, Literal

from askbot.contracts.errors import InputError, no_such
from askbot.contracts.options import Options

from .explain import validate

if TYPE_CHECKING:
    from askbot.contracts.answers import AnswerKind, Reader
    from askbot.contracts.encoder import Encoder
    from askbot.contracts.strategy import Strategy, StrategySpec

Group = Literal["adapters", "strategies", "answers", "readers", "encoders", "chat_models"]
_NOUNS = {
    "adapters": "adapter",
    "strategies": "strategy",
    "answers": "answer kind",
    "readers": "reader",
    "encoders": "encoder",
    "chat_models": "chat model",
}


@cache
def installed(group: Group) -> Mapping[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=f"askbot.{group}")}


def load_plugin(group: Group, name: object, where: str = "") -> Any:
    """The class registered under a name. `where` is the file and key that named it."""
    if isinstance(name, type):
        return name
    name = str(name)
    prefix = f"{where}: " if where else ""
    entry = installed(group).get(name.strip().lower())
    if entry is None:
        raise InputError(f"{prefix}{no_such(_NOUNS[group], name, installed(group))}")
    try:
        return entry.load()
    except Exception as error:
        raise InputError(f"{prefix}the {_NOUNS[group]} '{name}' did not load: {error}") from error


def build_plugin(group: Group, spec: object, where: str = "") -> Any:
    """The plugin that a name or a table describes, or a plugin object as it is."""
    if isinstance(spec, Options):
        return spec
    if not isinstance(spec, Mapping):
        spec = {"name": spec}
    options = dict(spec)
    name = options.pop("name", "")
    return validate(load_plugin(group, name, where), options, where or str(name))


def load_strategy(spec: "StrategySpec", where: str = "") -> "Strategy":
    strategy: Strategy = build_plugin("strategies", spec, where)
    return strategy


def load_answer_kind(spec: "str | Mapping[str, Any] | AnswerKind", where: str = "") -> "AnswerKind":
    kind: AnswerKind = build_plugin("answers", spec, where)
    return kind


def load_reader(spec: "str | Mapping[str, Any] | Reader", where: str = "") -> "Reader":
    reader: Reader = build_plugin("readers", spec, where)
    return reader


def load_encoder(spec: "str | Mapping[str, Any] | Encoder", where: str = "") -> "Encoder | None":
    """None for the name `none`, which means searching by words alone."""
    if (spec.get("name") if isinstance(spec, Mapping) else spec) == "none":
        return None
    encoder: Encoder = build_plugin("encoders", spec, where)
    return encoder


@cache
def kind_named(name: str) -> "AnswerKind":
    """An answer kind with no options set, to word stored values. One that is gone reads as text."""
    plugin = load_plugin("answers", name if name in installed("answers") else "text")
    kind: AnswerKind = plugin.model_construct()
    return kind


def plugin_name(group: Group, plugin: object) -> str:
    """The name that a plugin object is registered under, or else its class's."""
    kind = type(plugin)
    for name, entry in installed(group).items():
        if entry.attr == kind.__name__ and kind.__module__.startswith(entry.module):
            return name
    return kind.__name__
