"""From askbot 0.1 to 0.2, one function for each change.

Use `add_column`, `drop_column` and `alter_column(new_column_name=...)`. `batch_alter_table`
rebuilds a SQLite table, which loses its AUTOINCREMENT and the highest id that it gave out.
"""

from alembic import op
from sqlalchemy import Column, Double, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _consent()
    _account_warnings()


def _consent() -> None:
    op.add_column("consents", Column("maybe_stopped_at", Double))


def _account_warnings() -> None:
    op.add_column("accounts", Column("warnings", Text, nullable=False, server_default="[]"))
