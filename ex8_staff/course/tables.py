"""The schema. A change here, or to the JSON that these columns hold, needs a migration beside it."""

from sqlalchemy import JSON, Column, Double, ForeignKey, Index, Integer, MetaData, Table, Text

VERSION = "0001"  # the newest migration

# Times are seconds since 1970, so they need no zone.
metadata = MetaData()

settings = Table("settings", metadata, Column("name", Text, primary_key=True), Column("value", JSON))

students = Table(
    "students",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False, default=""),
    Column("email", Text, nullable=False, default=""),
    Column("canvas_id", Text, unique=True),
    Column("moodle_id", Text, unique=True),
    Column("token_hash", Text, unique=True),
    Column("extension", Double),
)

# Rows are only ever added. A student's newest one counts.
file_results = Table(
    "file_results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("student", ForeignKey("students.id"), nullable=False, index=True),
    Column("fingerprint", Text, nullable=False),  # of the code and the key
    Column("graded_at", Double, nullable=False),
    Column("file", Text, nullable=False),
    Column("passed", JSON, nullable=False),  # part numbers
    Column("undecided", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("verdicts", JSON, nullable=False),  # empty if the file was unreadable
    Column("code", JSON, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("seed", Text, nullable=False),
    Column("issued_at", Double, nullable=False),
    Column("submitted_at", Double),  # this and the rest are null until it is answered
    Column("passed", JSON),
    Column("verdicts", JSON),
    Column("code", JSON),
    Column("rechecked_at", Double),
    Column("unconfirmed", JSON),  # parts that passed, but not when the stored code was run again
    Index("ix_attempts_student_issued_at", "student", "issued_at"),
)

# Rows are only ever added. The newest for a student's part counts.
overrides = Table(
    "overrides",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("part", Integer),  # null: the marks were reviewed, and stand
    Column("points", Double),  # null: the override is withdrawn
    Column("reason", Text, nullable=False),
    Column("made_at", Double, nullable=False),
)
