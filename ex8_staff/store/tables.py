"""The schema. A change here, or to the JSON that these columns hold, needs a migration beside it."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

VERSION = "0003"  # the newest migration

# Moments are seconds since 1970, so they need no zone. Parts are named by text, as in "3".
metadata = MetaData()

settings = Table("settings", metadata, Column("name", Text, primary_key=True), Column("value", JSON))

students = Table(
    "students",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False, default="") for name in ("name", "email", "other_id", "group", "section")),
    *(Column(name, Text, unique=True) for name in ("canvas_id", "moodle_id", "token_hash")),
    Column("enrolled", Boolean, nullable=False, default=False),
)

accounts = Table(
    "accounts", metadata, Column("name", Text, primary_key=True), Column("password_hash", Text, nullable=False)
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("role", "name")),
    Column("ends_at", Double, nullable=False),
)

# Launches that have begun. Each can end once.
lti_logins = Table(
    "lti_logins",
    metadata,
    Column("nonce", Text, primary_key=True),
    Column("state", Text, nullable=False),
    Column("ends_at", Double, nullable=False),
)

# The JSON in these two is described in lti/records.py.
lti_classes = Table(
    "lti_classes", metadata, Column("id", Text, primary_key=True), Column("details", JSON, nullable=False)
)

lti_users = Table(
    "lti_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("student", Text, nullable=False, unique=True),
    Column("lti_class", Text, nullable=False),
    Column("sending", JSON, nullable=False),
)

# Rows in the tables below are only ever added. records.py says what their columns mean.

# Versions of an exercise that passed its checks. The setting "exercise" names the one in force.
exercise_copies = Table(
    "exercise_copies",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("archive", LargeBinary, nullable=False),  # a zip of its files
)

submissions = Table(
    "submissions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # so that what arrives twice is stored once
    *(Column(name, Text, nullable=False, default="") for name in ("name", "route", "lms_id", "person", "handed_in")),
    *(Column(name, Text, nullable=False, default="") for name in ("section", "origin", "digest", "names_inside")),
    Column("code_digests", Text, nullable=False, default=""),
    Column("stored_at", Double, nullable=False),
    Index("ix_submissions_route_name", "route", "name"),
)

# Apart, because it is large. A submission from schema 0001 has none, and is never run again.
works = Table(
    "works",
    metadata,
    Column("submission", ForeignKey("submissions.id"), primary_key=True),
    Column("work", Text, nullable=False),  # a Work, as JSON
)

results = Table(
    "results",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("submission", ForeignKey("submissions.id"), nullable=False, index=True),
    Column("graded_at", Double, nullable=False),
    Column("grader", Text, nullable=False),  # its fingerprint; empty if the result is worth another try
    *(Column(name, JSON, nullable=False) for name in ("statuses", "questions", "notes", "answers", "verdicts")),
)

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("name", "kind", "reason", "made_by")),
    Column("part", Text),
    Column("value", JSON),
    Column("seen", JSON, nullable=False),
    Column("made_at", Double, nullable=False),
)

# Each "last modified" that a Moodle worksheet has given for a student, under their number for that assignment.
worksheet_times = Table(
    "worksheet_times",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("student", "moodle_id", "time")),
    Column("status", Text, nullable=False, default=""),  # the latest that went with that time
)
