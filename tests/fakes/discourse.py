"""A Discourse forum over HTTP. `discourse_forum` holds its people, posts and rules."""

import json
import re

from aiohttp import web

from askbot.contracts.time import iso
from tests.fakes.discourse_forum import BOT, Forum, Invalid, Limited, cook
from tests.fakes.server import CALL, FakeServer, Spec
from tests.support import shared

API_KEY = "d15c0ur5e-5ecret-k3y"


def discourse_spec():
    """The file was made from samples: it has every key as required, and types a key as text
    wherever the sample had null. Keys that it lacks are named here, so none can be invented."""
    return Spec(
        shared("specs/discourse/openapi.json"),
        relax=["required"],
        undocumented=[
            *(
                "offset",
                "limit",
                "reply_to_post_number",
                "reply_to_user",
                "post_id",
                "post_type",
                "hidden",
            ),
            *("original_post_id", "profile_hidden", "bio_raw", "timezone", "suspended_till"),
            *("action", "success", "pending_count", "topics", "allowed_users"),
            *("staged", "/posts/by_number/{topic}/{number}.json", "/posts/{name}/pending.json"),
        ],
    )


def error(status, message, kind=None):
    return web.json_response({"errors": [message], "error_type": kind}, status=status)


def not_found():
    return error(404, "The requested URL or resource could not be found.", "not_found")


def forbidden():
    return error(403, "You are not permitted to view the requested resource.", "invalid_access")


