"""The schema. A change here, or to the JSON that these columns hold, needs a migration beside it.

Moments are seconds since 1970, so they need no zone. Parts are named by text, as in "3", and assignments by their name.
"""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

VERSION = "0003"  # the newest migration

metadata = MetaData()


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False, default="")


# What is overwritten as the course runs. None of it decides a mark.

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON),
)

tokens = Table(
    "tokens",
    metadata,
    Column("student", Text, primary_key=True),
    Column("token_hash", Text, nullable=False, unique=True),
    Column("works", Boolean, nullable=False),  # whether the student is on the roster, and has not withdrawn
)

accounts = Table(
    "accounts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("password_hash", Text, nullable=False),
    Column("is_assistant", Boolean, nullable=False, default=False),
    Column("sections", JSON),  # an assistant's, if they are kept to some
)

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("token_hash", Text, primary_key=True),
    _text("role"),
    _text("name"),
    Column("ends_at", Double, nullable=False),
)

# The written answers that markers have open, so that each is handed a different one.
open_answers = Table(
    "open_answers",
    metadata,
    Column("assignment", Text, primary_key=True),
    Column("question", Text, primary_key=True),
    Column("student", Text, primary_key=True),
    _text("marker"),
    Column("ends_at", Double, nullable=False),
)

# Launches that have begun. Each can end once.
lti_logins = Table(
    "lti_logins",
    metadata,
    Column("nonce", Text, primary_key=True),
    _text("state"),
    Column("ends_at", Double, nullable=False),
)

lti_classes = Table(
    "lti_classes",
    metadata,
    Column("id", Text, primary_key=True),
    Column("details", JSON, nullable=False),  # an LmsClass
)

# An LmsUser says what the columns mean.
lti_users = Table(
    "lti_users",
    metadata,
    Column("id", Text, primary_key=True),
    Column("student", Text, nullable=False, unique=True),
    Column("classes", JSON),
)

# What each user's cell in each of the LMS's columns was last sent. A Sending says what the columns mean.
lti_sendings = Table(
    "lti_sendings",
    metadata,
    Column("lti_user", Text, primary_key=True),
    Column("column_url", Text, primary_key=True),
    _text("assignment"),
    _text("mark"),
    Column("handed_in", Double, nullable=False),
    _text("grounds"),
    _text("trouble"),
    _text("error"),
    Column("tries", Integer, nullable=False),
    Column("at", Double, nullable=False),
)

# Rows in the tables below are only ever added. The records in model/ say what their columns mean.

actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    _text("assignment"),
    _text("kind"),
    _text("summary"),
    _text("made_by"),
    Column("made_at", Double, nullable=False),
    Column("marks_changed", Integer),
    Column("undoes", Integer),
    Column("can_be_undone", Boolean, nullable=False),
    Column("stands", Boolean, nullable=False),  # follows from `undoes`, and is kept so that queries can go by it
)

assignment_settings = Table(
    "assignment_settings",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("action", Integer, nullable=False),
    _text("assignment"),
    _text("name"),
    Column("value", JSON),
)

enrolments = Table(
    "enrolments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("action", Integer, nullable=False),
    _text("assignment"),
    _text("student"),
    Column("details", JSON, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("action", Integer, nullable=False),
    _text("assignment"),
    _text("name"),
    _text("kind"),
    _text("reason"),
    _text("made_by"),
    Column("part", Text),
    Column("value", JSON),
    Column("seen", JSON, nullable=False),
    Column("made_at", Double, nullable=False),
)

queries = Table(
    "queries",
    metadata,
    Column("id", Integer, primary_key=True),
    _text("assignment"),
    _text("student"),
    _text("part"),
    _text("text"),
    Column("asked_at", Double, nullable=False),
)

# Versions of an exercise that passed its checks. An assignment's setting "exercise" names the one in force.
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
    Column("key", Text, nullable=False, unique=True),  # so that what is sent twice is stored once
    Column("action", Integer),  # the upload that brought it. A student's own submission has none.
    _text("assignment"),
    _text("name"),
    _text("route"),
    _text("lms_id"),
    _text("person"),
    _text("handed_in"),
    _text("section"),
    _text("origin"),
    _text("digest"),
    _text("names_inside"),
    _text("code_digests"),
    Column("stored_at", Double, nullable=False),
    Index("ix_submissions_route_name", "route", "name"),
    Index("ix_submissions_assignment_route", "assignment", "route", "id"),
    Index("ix_submissions_senders", "assignment", "route", "name"),
)

# A later upload held this submission too, so it counts while either upload stands.
repeats = Table(
    "repeats",
    metadata,
    Column("submission", Integer, primary_key=True),
    Column("action", Integer, primary_key=True),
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
    _text("assignment"),
    Column("graded_at", Double, nullable=False),
    _text("grader"),  # its fingerprint; empty if the result is worth another try
    Column("statuses", JSON, nullable=False),
    Column("doubts", JSON, nullable=False),
    Column("notes", JSON, nullable=False),
    Column("answers", JSON, nullable=False),
    Column("wrong_parts", JSON),  # a result that an earlier release stored has none
    Column("verdicts", JSON, nullable=False),
    Index("ix_results_assignment", "assignment", "id"),
)
