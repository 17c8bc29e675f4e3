"""Keycap reactions, which stand in for buttons.

Each counts against the server's limit on messages, so they are added in the background, from the
half of the burst that messages have left. One that is never added can still be typed.
"""

import asyncio
import logging
import time
from contextlib import suppress
from uuid import uuid4

from askbot.contracts.errors import PlatformError, Refused, RetryLater
from askbot.contracts.messages import Message

from ..connection import BREATHER, Json
from .api import Api, path

log = logging.getLogger("askbot.matrix")

LABELS = "askbot.labels"  # the content key that says what each keycap stands for
KEYCAPS = [f"{digit}\ufe0f\u20e3" for digit in range(1, 10)]
_BURST, _RESERVED = 10, 5  # Synapse's default burst, and how much of it is left to messages
_LULL = 0.5  # seconds after a message in which the next may follow
_TRIES = 3


def labels(message: Message) -> list[str]:
    offered = [a for a in message.actions if message.numbered or a.name == "vote"]
    return [action.label for action in offered[: len(KEYCAPS)]]


def label_for(key: str, content: Json) -> str | None:
    """Some apps leave out the keycap's variation selector."""
    offered = content.get("m.new_content", content).get(LABELS, ())
    return dict(zip(KEYCAPS, offered, strict=False)).get("\ufe0f".join(key.replace("\ufe0f", "")))


class Reactions:
    def __init__(self, api: Api) -> None:
        self.api = api
        self._gap = 60 / api.options.messages_per_minute
        self._full_at = 0.0  # when the server's allowance will be whole again, by our own count
        self._quiet_at = 0.0
        self._wanted: dict[tuple[str, str], int] = {}  # how many keycaps, by room and message
        self._task: asyncio.Task[None] | None = None

    def count_message(self) -> None:
        self._spend()
        self._quiet_at = time.monotonic() + _LULL

    def show(self, room: str, event: str, count: int) -> None:
        """Have exactly the first `count` keycaps on that message, soon."""
        self._wanted[room, event] = count
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            with suppress(asyncio.CancelledError):
                await self._task

    def _spend(self) -> None:
        now = time.monotonic()
        self._full_at = min(max(self._full_at, now) + self._gap, now + _BURST * self._gap)

    async def _work(self) -> None:
        failures = 0
        while self._wanted:
            spare_at = self._full_at - (_BURST - _RESERVED - 1) * self._gap
            if (wait := max(spare_at, self._quiet_at) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
                continue
            target, count = next(reversed(self._wanted.items()))  # the newest is being looked at
            try:
                done, failures = await self._step(*target, count), 0
            except PlatformError as error:
                log.info("%s: a reaction was not added: %s", self.api.host.account, error)
                failures += 1
                done = isinstance(error, Refused) or failures >= _TRIES
                asked_for = error.seconds if isinstance(error, RetryLater) else None
                self._quiet_at = time.monotonic() + (asked_for or 0) + BREATHER
            if done and self._wanted[target] == count:
                del self._wanted[target]

    async def _step(self, room: str, event: str, count: int) -> bool:
        """Add or remove one keycap. True if there was nothing left to do."""
        bot, where = (await self.api.me()).user, path("v1/rooms", room, "relations", event)
        found = await self.api.call("GET", f"{where}/m.annotation", limit=100)
        shown = {
            reaction["content"]["m.relates_to"]["key"]: reaction["event_id"]
            for reaction in found["chunk"]
            if reaction["sender"] == bot and reaction["content"]
        }
        if missing := [key for key in KEYCAPS[:count] if key not in shown]:
            action = "send", "m.reaction"
            body = {
                "m.relates_to": {"rel_type": "m.annotation", "event_id": event, "key": missing[0]}
            }
        elif surplus := [shown[key] for key in KEYCAPS[count:] if key in shown]:
            action, body = ("redact", surplus[0]), {}
        else:
            return True
        self._spend()
        await self.api.call("PUT", path("v3/rooms", room, *action, uuid4().hex), body)
        return False
