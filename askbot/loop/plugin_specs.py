"""Strategies and answer kinds as a brief stores them, and back."""

import os
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

from askbot.config.plugins import Group, build_plugin, installed, plugin_name
from askbot.config.secrets import secrets_in
from askbot.contracts.options import Options

Spec = str | dict[str, Any]


class PluginSpecs:
    """A plugin is stored as its name and options, so that any process can build it again.

    One that cannot be, because it is not installed or holds a secret or a model, stays in this
    process and is stored as a reference. After a restart the configured one takes its place.
    """

    def __init__(self) -> None:
        self.secrets: set[str] = set()  # of every plugin seen, to be kept out of logs
        self._held: dict[str, Options] = {}
        self._salt = os.urandom(16)

    def store(self, group: Group, plugin: object, where: str = "") -> Spec:
        built = build_plugin(group, plugin, where)
        secrets = list(secrets_in(built))
        self.secrets |= set(secrets)
        if isinstance(plugin, str):
            return plugin
        name = plugin_name(group, built)
        options = built.model_dump(exclude_unset=True, warnings=False)
        is_its_class = name in installed(group) and installed(group)[name].load() is type(built)
        if is_its_class and _is_plain(options):
            return {"name": name, **options}
        # A repr hides secrets, yet two plugins may differ in nothing else.
        identity = "".join((repr(built), *secrets)).encode(errors="replace")
        key = blake2b(identity, digest_size=12, key=self._salt if secrets else b"").hexdigest()
        self._held[key] = built
        return {"name": name, "object": key}

    def load(self, group: Group, spec: Spec, configured: object) -> Any:
        if isinstance(spec, dict) and "object" in spec:
            return self._held.get(spec["object"]) or build_plugin(group, configured)
        return build_plugin(group, spec)


def _is_plain(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and _is_plain(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, str | int | float)
