"""Remove the plugins' secrets that askbot 0.1 stored with each inquiry."""

from contextlib import suppress

from msgspec.structs import replace

from askbot.config.plugins import Group
from askbot.contracts.errors import InputError
from askbot.ledger import Connection, inquiries
from askbot.ledger.rows import Inquiry
from askbot.loop.context import Loop
from askbot.loop.plugin_specs import Spec


async def scrub_secrets(loop: Loop) -> None:
    """No migration can do it: only a plugin knows which option is secret."""
    if cleaned := await loop.ledger.read(_cleaned, loop):
        await loop.ledger.write(_store, cleaned)
        await loop.ledger.scrub()


def _cleaned(db: Connection, loop: Loop) -> list[Inquiry]:
    known: dict[tuple[Group, str], Spec] = {}

    def without_secrets(group: Group, spec: Spec) -> Spec:
        if (key := (group, repr(spec))) not in known:
            known[key] = spec
            if isinstance(spec, dict) and "object" not in spec:
                with suppress(InputError):  # its plugin is no longer installed
                    if "object" in (reference := loop.plugins.store(group, spec)):
                        known[key] = reference
        return known[key]

    cleaned = []
    for inquiry in inquiries.with_plugin_options(db):
        answer = without_secrets("answers", inquiry.brief.answer)
        strategy = without_secrets("strategies", inquiry.brief.strategy)
        if (answer, strategy) != (inquiry.brief.answer, inquiry.brief.strategy):
            brief = replace(inquiry.brief, answer=answer, strategy=strategy)
            shortfall = inquiry.shortfall and loop.redact(inquiry.shortfall)
            cleaned.append(replace(inquiry, brief=brief, shortfall=shortfall))
    return cleaned


def _store(db: Connection, cleaned: list[Inquiry]) -> None:
    for inquiry in cleaned:
        inquiries.change(db, inquiry.id, brief=inquiry.brief, shortfall=inquiry.shortfall)
