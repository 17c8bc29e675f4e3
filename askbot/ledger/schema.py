"""The tables. `rows.py` says what the columns mean. A change here needs a migration."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from askbot.contracts.answers import Answer, Reading
from askbot.contracts.messages import Message, Receipt
from askbot.contracts.records import Person, Post
from askbot.contracts.views import EarlierThread

from .columns import Identity, Record, Words
from .rows import Brief, Indexing

metadata = MetaData()

# A query uses a partial index only if it repeats the condition, with no parameters.
HELD = text("outbox.state IN ('proposed', 'drafted')")
_UNMATCHED = text("inquiry IS NULL")


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _required(name: str, kind: Any = Text, *, unique: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, unique=unique)


def _sparse(table: str, *columns: str) -> Index:
    """An index of only those rows that have a value in its last column."""
    has_value = text(f"{columns[-1]} IS NOT NULL")
    name = "_".join((table, *columns))
    return Index(name, *columns, sqlite_where=has_value, postgresql_where=has_value)


accounts = Table(
    "accounts",
    metadata,
    _key("name"),
    _required("started_at", Double),
    _required("revision", Integer),
    Column("cursor", Text),
    Column("due_at", Double),
    Column("caught_up_at", Double),
    _required("failures", Integer),
    Column("backfill_cursor", Text),
    Column("backfill_due_at", Double),
    Column("read_problem", Words),
    Column("send_problem", Words),
    Column("gap", Words),
    Column("paused", Words),
    _required("resumed_at", Double),
    Column("restored_from", Double),
    Column("compare_cursor", Text),
    _required("warnings", Record(tuple[str, ...])),
    Column("compare_from", Double),
    Column("indexing", Record(Indexing)),
)

# A random value with which an adapter seals what it keeps on its platform.
account_secrets = Table("account_secrets", metadata, _key("account"), _required("secret"))

# When each endpoint is next free, and until when the service said to stay away.
paces = Table(
    "paces",
    metadata,
    _key("account"),
    _key("endpoint"),
    _required("free_at", Double),
    _required("held_until", Double),
)

spending = Table(
    "spending", metadata, _key("account"), _key("day", Integer), _required("dollars", Double)
)

# Opt-outs, refusals and spam flags: what makes an account pause itself.
troubles = Table(
    "troubles",
    metadata,
    _key("id", Integer),
    _required("account"),
    _required("kind"),
    _required("at", Double),
    Index("troubles_account_at", "account", "at"),
)

pauses = Table("pauses", metadata, _key("name"), _required("since", Double))

timers = Table("timers", metadata, _key("kind"), _key("name"), _required("due_at", Double))

# A deleted post or a forgotten profile keeps its row with no body, so that every reader hears.
posts = Table(
    "posts",
    metadata,
    _key("account"),
    _key("id"),
    _required("revision", Integer),
    _required("author"),
    _required("created_at", Double),
    Column("body", Record(Post)),
    Index("posts_account_revision", "account", "revision"),
    Index("posts_account_created_at", "account", "created_at"),
)

vectors = Table(
    "vectors",
    metadata,
    _key("account"),
    _key("post"),
    _key("model"),
    _required("digest"),
    Column("opener", Text),
    _required("at", Double),
    _required("vector", LargeBinary),
    Index("vectors_digest", "digest"),
    Index("vectors_account_at", "account", "at"),
    _sparse("vectors", "account", "opener"),
)

# The earlier threads on a request's card, and the posts that each one quotes.
related = Table(
    "related",
    metadata,
    _key("inquiry", Integer),
    _key("position", Integer),
    _required("account"),
    _required("opener"),
    _required("answer"),
    _required("at", Double),
    _required("thread", Record(EarlierThread)),
    Index("related_opener", "opener"),
    Index("related_answer", "answer"),
)

people = Table(
    "people",
    metadata,
    _key("who", Identity),
    _required("account"),
    _required("revision", Integer),
    _required("handle", Words),
    Column("body", Record(Person)),
    Index("people_account_revision", "account", "revision"),
    Index("people_account_handle", "account", "handle"),
)

# Identities that share a `human` are one person.
links = Table(
    "links", metadata, _key("who", Identity), _key("human"), Index("links_human", "human")
)

consents = Table(
    "consents",
    metadata,
    _key("who", Identity),
    Column("stopped_at", Double),
    Column("opted_in_at", Double),
    Column("snoozed_until", Double),
    Column("weekly_limit", Integer),
    _required("forgotten", Boolean),
    Column("maybe_stopped_at", Double),
    _required("topics", Record(tuple[str, ...])),
    _required("unwanted_topics", Record(tuple[str, ...])),
    Column("declines_programs", Boolean, nullable=False, server_default=false()),
    Index("consents_forgotten", "forgotten"),
)

consent_changes = Table(
    "consent_changes",
    metadata,
    _key("id", Integer),
    _required("who", Identity),
    _required("kind"),
    _required("at", Double),
    Column("value", BigInteger),
    Index("consent_changes_who", "who"),
    Index("consent_changes_kind", "kind"),
)

matches = Table(
    "matches",
    metadata,
    _key("campaign"),
    _key("subject"),
    _key("at", Double),
    _key("post"),
    sqlite_with_rowid=False,
)

inquiries = Table(
    "inquiries",
    metadata,
    _key("id", Integer),
    _required("key", unique=True),
    Column("campaign", Text),
    _required("subject"),
    _required("topic"),
    _required("account"),
    Column("requester", Identity),
    _required("audience"),
    _required("brief", Record(Brief)),
    _required("state"),
    _required("version", Integer),
    _required("opened_at", Double),
    _required("deadline", Double),
    Column("due_at", Double),
    Column("watch_from", Double),
    Column("closed_at", Double),
    Column("answer", Record(Answer)),
    Column("shortfall", Words),
    Column("helpful", Boolean),
    Column("hold_until", Double),
    Column("nobody_fits", Text),
    _sparse("inquiries", "due_at"),
    _sparse("inquiries", "watch_from"),
    _sparse("inquiries", "requester"),
    Index("inquiries_series", "campaign", "subject", "opened_at"),
    Index("inquiries_state", "state"),
    Index("inquiries_audience", "audience", "opened_at"),
    sqlite_autoincrement=True,  # an old button must never reach a new inquiry
)

outbox = Table(
    "outbox",
    metadata,
    _key("id", Integer),
    _required("key", unique=True),
    _required("account"),
    _required("purpose"),
    Column("inquiry", Integer),
    Column("who", Identity),
    _required("state"),
    _required("message", Record(Message)),
    Column("follows", Integer),
    Column("about", Text),
    Column("due_at", Double),
    _required("expires_at", Double),
    _required("attempts", Integer),
    Column("claimed_at", Double),
    _required("note", Words),
    Column("receipt", Record(Receipt)),
    Column("post", Text),
    Column("thread", Text),
    Column("replied_at", Double),
    _required("searches", Integer),
    _required("resends", Integer),
    _required("anew", Boolean),
    Column("stray_of", Text),
    _required("topic"),
    _required("question", Words),
    _required("why"),
    Column("evidence", Text),
    _required("reason", Words),
    Column("chance", Double),
    _required("at_random", Boolean),
    Column("useful", Boolean),
    _required("anonymous", Boolean),
    _sparse("outbox", "due_at"),
    _sparse("outbox", "inquiry"),
    _sparse("outbox", "who"),
    _sparse("outbox", "about"),
    _sparse("outbox", "post"),
    _sparse("outbox", "stray_of"),
    _sparse("outbox", "thread"),
    _sparse("outbox", "account", "purpose", "claimed_at"),
    Index("outbox_held", "expires_at", sqlite_where=HELD, postgresql_where=HELD),
    Index(
        "outbox_tally",
        *("inquiry", "purpose", "state", "at_random", "expires_at", "replied_at", "useful"),
    ),
)

replies = Table(
    "replies",
    metadata,
    _key("id", Integer),
    _required("account"),
    _required("post_id"),
    _required("who", Identity),
    _required("at", Double),
    _required("post", Record(Post)),
    Column("due_at", Double),
    Column("inquiry", Integer),
    Column("ask", Integer),
    _required("text", Words),
    Column("intent", Text),
    Column("reading", Record(Reading)),
    _required("referrals", Record(tuple[str, ...])),
    _required("earlier", Boolean),
    _required("late", Boolean),
    _required("corrected", Boolean),
    _required("excluded", Boolean),
    Column("withheld", Text),
    Column("confirmed_at", Double),
    _required("attached", Boolean),
    UniqueConstraint("post_id", "account", "inquiry", name="replies_post"),
    _sparse("replies", "due_at"),
    _sparse("replies", "inquiry"),
    Index("replies_who", "who"),
    Index("replies_unmatched", "id", sqlite_where=_UNMATCHED, postgresql_where=_UNMATCHED),
    sqlite_autoincrement=True,  # answers cite these ids
)

keys = Table(
    "keys",
    metadata,
    _key("name"),
    _required("digest", unique=True),
    _required("owner", Words),
    _required("per_day", Integer),
    _required("needs_approval", Boolean),
    _required("created_at", Double),
)
