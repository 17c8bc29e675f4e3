"""From askbot 0.1 to 0.2, one function for each change.

Use `add_column`, `drop_column` and `alter_column(new_column_name=...)`. `batch_alter_table`
rebuilds a SQLite table, which loses its AUTOINCREMENT and the highest id that it gave out.
"""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, false, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _consent()
    _pauses_and_timers()
    _recovery()
    _account_warnings()
    _holds()
    _routing()
    _withheld_replies()
    _search()
    _account_secrets()
    _anonymity()
    _programs()


def _consent() -> None:
    op.add_column("consents", Column("maybe_stopped_at", Double))
    op.create_table(
        "consent_changes",
        Column("id", Integer, primary_key=True),
        Column("who", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("at", Double, nullable=False),
        Column("value", BigInteger),
    )
    op.create_index("consent_changes_who", "consent_changes", ["who"])
    op.create_index("consent_changes_kind", "consent_changes", ["kind"])
    # 0.1 kept no date for a snooze or a limit, so they are dated 0: before any other choice.
    for change, where in (
        ("'snooze', 0, CAST(snoozed_until AS BIGINT)", "snoozed_until < 1e12"),
        ("'limit', 0, weekly_limit", "weekly_limit IS NOT NULL"),
        ("'allow-reading', opted_in_at, NULL", "opted_in_at IS NOT NULL"),
        ("'stop', stopped_at, NULL", "stopped_at IS NOT NULL AND NOT forgotten"),
        ("'forget', stopped_at, NULL", "stopped_at IS NOT NULL AND forgotten"),
    ):
        op.execute(
            "INSERT INTO consent_changes (who, kind, at, value) "
            f"SELECT who, {change} FROM consents WHERE {where}"
        )


def _pauses_and_timers() -> None:
    """They shared the table `marks`."""
    op.create_table(
        "pauses", Column("name", Text, primary_key=True), Column("since", Double, nullable=False)
    )
    op.execute("INSERT INTO pauses SELECT name, at FROM marks WHERE kind = 'paused'")
    op.execute("DELETE FROM marks WHERE kind = 'paused'")
    op.execute("UPDATE marks SET kind = 'retention' WHERE kind = 'upkeep'")
    op.alter_column("marks", "at", new_column_name="due_at")
    op.rename_table("marks", "timers")


def _recovery() -> None:
    op.add_column("accounts", Column("compare_from", Double))
    op.alter_column("accounts", "restore_cursor", new_column_name="compare_cursor")
    op.add_column("outbox", Column("searches", Integer, nullable=False, server_default="0"))
    op.add_column("outbox", Column("resends", Integer, nullable=False, server_default="0"))
    op.add_column("outbox", Column("anew", Boolean, nullable=False, server_default=text("false")))
    op.add_column("outbox", Column("stray_of", Text))
    is_set = text("stray_of IS NOT NULL")
    op.create_index(
        "outbox_stray_of", "outbox", ["stray_of"], sqlite_where=is_set, postgresql_where=is_set
    )


def _account_warnings() -> None:
    op.add_column("accounts", Column("warnings", Text, nullable=False, server_default="[]"))


def _holds() -> None:
    """`hungry_at` meant one thing for a campaign and another for a request."""
    op.drop_index("inquiries_hungry_at", "inquiries")
    op.alter_column("inquiries", "hungry_at", new_column_name="watch_from")
    op.add_column("inquiries", Column("hold_until", Double))
    op.execute(
        "UPDATE inquiries SET hold_until = watch_from, watch_from = NULL WHERE campaign IS NULL"
    )
    is_set = text("watch_from IS NOT NULL")
    op.create_index(
        "inquiries_watch_from",
        "inquiries",
        ["watch_from"],
        sqlite_where=is_set,
        postgresql_where=is_set,
    )


def _withheld_replies() -> None:
    op.execute("UPDATE replies SET intent = 'chatter' WHERE intent = 'abuse'")
    op.add_column("replies", Column("withheld", Text))
    op.add_column("replies", Column("confirmed_at", Double))
    attached = Column("attached", Boolean, nullable=False, server_default=text("false"))
    op.add_column("replies", attached)


def _routing() -> None:
    for name in ("topics", "unwanted_topics"):
        op.add_column("consents", Column(name, Text, nullable=False, server_default="[]"))
    op.add_column("inquiries", Column("nobody_fits", Text))


def _search() -> None:
    op.add_column("accounts", Column("indexing", Text))
    op.create_table(
        "vectors",
        Column("account", Text, primary_key=True),
        Column("post", Text, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("opener", Text),
        Column("at", Double, nullable=False),
        Column("vector", LargeBinary, nullable=False),
    )
    op.create_index("vectors_digest", "vectors", ["digest"])
    op.create_index("vectors_account_at", "vectors", ["account", "at"])
    is_set = text("opener IS NOT NULL")
    op.create_index(
        "vectors_account_opener",
        "vectors",
        ["account", "opener"],
        sqlite_where=is_set,
        postgresql_where=is_set,
    )
    op.create_table(
        "related",
        Column("inquiry", Integer, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("account", Text, nullable=False),
        Column("opener", Text, nullable=False),
        Column("answer", Text, nullable=False),
        Column("at", Double, nullable=False),
        Column("thread", Text, nullable=False),
    )
    op.create_index("related_opener", "related", ["opener"])
    op.create_index("related_answer", "related", ["answer"])


def _account_secrets() -> None:
    op.create_table(
        "account_secrets",
        Column("account", Text, primary_key=True),
        Column("secret", Text, nullable=False),
    )


def _programs() -> None:
    declines = Column("declines_programs", Boolean, nullable=False, server_default=false())
    op.add_column("consents", declines)
    op.create_index("inquiries_audience", "inquiries", ["audience", "opened_at"])
    op.create_table(
        "keys",
        Column("name", Text, primary_key=True),
        Column("digest", Text, nullable=False, unique=True),
        Column("owner", Text, nullable=False),
        Column("per_day", Integer, nullable=False),
        Column("needs_approval", Boolean, nullable=False),
        Column("created_at", Double, nullable=False),
    )


def _anonymity() -> None:
    anonymous = Column("anonymous", Boolean, nullable=False, server_default=text("false"))
    op.add_column("outbox", anonymous)
