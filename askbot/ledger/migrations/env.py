"""Alembic runs this inside the transaction that opens the ledger."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
