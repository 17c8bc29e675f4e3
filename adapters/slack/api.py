"""Slack's Web API: paced, tried once, and with its errors sorted into askbot's four kinds."""

import logging
from collections.abc import Mapping, Set
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from askbot.contracts.adapter import Host
from askbot.contracts.errors import (
    AccountUnusable,
    OutcomeUnknown,
    PlatformError,
    Refused,
    RetryLater,
)

from ..connection import Json, seconds, throttled
from .options import SlackOptions

# At lower levels the SDK logs people's messages and the socket's secret address.
SDK_LOG = logging.getLogger("askbot.slack.sdk")
SDK_LOG.setLevel(logging.WARNING)

POST = "chat.postMessage"
_CALLS_A_MINUTE = {  # Slack's tiers 2 and 4; every other method that we use is in tier 3
    **dict.fromkeys(("conversations.list", "users.list", "usergroups.list"), 20),
    **dict.fromkeys(("auth.test", "users.info", "conversations.members"), 100),
    **dict.fromkeys(("chat.postEphemeral", "views.open", "views.publish"), 100),
    **dict.fromkeys(
        ("files.info", "files.getUploadURLExternal", "files.completeUploadExternal"), 100
    ),
}
_THROTTLED = {"ratelimited", "rate_limited", "message_limit_exceeded"}
_PASSING = {"service_unavailable", "request_timeout", "org_login_required", "team_added_to_org"}
_PARTLY_DONE = {"fatal_error", "internal_error", ""}
_UNUSABLE = {
    *("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"),
    *("not_allowed_token_type", "team_access_not_granted", "accesslimited"),
    "messages_tab_disabled",
}
_MEANINGS = {
    "restricted_action": "the workspace does not let the bot post there",
    "restricted_action_read_only_channel": "the channel is read-only",
    "restricted_action_thread_only_channel": "the channel takes only replies in threads",
    "restricted_action_non_threadable_channel": "the channel takes no replies in threads",
    "restricted_action_thread_locked": "the thread is locked",
    "is_archived": "the channel is archived",
    "not_in_channel": "the bot is not in the channel",
    "ekm_access_denied": "an administrator has revoked access to it",
}


class Rejected(Refused):
    def __init__(self, method: str, code: str) -> None:
        why = f"{_MEANINGS[code]} ({code})" if code in _MEANINGS else code
        super().__init__(f"Slack refused {method}: {why}")
        self.code = code


class MissingScope(AccountUnusable):
    """Fatal, except for what the bot can do without."""


class Failed(RetryLater):
    """Slack took the request and failed on it, which one bad conversation can cause."""


def next_page(page: Json) -> str:
    """Empty at the end. A short page is not the end."""
    return str((page.get("response_metadata") or {}).get("next_cursor") or "")


class Api:
    def __init__(self, options: SlackOptions, host: Host) -> None:
        self.host = host
        self.granted: set[str] | None = None  # the bot's scopes, once Slack has named them
        # The default retry handler posts twice. Each call also gets a connection of its own:
        # a send on a kept one that has gone stale would have an unknown outcome.
        self.client = AsyncWebClient(
            options.bot_token.get_secret_value(), options.api_url, retry_handlers=[], logger=SDK_LOG
        )

    def has_scopes(self, scopes: Set[str]) -> bool:
        return self.granted is None or scopes <= self.granted

    async def call(self, method: str, **arguments: Any) -> Json:
        answer = (await self.respond(method, **arguments)).data
        assert isinstance(answer, dict)
        return answer

    async def maybe(self, method: str, **arguments: Any) -> Json:
        """The answer, or an empty one if Slack will not show this to the bot."""
        try:
            return await self.call(method, **arguments)
        except (Rejected, MissingScope):
            return {}

    async def every(self, method: str, key: str, **arguments: Any) -> list[Any]:
        """The items of all pages."""
        items: list[Any] = []
        cursor = None
        while True:
            page = await self.call(method, limit=999, cursor=cursor, **arguments)
            items += page.get(key) or ()
            if not (cursor := next_page(page)):
                return items

    async def respond(self, method: str, **arguments: Any) -> AsyncSlackResponse:
        given = {name: value for name, value in arguments.items() if value is not None}
        if method == POST:
            endpoint = f"{method} {given['channel']}"
            await self.host.pace(endpoint, 1.0, burst=3)
        else:
            endpoint, allowance = method, _CALLS_A_MINUTE.get(method, 50)
            await self.host.pace(endpoint, 60 / allowance, burst=allowance)
        try:
            if method.startswith(("chat.", "views.")):
                response = await self.client.api_call(method, json=given)
            else:
                response = await self.client.api_call(method, params=given)
        except SlackApiError as error:
            self._note_scopes(method, error.response.headers)
            failure = await self._explain(method, endpoint, error.response)
        except aiohttp.ClientConnectorError as error:
            failure = RetryLater(f"could not connect to Slack at {error.host}")
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            failure = _in_doubt(method, type(error).__name__)
        else:
            self._note_scopes(method, response.headers)
            return response
        raise failure  # unchained, because the SDK's errors hold the request's token

    def _note_scopes(self, method: str, headers: Mapping[str, str]) -> None:
        with_app_token = method.startswith("apps.")
        if not with_app_token and (scopes := headers.get("x-oauth-scopes")):
            self.granted = {scope.strip() for scope in scopes.split(",")}

    async def _explain(self, method: str, endpoint: str, response: Any) -> PlatformError:
        broken_json = isinstance(response, aiohttp.ClientResponse)
        status = response.status if broken_json else response.status_code
        body = response.data if not broken_json and isinstance(response.data, dict) else {}
        code = body.get("error", "")
        if status == 429 or code in _THROTTLED:
            wait = seconds(response.headers.get("Retry-After"))
            return await throttled(self.host, endpoint, wait, f"Slack is rate limiting {method}")
        if code == "missing_scope":
            scope = body.get("needed", "another scope")
            return MissingScope(f"{method} needs {scope}: add it to the Slack app and reinstall")
        if code in _UNUSABLE:
            key = "app_token" if method.startswith("apps.") else "bot_token"
            return AccountUnusable(f"Slack answered {code}: check {key} and the app's settings")
        if status >= 500 or code in _PARTLY_DONE:
            return _in_doubt(method, code or f"HTTP {status}")
        if code in _PASSING:
            return RetryLater(f"Slack answered {method} with {code}")
        return Rejected(method, code)


def _in_doubt(method: str, why: str) -> PlatformError:
    """Only a new message must not be repeated: an edit made twice is still one edit."""
    return (OutcomeUnknown if method == POST else Failed)(f"Slack failed on {method}: {why}")
