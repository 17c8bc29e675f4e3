"""An account on X. The bot speaks only when spoken to, or to nobody in particular."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar
from urllib.parse import quote, urlencode

from msgspec.structs import replace

from askbot.contracts.adapter import Adapter, Batch, Finding, Host, Rules, SentPage
from askbot.contracts.errors import OutcomeUnknown, PlatformError, Refused
from askbot.contracts.messages import Message, Receipt, Trace
from askbot.contracts.records import Person, Post
from askbot.contracts.time import DAY, MINUTE
from askbot.contracts.wording import count

from ..connection import Json
from ..keywords import keywords
from . import budget, queries, text
from .api import Api, Duplicate, moment
from .options import TwitterOptions
from .poller import Poller
from .posts import (
    KEEP_FOR,
    addresses,
    created,
    is_id,
    link,
    mentioned,
    referenced,
    to_person,
    to_post,
    versions,
)

_CLOCK_SKEW = 2 * MINUTE
_EDITABLE_FOR = 60 * MINUTE
_LONGEST_LOOK_BACK = 365 * DAY  # X refuses a start time from before 2010


class TwitterAdapter(Adapter):
    Options: ClassVar = TwitterOptions
    options: TwitterOptions
    rules = Rules(
        max_length=text.LIMIT,
        unprompted=False,
        converses=False,
        recruits=False,
        volunteers=False,
        profiling=False,
        trainable=False,
        ask_directly=False,
        thanks=False,
        open_to_all=True,
        keep_for=KEEP_FOR,
        ask_price=budget.REPLY,
    )

    def __init__(self, options: TwitterOptions, host: Host) -> None:
        super().__init__(options, host)
        audits = budget.audits_per_hour(options.daily_budget)
        self.rules = replace(self.rules, audits_per_hour=audits)
        self.api = Api(options, host)
        self.poller = Poller(self.api)

    async def poll(self, cursor: str | None) -> Batch:
        return await self.poller.poll(cursor)

    def render(self, message: Message) -> str:
        return text.render(message)

    def measure(self, message: Message) -> int:
        return text.weighted_length(self.render(message))

    def draft_link(self, message: Message) -> str:
        reply = {"in_reply_to": message.reply_to} if message.reply_to else {}
        query = urlencode(reply | {"text": self.render(message)}, quote_via=quote)
        return f"https://x.com/intent/tweet?{query}"

    async def send(self, message: Message) -> Receipt:
        if message.direct:
            raise Refused("the bot sends no direct messages on X")
        if message.to and not message.reply_to:
            raise Refused("X lets a bot address someone only in reply to their post")
        if (length := self.measure(message)) > text.LIMIT:
            raise Refused(f"the message weighs {length} characters, and X allows {text.LIMIT}")
        words, price, reply, thread = self.render(message), budget.POST, {}, None
        if message.reply_to:
            summons = await self._summons(message.reply_to, message.to)
            others = {*mentioned(summons)} - {summons["author_id"], (await self.api.me())["id"]}
            reply = {"in_reply_to_tweet_id": summons["id"]}
            reply |= {"exclude_reply_user_ids": sorted(others)} if others else {}
            price, thread = budget.REPLY, summons.get("conversation_id")
        if any(text.urls(words)):
            price = budget.POST_WITH_URL
        await self.api.budget.afford(price, budget.TALKING)
        create = partial(self.api.client.create_tweet, user_auth=False, **reply)
        try:
            try:
                answer = await create(text=words)
            except Duplicate:  # a repeating campaign asks, and may answer, in the same words
                if reply or text.weighted_length(words := _dated(words, message)) > text.LIMIT:
                    raise
                answer = await create(text=words)
            if "id" not in answer.get("data", {}):
                raise OutcomeUnknown("X accepted the post without saying where it is")
        except OutcomeUnknown:
            await self.host.spend(price)
            raise
        await self.host.spend(price)
        post = answer["data"]["id"]
        return Receipt(post, thread=thread or post, url=link(post))

    async def find(self, message: Message) -> Receipt | None:
        """A reply is known by its parent alone, since whoever sends a draft may reword it."""
        words = text.without_urls(self.render(message))
        bot = await self.api.me()
        sent = [to_post(row, bot) for row in await self._own_posts(message.created_at)]
        if not (parent := message.reply_to):
            sent = [
                post
                for post in sent
                if text.without_urls(post.text) in (words, _dated(words, message))
            ]
        parents: list[str | None] = [parent]
        if parent and is_id(parent) and sent and all(post.reply_to != parent for post in sent):
            row = (await self.api.posts([parent])).get(parent)
            parents += versions(row) if row else ()
        found = next((post for post in sent if post.reply_to in parents), None)
        return Receipt(found.id, thread=found.thread, url=found.url) if found else None

    async def sent_since(self, since: float, cursor: str | None) -> SentPage:
        """The bot's timeline. Polls wait for it, so it has their share of the budget."""
        bot = (await self.api.me())["id"]
        start = moment(max(since, self.host.now() - _LONGEST_LOOK_BACK))
        page = await self.api.timeline(
            bot, budget.LISTENING, start_time=start, pagination_token=cursor
        )
        traces = [_trace(row, bot) for row in page.get("data", ())]
        return SentPage(traces, page.get("meta", {}).get("next_token"))

    async def people(self, ids: Sequence[str]) -> Sequence[Person]:
        rows = await self.api.users([id for id in dict.fromkeys(ids) if is_id(id)])
        return [
            to_person(row) if (row := rows.get(id)) else Person(id, deactivated=True)
            for id in ids
            if id in rows or not is_id(id)
        ]

    async def exists(self, name: str) -> bool | None:
        return await super().exists(name) if is_id(name) else None

    async def search(self, query: str, limit: int = 20) -> Sequence[Post]:
        if not (words := keywords(query, 3)):
            return ()
        since = moment(self.host.now() - KEEP_FOR)
        query = queries.all_of(words)
        page = await self.api.search(query, budget.TALKING, most=limit, start_time=since)
        return await self._others(page.get("data", [])[:limit])

    async def history(self, person: str, limit: int = 200) -> Sequence[Post]:
        """One page: at most fifty cents."""
        if not is_id(person):
            return ()
        since = moment(self.host.now() - KEEP_FOR)
        page = await self.api.timeline(person, most=limit, start_time=since)
        return await self._others(page.get("data", [])[:limit])

    async def audit(self, posts: Sequence[Post]) -> Batch:
        known = {post.id: post for post in posts if is_id(post.id)}
        rows = await self._current(list(known))
        now = await self._others([row for row in rows.values() if row])
        return Batch(
            posts=[
                replace(post, created_at=known[post.id].created_at)
                for post in now
                if post.id in known and post.text != known[post.id].text
            ],
            deleted=[id for id, row in rows.items() if row is None],
            unconfirmed=[id for id in known if id not in rows],
        )

    async def check(self) -> Sequence[Finding]:
        try:
            bot = await self.api.me()
            await self.api.mentions(budget.LISTENING, most=5)
            packed = queries.pack(self.host.interests)
            for query in packed:
                recent = moment(self.host.now() - MINUTE)
                await self.api.search(query, budget.LISTENING, most=10, start_time=recent)
        except PlatformError as error:
            return [Finding(False, str(error))]
        spent = f"${await self.host.spent_today():.2f} of ${self.options.daily_budget:.2f}"
        found = [
            Finding(True, f"signed in to X as @{bot['username']}"),
            Finding(True, f"watches with {count(len(packed), 'search', 'searches')}"),
            Finding(True, f"has spent {spent} today"),
        ]
        if self.api.transport.access_level == "read":
            cure = 'give the app "Read and write" permission, then make a new access token'
            found.append(Finding(False, f"the access token cannot post; {cure}"))
        return found

    async def close(self) -> None:
        await self.api.transport.connection.close()

    async def _summons(self, post: str, person: str | None) -> Json:
        """The post to reply to, if X's rules allow it. Enterprise plans do not enforce them."""
        bot = (await self.api.me())["id"]
        row: Json | None = (await self._current([post] if is_id(post) else [])).get(post)
        if not row:
            raise Refused("the post to reply to is gone")
        if not addresses(row, bot) or person not in (None, row["author_id"]):
            raise Refused("X lets a bot reply only to someone who addressed it in that post")
        since = created(row) - (_EDITABLE_FOR if len(versions(row)) > 1 else 0)
        answered = {referenced(own, "replied_to") for own in await self._own_posts(since)}
        if answered.intersection(versions(row)):
            raise Refused("X allows one automated reply to a post, and this one has had it")
        return row

    async def _current(self, ids: list[str]) -> Json:
        """Each post's latest version, under the id asked for."""
        rows = await self.api.posts(ids)
        moved = {id: versions(row)[-1] for id, row in rows.items() if row}
        moved = {id: latest for id, latest in moved.items() if latest != id}
        edits = await self.api.posts(list(moved.values()))
        return rows | {id: edits[latest] for id, latest in moved.items() if latest in edits}

    async def _own_posts(self, since: float) -> list[Json]:
        bot = (await self.api.me())["id"]
        bounds: Json = {"start_time": moment(since - _CLOCK_SKEW)}
        rows: list[Json] = []
        while True:
            page = await self.api.timeline(bot, **bounds)
            rows += page.get("data", ())
            if not (token := page.get("meta", {}).get("next_token")):
                return rows
            bounds["pagination_token"] = token

    async def _others(self, rows: Sequence[Json]) -> list[Post]:
        bot = await self.api.me()
        return [to_post(row, bot) for row in rows if row["author_id"] != bot["id"]]


def _dated(words: str, message: Message) -> str:
    return f"{words} ({moment(message.created_at):%d %b %H:%M} UTC)"


def _trace(row: Json, bot: str) -> Trace:
    """A post has no room for a key, so it gets one here. Any reply to someone may be an ask."""
    post, to = row["id"], row.get("in_reply_to_user_id")
    to = None if to == bot else to
    receipt = Receipt(post, thread=row.get("conversation_id", post), url=link(post))
    key = f"{'ask' if to else 'notice'}-x{post}"
    return Trace(key, created(row), receipt, to, referenced(row, "replied_to"))
