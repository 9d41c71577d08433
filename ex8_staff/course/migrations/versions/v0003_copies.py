"""The course keeps its own copy of its exercise. An older course gets one when its exercise next passes the checks."""

from alembic import op
from sqlalchemy import Column, LargeBinary, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "exercise_copies",
        Column("digest", Text, primary_key=True),
        Column("archive", LargeBinary, nullable=False),
    )
