"""A forum's people, posts and rules: what is refused, and who is notified of what."""

import math
import re
from dataclasses import dataclass, field
from itertools import count

import emoji
from markdown_it import MarkdownIt

BOT = "askbot"
DAY = 86400
MENTIONED, REPLIED, QUOTED, MESSAGED, LINKED = 1, 2, 3, 6, 11

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_CODE_OR_MENTION = re.compile(r"(?s)<code\b.*?</code>|<!--.*?-->|(?<![^\W_])@(\w[\w.-]*\w|\w)")


class Invalid(Exception):
    pass


class Limited(Exception):
    """Its argument is the seconds to wait."""


@dataclass(eq=False)
class User:
    id: int
    name: str
    hidden: bool
    profile: dict


@dataclass(eq=False)
class Category:
    id: int
    slug: str
    restricted: bool
    bot_sees: bool


@dataclass(eq=False)
class Topic:
    id: int
    title: str
    category: Category | None  # None for a private message
    members: list
    listed: bool = True
    closed: bool = False
    external_id: str | None = None
    posts: list = field(default_factory=list, repr=False)


@dataclass(eq=False)
class ForumPost:
    id: int
    topic: Topic
    number: int
    author: User
    raw: str
    at: float
    parent: "ForumPost | None"
    kind: int = 1  # 4 is a whisper
    deleted: bool = False
    withdrawn: bool = False
    hidden: bool = False  # by flags or a moderator

    @property
    def key(self):
        """Its id in askbot."""
        return f"{self.topic.id}/{self.number}"


@dataclass
class Notice:
    id: int
    to: User
    kind: int
    post: ForumPost
    number: int


def cook(raw, users=(), groups=()):
    """Mentions are found in the rendered text, outside code, so a backslash does not stop one."""

    def link(match):
        name = (match[1] or "").lower()
        if name in users or name in groups:
            kind = "mention" if name in users else "mention-group"
            return f'<a class="{kind}" href="/u/{name}">{match[0]}</a>'
        return f'<span class="mention">{match[0]}</span>' if name else match[0]

    return _CODE_OR_MENTION.sub(link, _MARKDOWN.render(raw))


