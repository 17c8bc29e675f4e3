"""What is particular to a program's requests: its key's limits, and its webhook."""

from msgspec.structs import replace

from askbot.contracts.desk import Request
from askbot.contracts.errors import InputError, NotAllowed, OverLimit
from askbot.contracts.time import DAY
from askbot.ledger import Connection, inquiries, keys
from askbot.ledger.rows import Brief
from askbot.loop.ask.webhooks import address_of
from askbot.loop.context import Loop


def audience_of(program: str) -> str:
    return f"program/{program}"


def with_key_rules(db: Connection, loop: Loop, request: Request, brief: Brief) -> Brief:
    """The brief as the program's key allows it. Raises if the key may not ask this now."""
    key, now = keys.named(db, request.program), loop.clock()
    if key is None:
        raise NotAllowed("That key has been revoked.")
    today = inquiries.opened_for(db, audience_of(key.name), now - DAY)
    if len(today) >= key.per_day:
        wait = today[0] + DAY - now if today else DAY
        raise OverLimit(f"this key may open {key.per_day} inquiries a day", wait)
    program = loop.settings.programs.get(key.name)
    listed = {url.get_secret_value(): url for url in program.webhooks} if program else {}
    if request.webhook is not None and request.webhook not in listed:
        raise InputError(f"webhook: the owner has not listed it in programs.{key.name}.webhooks")
    return replace(
        brief,
        program=key.name,
        program_owner=key.owner,
        review=("people",) if key.needs_approval else (),
        webhook=address_of(listed[request.webhook]) if request.webhook else None,
    )
