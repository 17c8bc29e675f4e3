"""Passing files on. The bot uploads a copy, since a file opens only where it was shared.

A copy is uploaded before its message is posted, so that the message can say if that failed.
Nobody sees it until it is shared, which Slack allows once for each upload.
"""

import asyncio
import json
import logging
from collections.abc import Iterable, Mapping, Sequence

import aiohttp
from yarl import URL

from askbot.contracts.errors import PlatformError, Refused, RetryLater
from askbot.contracts.messages import Part, Quote, Text
from askbot.contracts.records import Attachment
from askbot.contracts.wording import excerpt

from .api import Api

log = logging.getLogger("askbot.slack")

SCOPES = frozenset({"files:read", "files:write"})
_MOST_FILES = 10
_MOST_BYTES = 50_000_000
_PATIENCE = 60.0  # seconds for all of a message's files

Copies = Mapping[str, str]
"""The id of the bot's copy, by the id of the original."""


def note(attachments: Sequence[Attachment], copied: Iterable[str]) -> list[Part]:
    """The lines that say which files come with a message, and which do not."""
    ids, parts = set(copied), list[Part]()
    for heading, wanted in (("Attached in this thread", True), ("I could not pass on", False)):
        if names := [excerpt(each.name, 60) for each in attachments if (each.id in ids) == wanted]:
            parts += [Text(f"\n{heading}: "), Quote(", ".join(names))]
    return parts


class Files:
    def __init__(self, api: Api) -> None:
        self._api = api

    @property
    def allowed(self) -> bool:
        return self._api.has_scopes(SCOPES)

    async def upload(
        self, attachments: Sequence[Attachment], done: Copies, *, may_retry: bool
    ) -> Copies:
        """Copy those that are not `done`. A file that cannot be copied is left out."""
        copies = {each.id: done[each.id] for each in attachments if each.id in done}
        deadline = asyncio.get_running_loop().time() + _PATIENCE
        for each in attachments[:_MOST_FILES] if self.allowed else ():
            if each.shareable and each.id not in copies:
                try:
                    copies[each.id] = await self._copy(each, deadline)
                except PlatformError as error:
                    if may_retry and isinstance(error, RetryLater):
                        raise
                    log.warning("could not pass on file %s: %s", each.id, error)
        return copies

    async def share(self, copy: str, name: str, channel: str, thread: str) -> bool:
        """Whether the copy is now in that thread, by this call or by an earlier one."""
        entry = json.dumps([{"id": copy, "title": name}])
        for method, arguments in (
            (
                "files.completeUploadExternal",
                {"files": entry, "channel_id": channel, "thread_ts": thread},
            ),
            ("files.info", {"file": copy}),  # Slack knows only of uploads that were completed
        ):
            try:
                await self._api.call(method, **arguments)
            except PlatformError as error:
                log.info("sharing file %s: %s", copy, error)
            else:
                return True
        return False

    async def remove(self, copies: Iterable[str]) -> None:
        for copy in copies:
            await self._api.maybe("files.delete", file=copy)

    async def _copy(self, attachment: Attachment, deadline: float) -> str:
        file = (await self._api.call("files.info", file=attachment.id))["file"]
        source = URL(file.get("url_private_download") or file.get("url_private") or "")
        if file.get("is_external") or not self._is_slacks(source):
            raise Refused("it is not kept on Slack")
        if not 0 < file.get("size", 0) <= _MOST_BYTES:
            raise Refused("it is empty or too large")
        bearer = {"Authorization": f"Bearer {self._api.client.token}"}
        content = await self._transfer("GET", source, deadline, headers=bearer)
        slot = await self._api.call(
            "files.getUploadURLExternal", filename=attachment.name, length=len(content)
        )
        await self._transfer("POST", URL(slot["upload_url"]), deadline, data=content)
        return str(slot["file_id"])

    def _is_slacks(self, url: URL) -> bool:
        """The token goes only to the API's own domain: a file's address may be anyone's."""
        api = URL(self._api.client.base_url)
        same_service = (url.scheme, url.port) == (api.scheme, api.port)
        return same_service and f".{url.host}".endswith(f".{api.host}")

    async def _transfer(
        self,
        method: str,
        url: URL,
        deadline: float,
        headers: Mapping[str, str] | None = None,
        data: bytes | None = None,
    ) -> bytes:
        try:
            async with (
                asyncio.timeout_at(deadline),
                aiohttp.request(
                    method,
                    url,
                    headers=headers,
                    data=data,
                    allow_redirects=False,  # a redirect leads to the sign-in page
                    proxy=self._api.client.proxy,
                ) as reply,
            ):
                if reply.status == 200:
                    return await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            # Unchained, because aiohttp's errors hold the request's token.
            raise RetryLater(f"Slack's file store failed: {type(error).__name__}") from None
        failure = RetryLater if reply.status >= 500 or reply.status == 429 else Refused
        raise failure(f"Slack's file store answered {reply.status}")