class Forum:
    def __init__(self):
        self.users, self.groups, self.categories, self.topics = {}, {}, {}, {}
        self.posts, self.notices, self.queue = [], [], []
        self.moderated = False  # the bot's posts wait for `approve`
        self.rate_limited = False  # whether the default limits on posting are in force
        self.last_id = 100
        self._ids = count(2)
        self.add_user(BOT)
        self.add_category("general")

    def add_user(self, name, hidden=False, **profile):
        self.users[name.lower()] = User(next(self._ids), name, hidden, profile)
        return self.users[name.lower()]

    def add_category(self, slug, restricted=False, bot_sees=True):
        self.categories[slug] = Category(next(self._ids), slug, restricted, bot_sees)
        return self.categories[slug]

    def add_post(self, author, raw, category="general", title="A topic of conversation", at=None):
        """Start a topic."""
        return self._write(self._open(title, self.categories[category]), author, raw, at=at)

    def message(self, author, raw, to=BOT, title="Hello"):
        members = [self._user(author), self._user(to)]
        return self._write(self._open(title, None, members), author, raw)

    def reply(self, post, author, raw, to_topic=False, **options):
        return self._write(post.topic, author, raw, None if to_topic else post, **options)

    def edit(self, post, raw):
        post.raw = raw

    def delete(self, post, by_author=False):
        if by_author:
            post.raw, post.withdrawn = "(post deleted by author)", True
        else:
            post.deleted = True

    def post(self, key):
        return next(post for post in self.posts if post.key == key)

    def sent(self):
        return [post for post in self.posts if post.author.name == BOT]

    def notified(self):
        """Everyone whom the bot has caused a notification."""
        return {each.to.name.lower() for each in self.notices if each.post.author.name == BOT}

    def approve(self):
        self.moderated = False
        return [self.submit(self.queue.pop(0)) for _ in list(self.queue)]

    def can_see(self, topic):
        return topic.category.bot_sees if topic.category else self.users[BOT] in topic.members

    @property
    def bot_is_staff(self):
        return any(self.users[BOT].profile.get(role) for role in ("admin", "moderator"))

    def submit(self, fields):
        """A post by the bot, under the default site settings. None if it is queued."""
        raw, topic = fields["raw"], self.topics.get(fields.get("topic_id"))
        private = not topic.category if topic else fields.get("archetype") == "private_message"
        if not (10 if private else 20) <= len(re.sub(r"<!--.*?-->", "", raw).strip()) <= 32000:
            raise Invalid("Body is too short or too long")
        if any(post.raw == raw and post.at > self.clock() - 300 for post in self.sent()):
            raise Invalid("Body is too similar to what you recently posted")
        if "topic_id" in fields and (not topic or topic.closed):
            raise Invalid("Something has gone wrong. Perhaps this topic was closed or deleted?")
        if topic and not private and not self.bot_is_staff and topic.posts[0].author.name != BOT:
            standing = [post for post in topic.posts if not (post.deleted or post.hidden)]
            if [post.author.name for post in standing[-3:]] == [BOT] * 3:
                raise Invalid("No more than 3 consecutive replies are allowed.")
        if self.rate_limited and not self.bot_is_staff:
            self._keep_rate_limits("reply" if topic else "message" if private else "topic")
        if self.moderated:
            self.queue.append(fields)
            return None
        topic = topic or self._requested_topic(fields, private)
        number = fields.get("reply_to_post_number")
        return self._write(topic, BOT, raw, topic.posts[number - 1] if number else None)

    def _keep_rate_limits(self, kind):
        now, level = self.clock(), self.users[BOT].profile.get("trust_level", 1)
        times = {"reply": [], "topic": [], "message": []}
        for post in self.sent():
            opening = "topic" if post.topic.category else "message"
            times["reply" if post.number > 1 else opening].append(post.at)
        every = [post.at for post in self.sent()]
        first_day = level == 0 or (level == 1 and (not every or every[0] >= now - DAY))
        a_day = {"message": 20, "topic": 3 if first_day else 20, "reply": first_day and 10}[kind]
        limits = [(every, 1, 30 if level == 0 else 5), (times[kind], a_day, DAY)]
        if kind != "reply":
            limits.append((sorted(times["topic"] + times["message"]), 1, 15))
        for made, most, span in limits:
            if most and len(made) >= most and (wait := made[-most] + span - now) > 0:
                raise Limited(math.ceil(wait))

    def _requested_topic(self, fields, private):
        title, category, members = fields["title"], None, []
        if not (2 if private else 15) <= len(title) <= 255:
            raise Invalid("Title is too short or too long")
        if emoji.emoji_count(emoji.emojize(title, language="alias")) > 1:
            raise Invalid("Title can't have more than 1 emoji")
        if private:
            for name in fields["target_recipients"].lower().split(","):
                members += [self.users.get(each) for each in self.groups.get(name, [name])]
            if not all(members):
                raise Invalid(
                    "One of the users you are sending this message to could not be found."
                )
            if any(
                user.profile.get("can_send_private_message_to_user") is False for user in members
            ):
                raise Invalid("Sorry, that user is not accepting messages at the moment.")
        else:
            category = {each.id: each for each in self.categories.values()}[fields["category"]]
            if any(topic.title == title for topic in self.topics.values()):
                raise Invalid("Title has already been used")
        topic = self._open(title, category, [self.users[BOT], *members])
        topic.external_id = fields.get("external_id")
        return topic

    def _user(self, name):
        return self.users.get(name.lower()) or self.add_user(name)

    def _open(self, title, category, members=()):
        topic = Topic(next(self._ids), title, category, list(members))
        self.topics[topic.id] = topic
        return topic

    def _write(self, topic, author, raw, parent=None, at=None, kind=1):
        self.last_id += 1
        marked = parent if parent and parent.number > 1 else None
        number, user = len(topic.posts) + 1, self._user(author)
        post = ForumPost(self.last_id, topic, number, user, raw, at or self.clock(), marked, kind)
        topic.posts.append(post)
        self.posts.append(post)
        for name, kind in self._audience(post, parent).items():
            if name in self.users and self.users[name] is not user:
                self._notify(self.users[name], kind, post)
        return post

    def _audience(self, post, parent):
        if not post.topic.category:
            return {user.name.lower(): MESSAGED for user in post.topic.members}
        cooked, found = cook(post.raw, self.users, self.groups), {}
        for id in re.findall(r'href="[^"]*/p/(\d+)"', cooked):
            found |= {each.author.name.lower(): LINKED for each in self.posts if each.id == int(id)}
        # Quote tags are looked for in the source, code included.
        found |= {name.lower(): QUOTED for name in re.findall(r'\[quote="([^,"]+)', post.raw)}
        found |= {parent.author.name.lower(): REPLIED} if parent else {}
        crowds = self.groups | {"here": [each.author.name.lower() for each in post.topic.posts]}
        for name in re.findall(r'class="mention[^>]*>@([^<]+)<', cooked):
            found |= dict.fromkeys(crowds.get(name.lower(), [name.lower()]), MENTIONED)
        return found

    def _notify(self, user, kind, post):
        """A new reply or message replaces the topic's last notification."""
        number = post.number
        if kind in (REPLIED, MESSAGED):
            for old in list(self.notices):
                if (old.to, old.kind, old.post.topic) == (user, kind, post.topic):
                    self.notices.remove(old)
                    number = old.number  # the first that is unread
        self.notices.append(Notice(next(self._ids), user, kind, post, number))
