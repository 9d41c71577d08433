"""Alembic runs this. The Course that asked for the upgrade supplies the connection and its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
