"""Find the secrets in settings and plugins, so that they can be kept out of logs and rows."""

from collections.abc import Iterator, Mapping

from pydantic import BaseModel, SecretBytes, SecretStr


def secrets_in(value: object) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, SecretBytes):
        yield value.get_secret_value().decode(errors="replace")
    elif isinstance(value, BaseModel):
        yield from secrets_in(vars(value))
    elif isinstance(value, Mapping | tuple | list | set | frozenset):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from secrets_in(item)
