"""The slash command, the shortcut, buttons and forms, each as a call on the desk."""

import logging
from collections.abc import Awaitable, Callable

from slack_sdk.webhook.async_client import AsyncWebhookClient

from askbot.contracts.adapter import Batch
from askbot.contracts.desk import Desk, Place, Request
from askbot.contracts.errors import AskbotError, NotAllowed, PlatformError
from askbot.contracts.messages import Quote, Text
from askbot.contracts.records import Who
from askbot.contracts.time import parse_span
from askbot.contracts.views import UNDER_WAY
from askbot.history.slack_format import post_id

from ..connection import Json
from . import forms, home
from .api import SDK_LOG
from .blocks import PREFIX, action_name, content
from .reader import Reader
from .workspace import Channel

log = logging.getLogger("askbot.slack")

_TROUBLE = "Something went wrong on my side. Please try again in a moment."
_ALSO = "\nThese work as commands too, like {0} stop. My Home tab shows what I hold about you."


class Interactions:
    def __init__(self, reader: Reader, desk: Desk, command: str) -> None:
        self.desk = desk
        self.account = reader.api.host.account
        self._command = "/" + command.removeprefix("/")
        self._reader = reader
        self._workspace = reader.workspace
        self._api = reader.api

    def owns(self, body: Json) -> bool:
        name = (
            body.get("callback_id")
            or next((action.get("action_id") for action in body.get("actions", ())), None)
            or body.get("view", {}).get("callback_id", "")
        )
        return body.get("command") == self._command or str(name).startswith(PREFIX)

    async def handle(self, body: Json) -> Json | None:
        """Returns what goes in the acknowledgement."""
        handlers: dict[str, Callable[[Who, Json], Awaitable[Json | str]]] = {
            "command": self._slash,
            "message_action": self._shortcut,
            "block_actions": self._button,
            "view_submission": self._form,
        }
        kind = body.get("type", "command")
        if kind not in handlers:
            return None
        who = Who(self.account, body.get("user_id") or body["user"]["id"])
        try:
            result = await handlers[kind](who, body)
        except PlatformError as error:
            log.warning("could not serve a %s: %s", kind, error)
            result = _TROUBLE
        except AskbotError as refusal:
            result = str(refusal)
        except Exception:
            log.exception("could not serve a %s", kind)
            result = _TROUBLE
        if not result or isinstance(result, dict):
            return result or None
        if kind == "view_submission":
            return forms.error(body["view"], result)
        if kind == "command":
            return content([Quote(result)])
        await self._whisper(body, result)
        return None

    async def show_late(self, body: Json, shown: Json) -> None:
        """Show what the acknowledgement could not wait for."""
        if "errors" in shown:
            await self._whisper(body, " ".join(shown["errors"].values()))
        else:
            await self._respond(body, shown)

    async def show_home(self, person: str) -> None:
        holdings = await self.desk.holdings(Who(self.account, person))
        view = home.view(holdings, self._command, self._api.host.now())
        await self._api.call("views.publish", user_id=person, view=view)

    async def _slash(self, who: Who, body: Json) -> Json | str:
        text = await self._words(body.get("text", ""))
        if (response := await self.desk.command(who, text)) is not None:
            is_help = text.lower() in ("", "help")
            return content([*response, *[Text(_ALSO.format(self._command))] * is_help])
        channel = await self._workspace.channel(body["channel_id"], fresh=True)
        place = self._place(channel)
        await self._request(who, Request(key=body["trigger_id"], question=text, place=place))
        return f"On it. I'll keep you posted {_where(place)}."

    async def _shortcut(self, who: Who, body: Json) -> str:
        message = body["message"]
        channel = await self._workspace.channel(body["channel"]["id"], fresh=True)
        theirs = message.get("user") != who.person
        if theirs and channel.private:
            return (
                "Someone else wrote that in private, so I won't pass it on. "
                f"Ask in your own words with {self._command}."
            )
        if not (question := await self._words(message.get("text", ""))):
            return "That message has no words to ask about."
        origin = post_id(channel.id, message["ts"])
        thread = post_id(channel.id, message.get("thread_ts", message["ts"]))
        place = self._place(channel, thread, origin)
        request = Request(
            key=f"{origin}:{who.person}" if place.direct else origin,
            question=question,
            place=place,
            origin=origin,
            author=message.get("user") if theirs else None,
        )
        inquiry = await self._request(who, request)
        try:
            state = (await self.desk.for_member(who).inquiry(inquiry)).state
        except NotAllowed:
            return "Someone has asked me about that already. The answer goes in its thread."
        if state not in (*UNDER_WAY, "waiting"):
            return f"I have finished with that one. To ask afresh, use {self._command}."
        return f"On it. I'll keep you posted {_where(place)}."

    def _place(
        self, channel: Channel, thread: str | None = None, origin: str | None = None
    ) -> Place:
        """In the channel if the bot follows it and no other organisation reads it."""
        if channel.member and not channel.external and self._workspace.is_read(channel):
            return Place(
                channel=channel.id, thread=thread, reply_to=origin, audience=channel.audience
            )
        return Place(direct=True)

    async def _request(self, who: Who, request: Request) -> int:
        """The desk judges the requester by their profile, so it gets today's."""
        profile = await self._workspace.profile(who.person)
        await self.desk.ingest(self.account, Batch(people=[profile]))
        return await self.desk.for_member(who).request(request)

    async def _button(self, who: Who, body: Json) -> str:
        action = body["actions"][0]
        name = action_name(action["action_id"])
        value = (action.get("selected_option") or action).get("value", "")
        if name == "edit":
            inquiry = await self.desk.for_member(who).inquiry(int(value))
            form = forms.revision(inquiry, self.desk.strategies(), self.account)
        elif name == "my-topics":
            form = forms.topics(await self.desk.holdings(who))
        elif name == "suggest":
            form = forms.suggestion(value)
        else:
            line = await self._press(who, name, value)
            if body.get("view", {}).get("type") != "home":
                return line
            await self.show_home(who.person)
            return ""
        await self._api.call("views.open", trigger_id=body["trigger_id"], view=form)
        return ""

    async def _press(self, who: Who, name: str, value: str) -> str:
        match name:
            case "my-stop":
                await self.desk.stop(who)
            case "my-start":
                await self.desk.start(who)
            case "my-snooze":
                await self.desk.snooze(who, parse_span(value))
            case "my-limit":
                await self.desk.set_limit(who, int(value) if value.isdecimal() else None)
            case "my-forget":
                await self.desk.forget(who)
            case _:
                return await self.desk.press(who, name, value)
        return ""

    async def _form(self, who: Who, body: Json) -> Json | str:
        view = body["view"]
        if view["callback_id"] == forms.TOPICS:
            wanted, unwanted = (forms.chosen_topics(view, one) for one in ("wanted", "unwanted"))
            await self.desk.set_topics(who, wanted, unwanted)
            await self.show_home(who.person)
            return ""
        if view["callback_id"] == forms.SUGGESTION:
            await self.desk.refer(who, view["private_metadata"], forms.suggested(view))
            return ""
        try:
            revision = forms.revised(view, self.account)
        except forms.BadField as bad:
            return forms.error(view, str(bad), bad.field)
        await self.desk.for_member(who).revise(int(view["private_metadata"]), revision)
        return ""

    async def _words(self, text: str) -> str:
        await self._reader.learn_names(text)
        return (await self._reader.words(text)).strip()

    async def _whisper(self, body: Json, line: str) -> None:
        """Show a line to one person, next to what they pressed."""
        shown, person = content([Quote(line)]), body["user"]["id"]
        if body["type"] == "message_action":  # the bot may not be in that channel
            await self._respond(body, shown)
            return
        channel = body.get("channel", {}).get("id") or await self._workspace.dm(person)
        message = body.get("message", {})
        thread = None if message.get("thread_ts") == message.get("ts") else message.get("thread_ts")
        await self._api.call(
            "chat.postEphemeral", channel=channel, user=person, thread_ts=thread, **shown
        )

    async def _respond(self, body: Json, shown: Json) -> None:
        hook = AsyncWebhookClient(body["response_url"], retry_handlers=[], logger=SDK_LOG)
        await hook.send_dict({**shown, "response_type": "ephemeral", "replace_original": False})


def _where(place: Place) -> str:
    if place.direct:
        return "in a direct message"
    return "in its thread" if place.thread else "in this channel"
