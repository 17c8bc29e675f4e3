"""Deliver a finished answer to another program."""

import hmac
import time
from base64 import b64encode

from msgspec.json import encode
from pydantic import SecretStr

from askbot.config.settings import Settings
from askbot.contracts.errors import Refused, RetryLater
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.time import iso
from askbot.contracts.views import InquiryView
from askbot.loop.context import digest

_TIMEOUT = 20


def address_of(url: SecretStr) -> str:
    """The ledger holds this, and never the URL, which is often a credential."""
    return digest(url.get_secret_value())


def payload(view: InquiryView, correction: int = 0) -> str:
    """It names nobody. For one inquiry, the highest `correction` is the result that stands."""
    return encode(
        {
            "inquiry": view.id,
            "campaign": view.campaign,
            "subject": view.subject,
            "question": view.question,
            "state": view.state,
            "closed_at": iso(view.closed_at or view.deadline),
            "asks": len(view.asked),
            "answer": view.answer,
            "questions_back": [
                {"id": one.id, "text": one.text} for one in view.questions_back if view.program
            ],
            "correction": correction,
        }
    ).decode()


async def post(settings: Settings, message: Message) -> Receipt:
    """At least once: a receiver can tell a repeat by its `Idempotency-Key`."""
    import aiohttp

    url, secret = _destination(settings, message)
    body = message.plain.encode()
    headers = {"Content-Type": "application/json", "Idempotency-Key": message.key}
    if secret:
        headers |= _signature(secret, message.key, body)
    try:
        async with aiohttp.request(
            "POST",
            url.get_secret_value(),
            data=body,
            headers=headers,
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(_TIMEOUT),
        ) as response:
            status = response.status
    except (aiohttp.ClientError, TimeoutError) as error:
        raise RetryLater(f"the webhook could not be reached: {type(error).__name__}") from None
    if status >= 300:
        failure = RetryLater if status in (408, 429) or status >= 500 else Refused
        raise failure(f"the webhook answered {status}")
    return Receipt(message.key)


def _destination(settings: Settings, message: Message) -> tuple[SecretStr, SecretStr | None]:
    """The address, and the secret to sign with. A program's name is in the message's `subject`."""
    if program := settings.programs.get(message.subject):
        hooks, secret = list(program.webhooks), program.webhook_secret
    else:
        hooks = [d.webhook for c in settings.campaigns.values() for d in c.deliver if d.webhook]
        secret = None
    url = next((hook for hook in hooks if address_of(hook) == message.channel), None)
    if url is None:
        raise Refused("that webhook is no longer configured")
    return url, secret


def _signature(secret: SecretStr, key: str, body: bytes) -> dict[str, str]:
    """The headers of Standard Webhooks."""
    now = str(int(time.time()))
    signed = hmac.digest(
        secret.get_secret_value().encode(), f"{key}.{now}.".encode() + body, "sha256"
    )
    signature = f"v1,{b64encode(signed).decode()}"
    return {"webhook-id": key, "webhook-timestamp": now, "webhook-signature": signature}
