"""X's API v2, with its summons rule, paging, limits and billing."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from types import SimpleNamespace
from xml.sax.saxutils import escape

from aiohttp import web
from oauthlib.oauth1.rfc5849 import signature

from askbot.contracts.time import WEEK, iso
from tests.fakes.server import CALL, FakeServer, Spec
from tests.fakes.twitter_search import matches
from tests.support import shared

BOT = "askbot"
KEYS = {
    "consumer_key": "c0nsumerK3y",
    "consumer_secret": "c0nsumerS3cret",
    "access_token": "1000-acc3ssT0ken",
    "access_token_secret": "acc3ssS3cret",
}
NOT_SUMMONED = "You can only reply to or quote posts where you are mentioned or are the author."
DUPLICATE = "You are not allowed to create a Tweet with duplicate content."
PROBLEMS = "https://api.twitter.com/2/problems/"
_MENTION = re.compile(r"(?<![A-Za-z0-9_!#$%&*@＠])[@＠]([A-Za-z0-9_]{1,15})")
_RENAMED = {
    "edit_history_tweet_ids": "edit_history_post_ids",
    "note_tweet": "note_post",
    "referenced_tweets": "referenced_posts",
}
_ALWAYS = ("id", "text", "edit_history_tweet_ids")


def twitter_spec():
    return Spec(shared("specs/x/openapi-2.159.json"))


def problem(status, detail, kind="about:blank", headers=None):
    body = {"title": "Problem", "detail": detail, "type": kind, "status": status}
    return web.json_response(body, status=status, headers=headers)


@dataclass(eq=False)
class User:
    id: str
    handle: str
    bio: str = ""
    protected: bool = False


@dataclass(eq=False)
class Tweet:
    id: str
    author: User
    typed: str
    at: float
    parent: "Tweet | None" = None
    inherited: list = field(default_factory=list)  # the people mentioned because it is a reply
    versions: list = field(default_factory=list, repr=False)
    deleted: bool = False

    @property
    def text(self):
        return "".join(f"@{user.handle} " for user in self.inherited) + self.typed

    @property
    def root(self):
        return self.parent.root if self.parent else self.versions[0]


class FakeX(FakeServer):
    def __init__(self, spec=None, **options):
        super().__init__(spec, **options)
        self.users, self.tweets = {}, []
        self.keys = dict(KEYS)
        self.page_size = 100
        self.enterprise = False  # such plans may reply to anyone
        self.access_level = "read-write"
        self.old_names = "accepted"  # or "refused" or "ignored", by description 2.167
        self.incomplete = {}  # a post's id, and the field that it is served without
        self.bot = self.add_user(BOT)

    @property
    def account(self):
        """The keys of an askbot account on this server."""
        return {"url": self.url, **KEYS}

    def add_user(self, handle, **profile):
        self.users[handle] = User(str(1000 + len(self.users)), handle, **profile)
        return self.users[handle]

    def add_post(self, author, text, at=None, parent=None, excluded=()):
        user = self.users.get(author) or self.add_user(author)
        above = dict.fromkeys([parent.author, *self._mentioned(parent)]) if parent else ()
        inherited = [each for each in above if each is not user and each.id not in excluded]
        tweet = Tweet(str(10**18 + len(self.tweets)), user, text, at or self.clock(), parent)
        tweet.inherited, tweet.versions = inherited, [tweet]
        self.tweets.append(tweet)
        return tweet

    def reply(self, tweet, author, text):
        return self.add_post(author, text, parent=tweet)

    def edit(self, tweet, text):
        edited = self.add_post(tweet.author.handle, text, parent=tweet.parent)
        edited.versions = tweet.versions
        edited.versions.append(edited)
        return edited

    def delete(self, tweet):
        for version in tweet.versions:
            version.deleted = True

    def post(self, id):
        return next((each for each in self.tweets if each.id == id and not each.deleted), None)

    def sent(self):
        return [tweet for tweet in self.tweets if tweet.author is self.bot]

    def notified(self):
        return {user.id for tweet in self.sent() for user in self._mentioned(tweet)}

    def throttled(self):
        reset = str(int(self.clock()) + self.retry_after)
        headers = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": reset}
        return problem(429, "Too Many Requests", headers=headers)

    def routes(self):
        reads = {
            "/2/users/me": lambda call: {"data": self._user_row(self.bot)},
            "/2/users": self._users,
            "/2/users/{id}/mentions": self._mentions,
            "/2/users/{id}/tweets": self._timeline,
            "/2/tweets/search/recent": self._search,
            "/2/tweets": self._lookup,
        }
        routes = [web.get(path, self._signed(read)) for path, read in reads.items()]
        return [*routes, web.post("/2/tweets", self._signed(self._create))]

    def _signed(self, handle):
        async def handler(request):
            if not self._is_genuine(request):
                return problem(401, "Unauthorized")
            if self.old_names == "refused" and "tweet.fields" in request.query:
                return problem(
                    400, "The query parameter [tweet.fields] is not one of [post.fields]"
                )
            result = handle(request[CALL], *request.match_info.values())
            response = result if isinstance(result, web.Response) else web.json_response(result)
            response.headers["x-access-level"] = self.access_level
            return response

        return handler

    def _is_genuine(self, request):
        source = {"uri_query": request.rel_url.raw_query_string, "headers": dict(request.headers)}
        given = dict(signature.collect_parameters(**source, exclude_oauth_signature=False))
        signed = SimpleNamespace(
            params=signature.collect_parameters(**source),
            uri=self.url + request.path,
            http_method=request.method,
            signature=given.get("oauth_signature", ""),
        )
        secrets = self.keys["consumer_secret"], self.keys["access_token_secret"]
        return given.get("oauth_token") == self.keys["access_token"] and (
            signature.verify_hmac_sha1(signed, *secrets)
        )

    def _mentioned(self, tweet):
        return [self.users[name] for name in _MENTION.findall(tweet.text) if name in self.users]

    def _user_row(self, user):
        counts = ("followers_count", "following_count", "tweet_count", "listed_count")
        row = {"id": user.id, "name": user.handle.title(), "username": user.handle}
        return row | {"description": user.bio, "public_metrics": dict.fromkeys(counts, 7)}

    def _row(self, tweet, call):
        """Only the fields that were asked for."""
        start = len(tweet.text) - len(tweet.typed)
        row = {
            "id": tweet.id,
            "text": escape(tweet.text[: start + 280]),
            "edit_history_tweet_ids": [version.id for version in tweet.versions],
            "author_id": tweet.author.id,
            "created_at": iso(tweet.at),
            "conversation_id": tweet.root.id,
            "display_text_range": [start, len(tweet.text)],
        }
        if mentions := [
            {"start": at.start(), "end": at.end(), "username": at[1], "id": self.users[at[1]].id}
            for at in _MENTION.finditer(tweet.text)
            if at[1] in self.users
        ]:
            row["entities"] = {"mentions": mentions}
        if len(tweet.typed) > 280:
            row["note_tweet"] = {"text": escape(tweet.typed)}
        if tweet.parent:
            row["referenced_tweets"] = [{"type": "replied_to", "id": tweet.parent.id}]
            row["in_reply_to_user_id"] = tweet.parent.author.id
        row.pop(self.incomplete.get(tweet.id), None)
        names, parameter = {}, "tweet.fields"
        if self.old_names != "accepted":
            names, parameter = _RENAMED, "post.fields"
        asked = call.query.get(parameter, "").split(",")
        return {
            names.get(key, key): value
            for key, value in row.items()
            if key in _ALWAYS or names.get(key, key) in asked
        }

    def _list(self, call, wanted, keep=None):
        query = call.query
        tweets = [
            tweet
            for tweet in reversed(self.tweets)
            if tweet is tweet.versions[-1] and not (tweet.deleted or tweet.author.protected)
            if wanted(tweet)
        ][:keep]
        since = datetime.fromisoformat(query.get("start_time", iso(0))).timestamp()
        token = query.get("pagination_token") or query.get("next_token")
        tweets = [
            tweet
            for tweet in tweets
            if tweet.at >= since and int(tweet.id) > int(query.get("since_id", 0))
            if not token or int(tweet.id) <= int(token)
        ]
        size = min(self.page_size, int(query.get("max_results", 10)))
        page, rest = tweets[:size], tweets[size:]
        meta = {"result_count": len(page)} | ({"next_token": rest[0].id} if rest else {})
        if not page:
            return {"meta": meta}
        meta |= {"newest_id": page[0].id, "oldest_id": page[-1].id}
        return {"data": [self._row(tweet, call) for tweet in page], "meta": meta}

    def _mentions(self, call, id):
        return self._list(call, lambda tweet: id in [u.id for u in self._mentioned(tweet)], 800)

    def _timeline(self, call, id):
        return self._list(call, lambda tweet: tweet.author.id == id, 3200)

    def _search(self, call):
        query, horizon = call.query, self.clock() - WEEK
        if len(query["query"]) > 512:
            return problem(400, "The query is too long.")
        if "since_id" in query and "start_time" in query:
            return problem(400, "Invalid use of 'since_id' in conjunction with 'start_time'.")
        if any(tweet.id == query.get("since_id") and tweet.at < horizon for tweet in self.tweets):
            return problem(400, "'since_id' must be a tweet id created in the last 7 days.")
        if datetime.fromisoformat(query.get("start_time", iso(horizon + 1))).timestamp() < horizon:
            return problem(400, "'start_time' must be within the last 7 days.")
        return self._list(
            call, lambda each: each.at > horizon and matches(query["query"], each.text)
        )

    def _by_id(self, call, kind, row_of):
        rows = {id: row_of(id) for id in call.query["ids"].split(",")}
        missing = {"type": f"{PROBLEMS}resource-not-found", "title": "Not Found Error"}
        body = {
            "data": [row for row in rows.values() if row],
            "errors": [
                missing
                | {"resource_id": id, "resource_type": kind, "parameter": "ids", "value": id}
                for id, row in rows.items()
                if not row
            ],
        }
        return {key: value for key, value in body.items() if value}

    def _lookup(self, call):
        def row_of(id):
            tweet = self.post(id)
            return tweet and not tweet.author.protected and self._row(tweet, call)

        return self._by_id(call, "tweet", row_of)

    def _users(self, call):
        return self._by_id(call, "user", {u.id: self._user_row(u) for u in self.users.values()}.get)

    def _create(self, call):
        reply = call.body.get("reply", {})
        parent = self.post(reply.get("in_reply_to_tweet_id"))
        if self.access_level == "read":
            return problem(
                403, "Your client app lacks permissions.", f"{PROBLEMS}oauth1-permissions"
            )
        if reply and not (parent and (self.enterprise or self.bot in self._mentioned(parent))):
            return problem(403, NOT_SUMMONED)
        text = re.sub(r"https?://\S+", "https://t.co/AbCdEfGhIj", call.body["text"])
        if len(text) > 280:
            return problem(400, "Your Tweet text is too long.")
        if any((each.typed, each.parent) == (text, parent) for each in self.sent()):
            return problem(403, DUPLICATE)
        tweet = self.add_post(BOT, text, None, parent, reply.get("exclude_reply_user_ids", ()))
        return web.json_response({"data": {"id": tweet.id, "text": tweet.text}}, status=201)
