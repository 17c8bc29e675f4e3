"""The first format. A new ledger is made from `schema.py`, so nothing comes before it."""

revision = "0001"
down_revision = None


def upgrade() -> None:
    """There is no earlier format to change."""
