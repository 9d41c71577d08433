"""The first schema."""

from alembic import op
from sqlalchemy import JSON, Column, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    def student() -> Column[str]:
        return Column("student", Text, ForeignKey("students.id"), nullable=False)

    op.create_table("settings", Column("name", Text, primary_key=True), Column("value", JSON))
    op.create_table(
        "students",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("name", "email")),
        *(Column(name, Text, unique=True) for name in ("canvas_id", "moodle_id", "token_hash")),
        Column("extension", Double),
    )
    op.create_table(
        "file_results",
        Column("id", Integer, primary_key=True),
        student(),
        Column("graded_at", Double, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("fingerprint", "file")),
        *(Column(name, JSON, nullable=False) for name in ("passed", "undecided", "notes", "verdicts", "code")),
    )
    op.create_index("ix_file_results_student", "file_results", ["student"])
    op.create_table(
        "attempts",
        Column("id", Text, primary_key=True),
        student(),
        Column("seed", Text, nullable=False),
        Column("issued_at", Double, nullable=False),
        *(Column(name, Double) for name in ("submitted_at", "rechecked_at")),
        *(Column(name, JSON) for name in ("passed", "verdicts", "code", "unconfirmed")),
    )
    op.create_index("ix_attempts_student_issued_at", "attempts", ["student", "issued_at"])
    op.create_table(
        "overrides",
        Column("id", Integer, primary_key=True),
        student(),
        Column("part", Integer),
        Column("points", Double),
        Column("reason", Text, nullable=False),
        Column("made_at", Double, nullable=False),
    )
