"""From askbot 0.1 to 0.2, one function for each change.

Use `add_column`, `drop_column` and `alter_column(new_column_name=...)`. `batch_alter_table`
rebuilds a SQLite table, which loses its AUTOINCREMENT and the highest id that it gave out.
"""

from alembic import op
from sqlalchemy import Column, Double, Text, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _consent()
    _account_warnings()
    _holds()
    _withheld_replies()


def _consent() -> None:
    op.add_column("consents", Column("maybe_stopped_at", Double))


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
    op.add_column("replies", Column("withheld", Text))
    op.add_column("replies", Column("confirmed_at", Double))