class FakeDiscourse(Forum, FakeServer):
    def __init__(self, spec=None, **options):
        FakeServer.__init__(self, spec, **options)
        Forum.__init__(self)
        self.api_key = API_KEY
        self.key_scope = "global"  # or "read-only", or "granular": no notifications
        self.shows_time_zones = False  # the site setting "display local time in user card"
        self.incomplete = {}  # a post or a topic, and the field that it is served without
        self.login_required = False
        self.page_size = 50
        self.pages_by_id_range = False  # as older forums do
        self.replays = {}

    @property
    def account(self):
        """The keys of an askbot account on this forum."""
        unlimited = {} if self.rate_limited else {"post_interval": "0s"}
        return {"url": self.url, "username": BOT, "api_key": API_KEY} | unlimited

    def without(self, *patterns):
        for pattern in patterns:
            self.fail(pattern, not_found, rate=1.0)

    def throttled(self, wait=None):
        wait = wait or self.retry_after
        body = {
            "errors": ["You’ve performed this action too many times."],
            "error_type": "rate_limit",
            "extras": {"wait_seconds": wait},
        }
        return web.json_response(body, status=429, headers={"Retry-After": str(wait)})

    def routes(self):
        reads = {
            "/posts.json": self._latest,
            r"/posts/{id:\d+}.json": self._one_post,
            r"/posts/{id:\d+}/replies.json": self._replies,
            r"/posts/by_number/{topic:\d+}/{number:\d+}.json": self._by_number,
            f"/posts/{BOT}/pending.json": self._pending,
            r"/t/{id:\d+}.json": self._topic,
            "/t/external_id/{id}.json": self._external,
            "/notifications.json": self._notifications,
            "/user_actions.json": self._activity,
            "/u/{id}.json": self._profile,
            "/u/{id}/emails.json": self._emails,
            "/groups/{name}/members.json": self._members,
            "/search.json": self._search,
            "/site.json": lambda call: {"categories": self._categories()},
            "/site/basic-info.json": lambda call: {"login_required": self.login_required},
            "/categories.json": lambda call: {"category_list": {"categories": self._categories()}},
            r"/c/{id:\d+}/show.json": self._category,
        }
        routes = [web.get(path, self._guarded(read)) for path, read in reads.items()]
        return [*routes, web.post("/posts.json", self._guarded(self._create))]

    def _guarded(self, handle):
        async def handler(request):
            given = request.headers.get("Api-Key"), request.headers.get("Api-Username")
            visitor = given == (None, None) and handle == self._latest and not self.login_required
            if given != (self.api_key, BOT) and not visitor:
                return forbidden()
            barred = {"read-only": self._create, "granular": self._notifications}
            if handle == barred.get(self.key_scope):
                return forbidden()
            result = handle(request[CALL], *request.match_info.values())
            return result if isinstance(result, web.Response) else web.json_response(result)

        return handler

    def _row(self, post, raw=True):
        row = {
            "id": post.id,
            "username": post.author.name,
            "user_id": post.author.id,
            "created_at": iso(post.at),
            "cooked": cook(post.raw, self.users, self.groups),
            "post_number": post.number,
            "post_type": post.kind,
            "topic_id": post.topic.id,
            "reply_to_post_number": post.parent and post.parent.number,
            "user_deleted": post.withdrawn,
        }
        row |= {"reply_to_user": {"username": post.parent.author.name}} if post.parent else {}
        row |= {"hidden": True} if post.hidden else {}
        return self._served(post, row | ({"raw": post.raw} if raw else {}))

    def _served(self, item, row):
        return {key: value for key, value in row.items() if key != self.incomplete.get(item)}

    def _readable(self):
        return [
            post
            for post in self.posts
            if not (post.deleted or post.hidden or post.topic.posts[0].deleted)
            if self.can_see(post.topic)
        ]

    def _latest(self, call):
        before = int(call.query.get("before", 0)) or self.last_id + 1
        posts = [
            post
            for post in reversed(self._readable())
            if post.topic.category and post.topic.listed and post.kind == 1
            if "Api-Key" in call.headers or not post.topic.category.restricted
        ]
        if self.pages_by_id_range:
            posts = [post for post in posts if before - 50 < post.id <= before]
        else:
            posts = [post for post in posts if post.id < before][: self.page_size]
        rows = [
            self._row(post)
            | {"topic_title": post.topic.title, "category_id": post.topic.category.id}
            for post in posts
        ]
        return {"latest_posts": rows}

    def _one_post(self, call, id):
        post = next((post for post in self.posts if post.id == int(id)), None)
        if not post or post.deleted or post.topic.posts[0].deleted:
            return not_found()
        return self._row(post) if self.can_see(post.topic) else forbidden()

    def _by_number(self, call, topic, number):
        ids = [post.id for post in self.posts if post.key == f"{topic}/{number}"]
        return self._one_post(call, *ids or [0])

    def _pending(self, call):
        rows = [{"raw_text": each["raw"], "created_at": iso(self.clock())} for each in self.queue]
        return {"pending_posts": rows}

    def _replies(self, call, id):
        posts = [post for post in self._readable() if post.parent and post.parent.id == int(id)]
        return [self._row(post, raw=False) for post in posts[:20]]

    def _topic(self, call, id):
        topic = self.topics.get(int(id))
        if not topic or topic.posts[0].deleted:
            return not_found()
        if not self.can_see(topic):
            return forbidden()
        posts = [post for post in topic.posts if not post.deleted]
        stream = {
            "posts": [self._row(post, raw=False) for post in posts[:20]],
            "stream": [post.id for post in posts],
        }
        members = [{"id": user.id, "username": user.name} for user in topic.members]
        details = {} if topic.category else {"details": {"allowed_users": members}}
        return self._served(topic, self._topic_row(topic) | {"post_stream": stream} | details)

    def _topic_row(self, topic):
        row = {"id": topic.id, "title": topic.title, "visible": topic.listed}
        if topic.category:
            return row | {"archetype": "regular", "category_id": topic.category.id}
        return row | {"archetype": "private_message"}

    def _external(self, call, id):
        for topic in self.topics.values():
            if topic.external_id == id:
                location = f"{self.url}/t/a-topic/{topic.id}.json"
                return web.Response(status=301, headers={"Location": location})
        return not_found()

    def _notifications(self, call):
        mine = [notice for notice in reversed(self.notices) if notice.to.name == BOT]
        offset = int(call.query.get("offset", 0))
        rows = [
            {
                "id": notice.id,
                "notification_type": notice.kind,
                "created_at": iso(notice.post.at),
                "topic_id": notice.post.topic.id,
                "post_number": notice.number,
                "data": {"original_post_id": notice.post.id},
            }
            for notice in mine[offset : offset + 60]
        ]
        return {
            "notifications": rows,
            "total_rows_notifications": len(mine),
            "load_more_notifications": f"/notifications?offset={offset + 60}",
        }

    def _activity(self, call):
        user = self.users.get(call.query["username"].lower())
        if not user or user.hidden:
            return not_found()
        rows = []
        for post in reversed(self._readable()):
            kind = 12 if not post.topic.category else 4 if post.number == 1 else 5
            if post.author is user and str(kind) in call.query["filter"].split(","):
                row = {
                    "action_type": kind,
                    "excerpt": cook(post.raw[:300], self.users, self.groups),
                    "created_at": iso(post.at),
                    "username": user.name,
                    "topic_id": post.topic.id,
                    "title": post.topic.title,
                    "post_number": post.number,
                    "post_id": post.id if post.number > 1 else None,
                }
                rows.append(row | ({"category_id": post.topic.category.id} if kind < 12 else {}))
        return {"user_actions": rows[int(call.query["offset"]) :][:30]}

    def _profile(self, call, name):
        if not (user := self.users.get(name.lower())):
            return not_found()
        shown = {"profile_hidden": True} if user.hidden else {"trust_level": 1} | user.profile
        withheld = {"staged": not self.bot_is_staff, "timezone": not self.shows_time_zones}
        shown = {key: value for key, value in shown.items() if not withheld.get(key)}
        return {"user": {"id": user.id, "username": user.name} | shown}

    def _members(self, call, name):
        if name not in self.groups:
            return not_found()
        users = [self.users[member.lower()] for member in self.groups[name]]
        offset, limit = int(call.query.get("offset", 0)), int(call.query.get("limit", 50))
        if limit > 1000:
            return error(400, "You supplied invalid parameters to the request: limit")
        rows = [{"id": user.id, "username": user.name} for user in users[offset : offset + limit]]
        meta = {"total": len(users), "limit": limit, "offset": offset}
        return {"members": rows, "owners": [], "meta": meta}

    def _emails(self, call, name):
        if not self.users[BOT].profile.get("admin"):
            return forbidden()
        return {"email": f"{name}@example.com"}

    def _search(self, call):
        words = call.query["q"].lower().split()
        if len(call.query["q"]) < 3:
            return error(400, "You supplied invalid parameters to the request: q")
        hits = [
            post
            for post in self._readable()
            if all(word in f"{post.topic.title} {post.raw}".lower() for word in words)
        ]
        return {
            "posts": [self._row(post, raw=False) | {"blurb": post.raw[:20]} for post in hits],
            "topics": [self._topic_row(post.topic) for post in hits],
            "grouped_search_result": {"error": None},
        }

    def _categories(self):
        return [
            {
                "id": each.id,
                "slug": each.slug,
                "name": each.slug,
                "read_restricted": each.restricted,
            }
            for each in self.categories.values()
            if each.bot_sees
        ]

    def _category(self, call, id):
        rows = [row for row in self._categories() if row["id"] == int(id)]
        return {"category": rows[0]} if rows else not_found()

    def _create(self, call):
        """The same request within two minutes gets the same answer."""
        signature = json.dumps(call.body, sort_keys=True)
        at, status, body = self.replays.get(signature, (0, 0, None))
        if self.clock() - at > 120:
            try:
                status, body = self._attempt(call.body)
            except Limited as limit:
                return self.throttled(*limit.args)
            self.replays[signature] = self.clock(), status, body
        return web.json_response(body, status=status)

    def _attempt(self, fields):
        topic = self.topics.get(fields.get("topic_id"))
        if topic and not self.can_see(topic):
            return 403, json.loads(forbidden().body)
        try:
            if not re.fullmatch(r"[\w-]{1,50}", fields.get("external_id", "none")):
                raise Invalid("External ID is invalid")
            post = self.submit(fields)
        except Invalid as reason:
            return 422, {"action": "create_post", "errors": [str(reason)]}
        if post is None:
            return 200, {"action": "enqueued", "success": True, "pending_count": len(self.queue)}
        return 200, self._row(post)
