"""The tables of askbot 0.1. This format is released, so this file never changes."""

from typing import Any

from alembic import op
from sqlalchemy import Boolean, Column, Double, Integer, Text, UniqueConstraint, text

revision = "0001"
down_revision = None


def _key(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, primary_key=True)


def _required(name: str, kind: Any = Text) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _index(name: str, table: str, columns: str, where: str | None = None) -> None:
    partial = None if where is None else text(where)
    op.create_index(name, table, columns.split(), sqlite_where=partial, postgresql_where=partial)


def upgrade() -> None:
    op.create_table(
        "accounts",
        _key("name"),
        _required("started_at", Double),
        _required("revision", Integer),
        Column("cursor", Text),
        Column("due_at", Double),
        Column("caught_up_at", Double),
        _required("failures", Integer),
        Column("backfill_cursor", Text),
        Column("backfill_due_at", Double),
        Column("read_problem", Text),
        Column("send_problem", Text),
        Column("gap", Text),
        Column("paused", Text),
        _required("resumed_at", Double),
        Column("restored_from", Double),
        Column("restore_cursor", Text),
    )
    op.create_table(
        "paces",
        _key("account"),
        _key("endpoint"),
        _required("free_at", Double),
        _required("held_until", Double),
    )
    op.create_table("spending", _key("account"), _key("day", Integer), _required("dollars", Double))
    op.create_table(
        "troubles",
        _key("id", Integer),
        _required("account"),
        _required("kind"),
        _required("at", Double),
    )
    _index("troubles_account_at", "troubles", "account at")
    op.create_table("marks", _key("kind"), _key("name"), _required("at", Double))
    op.create_table(
        "posts",
        _key("account"),
        _key("id"),
        _required("revision", Integer),
        _required("author"),
        _required("created_at", Double),
        Column("body", Text),
    )
    _index("posts_account_created_at", "posts", "account created_at")
    _index("posts_account_revision", "posts", "account revision")
    op.create_table(
        "people",
        _key("who"),
        _required("account"),
        _required("revision", Integer),
        _required("handle"),
        Column("body", Text),
    )
    _index("people_account_handle", "people", "account handle")
    _index("people_account_revision", "people", "account revision")
    op.create_table("links", _key("who"), _key("human"))
    _index("links_human", "links", "human")
    op.create_table(
        "consents",
        _key("who"),
        Column("stopped_at", Double),
        Column("opted_in_at", Double),
        Column("snoozed_until", Double),
        Column("weekly_limit", Integer),
        _required("forgotten", Boolean),
    )
    _index("consents_forgotten", "consents", "forgotten")
    op.create_table(
        "matches",
        _key("campaign"),
        _key("subject"),
        _key("at", Double),
        _key("post"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "inquiries",
        _key("id", Integer),
        _required("key"),
        Column("campaign", Text),
        _required("subject"),
        _required("topic"),
        _required("account"),
        Column("requester", Text),
        _required("audience"),
        _required("brief"),
        _required("state"),
        _required("version", Integer),
        _required("opened_at", Double),
        _required("deadline", Double),
        Column("due_at", Double),
        Column("hungry_at", Double),
        Column("closed_at", Double),
        Column("answer", Text),
        Column("shortfall", Text),
        Column("helpful", Boolean),
        UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    _index("inquiries_due_at", "inquiries", "due_at", "due_at IS NOT NULL")
    _index("inquiries_hungry_at", "inquiries", "hungry_at", "hungry_at IS NOT NULL")
    _index("inquiries_requester", "inquiries", "requester", "requester IS NOT NULL")
    _index("inquiries_series", "inquiries", "campaign subject opened_at")
    _index("inquiries_state", "inquiries", "state")
    op.create_table(
        "outbox",
        _key("id", Integer),
        _required("key"),
        _required("account"),
        _required("purpose"),
        Column("inquiry", Integer),
        Column("who", Text),
        _required("state"),
        _required("message"),
        Column("follows", Integer),
        Column("about", Text),
        Column("due_at", Double),
        _required("expires_at", Double),
        _required("attempts", Integer),
        Column("claimed_at", Double),
        _required("note"),
        Column("receipt", Text),
        Column("post", Text),
        Column("thread", Text),
        Column("replied_at", Double),
        _required("topic"),
        _required("question"),
        _required("why"),
        Column("evidence", Text),
        _required("reason"),
        Column("chance", Double),
        _required("at_random", Boolean),
        Column("useful", Boolean),
        UniqueConstraint("key"),
    )
    _index("outbox_about", "outbox", "about", "about IS NOT NULL")
    _index(
        "outbox_account_purpose_claimed_at",
        "outbox",
        "account purpose claimed_at",
        "claimed_at IS NOT NULL",
    )
    _index("outbox_due_at", "outbox", "due_at", "due_at IS NOT NULL")
    _index("outbox_held", "outbox", "expires_at", "outbox.state IN ('proposed', 'drafted')")
    _index("outbox_inquiry", "outbox", "inquiry", "inquiry IS NOT NULL")
    _index("outbox_post", "outbox", "post", "post IS NOT NULL")
    _index("outbox_tally", "outbox", "inquiry purpose state at_random expires_at replied_at useful")
    _index("outbox_thread", "outbox", "thread", "thread IS NOT NULL")
    _index("outbox_who", "outbox", "who", "who IS NOT NULL")
    op.create_table(
        "replies",
        _key("id", Integer),
        _required("account"),
        _required("post_id"),
        _required("who"),
        _required("at", Double),
        _required("post"),
        Column("due_at", Double),
        Column("inquiry", Integer),
        Column("ask", Integer),
        _required("text"),
        Column("intent", Text),
        Column("reading", Text),
        _required("referrals"),
        _required("earlier", Boolean),
        _required("late", Boolean),
        _required("corrected", Boolean),
        _required("excluded", Boolean),
        UniqueConstraint("post_id", "account", "inquiry", name="replies_post"),
        sqlite_autoincrement=True,
    )
    _index("replies_due_at", "replies", "due_at", "due_at IS NOT NULL")
    _index("replies_inquiry", "replies", "inquiry", "inquiry IS NOT NULL")
    _index("replies_unmatched", "replies", "id", "inquiry IS NULL")
    _index("replies_who", "replies", "who")
