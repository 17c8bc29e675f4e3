"""A Discourse forum, through its JSON API."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import ClassVar
from urllib.parse import quote

from msgspec.structs import replace

from askbot.contracts.adapter import Adapter, Batch, Finding, Host, Rules, SentPage
from askbot.contracts.errors import OutcomeUnknown, PlatformError, Refused, suggest
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import Person, Post
from askbot.contracts.time import DAY

from ..connection import Json
from . import markup, posts
from .auditing import audit
from .categories import Venue
from .checks import findings
from .client import Client
from .options import USERNAME, DiscourseOptions
from .poller import Poller
from .reader import Reader
from .sent import awaiting_approval, look_for, sent_since

_MEMBERS_A_PAGE = 200


class DiscourseAdapter(Adapter):
    """People are known by their usernames, in lower case."""

    Options: ClassVar = DiscourseOptions
    options: DiscourseOptions

    def __init__(self, options: DiscourseOptions, host: Host) -> None:
        super().__init__(options, host)
        self.rules = Rules(max_length=32000, ask_directly=options.ask_in == "message")
        self.client = Client(options, host)
        self.reader = Reader(self.client)
        self.poller = Poller(self.reader)
        self.usernames: set[str] = set()  # names that are known not to be a group's
        self.site_known = False

    async def poll(self, cursor: str | None) -> Batch:
        if not self.site_known:
            site = await self.client.get("/site/basic-info.json") or {}
            self.rules = replace(self.rules, open_to_all=site.get("login_required") is False)
            self.site_known = True
        return await self.poller.poll(cursor)

    async def backfill(self, since: float, cursor: str | None) -> Batch:
        return await self.poller.backfill(since, cursor)

    async def sent_since(self, since: float, cursor: str | None) -> SentPage | None:
        return await sent_since(self.reader, since, cursor)

    async def search(self, query: str, limit: int = 20) -> Sequence[Post]:
        return await self.reader.search(query, limit)

    async def history(self, person: str, limit: int = 200) -> Sequence[Post]:
        return await self.reader.history(person, limit)

    async def audit(self, posts: Sequence[Post]) -> Batch:
        return await audit(self.reader, posts)

    def render(self, message: Message) -> str:
        return markup.render(message, self.options.url)

    async def send(self, message: Message) -> Receipt:
        """The forum refuses a fourth reply in a row, so such a one goes to its person privately."""
        try:
            return await self._post(message)
        except Refused:
            where = None if message.direct else _conversation(message)
            if not (message.to and where and await self._wrote_last(where[0])):
                raise
        return await self._post(_privately(message))

    async def find(self, message: Message) -> Receipt | None:
        # The queue comes first, or a post that is approved meanwhile could be in neither list.
        if any(trace.key == message.key for trace in await awaiting_approval(self.reader)):
            return Receipt(None)
        where = _conversation(message)
        if row := await look_for(self.reader, message, where[0] if where else None):
            return self._receipt(row, await self._place(message))
        if where and message.to and not message.direct:  # it may have gone privately
            row = await look_for(self.reader, message, None)
        return self._receipt(row, None) if row else None

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        found = [await self._person(name) for name in ids]
        self.usernames |= {person.id for person in found if not person.deactivated}
        return found

    async def members(self, name: str, group: bool = False) -> Sequence[Person]:
        if not group:
            raise Refused("a category has no members; name a `group`")
        path = f"/groups/{quote(name.removeprefix('@'), safe='')}/members.json"
        bot = self.options.username.lower()
        rows: list[Json] = []
        while page := await self.client.get(path, limit=_MEMBERS_A_PAGE, offset=len(rows)):
            rows += page["members"]
            if not page["members"] or len(rows) >= page["meta"]["total"]:
                return [_member(row) for row in rows if row["username"].lower() != bot]
        raise Refused(f"there is no group '{name}' whose members the bot may see")

    async def check(self) -> Sequence[Finding]:
        try:
            return await findings(self.poller)
        except PlatformError as error:
            return [Finding(False, str(error))]

    async def close(self) -> None:
        await self.client.connection.close()

    async def _post(self, message: Message) -> Receipt:
        fields: Json = {"raw": self.render(message)}
        place = await self._place(message)
        if where := _conversation(message):
            fields["topic_id"] = where[0]
            if (parent := posts.locate(message.reply_to)) and parent[0] == where[0]:
                fields["reply_to_post_number"] = parent[1]
        else:
            fields |= {"title": markup.title(message), "external_id": message.key}
            if place:
                fields["category"] = int(place.channel)
            else:
                recipient = await self._recipient(message.to or "")
                fields |= {"archetype": "private_message", "target_recipients": recipient}
        row = await self.client.create(fields)
        if row.get("action") == "enqueued":
            thread = f"{where[0]}/1" if where else None
            place = place or Venue.of_message(where[0] if where else 0)
            return Receipt(None, place.channel, thread, place.audience)
        if not {"id", "topic_id", "post_number"} <= row.keys():
            raise OutcomeUnknown("the forum accepted the post without saying where it is")
        return self._receipt(row, place)

    async def _wrote_last(self, number: int) -> bool:
        topic = await self.reader.topic(number)
        if not topic or topic.get("closed") or topic.get("archetype") == "private_message":
            return False
        last: Json = await anext(self.reader.newest_first(topic, None), {})
        return posts.author(last) == self.options.username.lower()

    async def _place(self, message: Message) -> Venue | None:
        """The category that a message goes to, or None for a private message."""
        if message.direct or message.channel == Venue.of_message(0).channel:
            return None
        categories = self.reader.categories
        if (where := _conversation(message)) and not message.channel:
            place = await self.reader.place_of(await self.reader.topic(where[0]) or {})
        else:
            numbers = await categories.named(message.channel)
            if len(numbers) != 1:
                slugs = [category.get("slug", "") for category in categories.listed.values()]
                hint = "Use its id." if numbers else suggest(message.channel, slugs)
                raise Refused(f"'{message.channel}' does not name one category. {hint}")
            place = await categories.place(numbers[0])
        if not place:
            raise Refused(
                f"category '{message.channel}' is not public; list it in `restricted_categories`"
            )
        return None if place.direct else place

    async def _recipient(self, name: str) -> str:
        """The forum would also take a list, a group or an email address."""
        known = name in self.usernames or self.reader.latest_by(name)
        if not known and (await self.people([name]))[0].deactivated:
            raise Refused(f"'{name}' is not a member of the forum")
        return name

    def _receipt(self, row: Json, place: Venue | None) -> Receipt:
        topic = row["topic_id"]
        place = place or Venue.of_message(topic)
        url = posts.short_link(self.options, row["id"]) if "id" in row else None
        url = url or f"{self.options.url}/t/{topic}"
        return Receipt(posts.post_id(row), place.channel, f"{topic}/1", place.audience, url)

    async def _person(self, name: str) -> Person:
        if not re.fullmatch(USERNAME, name):
            return Person(name, deactivated=True)
        response = await self.client.request("GET", f"/u/{name}.json")
        if response.status != 200:
            return await self._without_profile(name, missing=response.status == 404)
        user, now = response.body.get("user", {}), self.host.now()
        barred = (user.get("suspended_till"), user.get("silenced_till"))
        closed = self.rules.ask_directly and user.get("can_send_private_message_to_user") is False
        emails = self.options.link_by_email and await self.client.get(f"/u/{name}/emails.json")
        return Person(
            id=name,
            name=user.get("name") or "",
            handle=user.get("username", name),
            bio=user.get("bio_raw")
            or posts.without_tags(user.get("bio_cooked") or user.get("bio_excerpt") or ""),
            timezone=user.get("timezone") or (user.get("user_option") or {}).get("timezone"),
            post_count=user.get("post_count"),
            is_bot=user.get("id", 0) < 0 or name == self.options.username.lower(),
            deactivated=any(
                end and datetime.fromisoformat(end).timestamp() > now for end in barred
            ),
            guest=bool(user.get("staged")),  # known only by email. Only staff are told
            email=emails.get("email") if emails and not user.get("staged") else None,
            busy_until=now + DAY if closed else None,
            lasting_id=str(user["id"]) if "id" in user else None,
        )

    async def _without_profile(self, name: str, missing: bool) -> Person:
        """Someone whose post still stands is not gone, and the post gives their lasting id."""
        if (latest := self.reader.latest_by(name)) and (row := await self.reader.post(latest)):
            theirs = posts.author(row) == name
            lasting_id = str(row["user_id"]) if theirs and row.get("user_id") else None
            return Person(
                name, handle=name, deactivated=missing and not theirs, lasting_id=lasting_id
            )
        # Some forums serve no profile at all, not even the bot's own.
        gone = missing and await self.client.get(f"/u/{self.options.username}.json") is not None
        return Person(name, handle=name, deactivated=gone)


def _member(row: Json) -> Person:
    return Person(
        id=row["username"].lower(),
        name=row.get("name") or "",
        handle=row["username"],
        timezone=row.get("timezone"),
        is_bot=row["id"] < 0,
    )


def _privately(message: Message) -> Message:
    return replace(message, direct=True, channel="", thread=None, reply_to=None)


def _conversation(message: Message) -> tuple[int, int] | None:
    """The topic to continue. A private message never continues one in a category."""
    if message.direct and message.channel != Venue.of_message(0).channel:
        return None
    return posts.locate(message.thread) or posts.locate(message.reply_to)
