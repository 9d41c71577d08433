"""One ledger for files and attempts. Old results stand, and where the new rule would differ they carry a question."""

import re
from collections import defaultdict
from datetime import datetime, timezone
from types import SimpleNamespace
from typing import Any

import sqlalchemy as sql
from alembic import op
from argon2 import PasswordHasher
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, Table, Text

revision = "0002"
down_revision = "0001"

# Every course in schema 0001 is of the bundled exercise, which then had these parts.
FUNCTION_OF_PART = {
    1: "estimateGaussian",
    2: "selectThreshold",
    3: "cofiCostFunc",
    4: "cofiCostFunc",
    5: "cofiCostFunc",
    6: "cofiCostFunc",
}
PARTS = list(FUNCTION_OF_PART)
EARLIER_FILE = "An earlier file earns this. Only the newest file used to count, and now the best does. Should it?"
UNCONFIRMED = "It passed at the endpoint, but the stored code does not pass when it is run."
CANVAS_LATE = "Canvas marks it late."


def upgrade() -> None:
    connection, old = op.get_bind(), sql.MetaData()
    old.reflect(connection)
    new = _create_tables()
    deadline = connection.scalar(sql.select(old.tables["settings"].c.value).filter_by(name="deadline"))

    def add(table: str, **values: Any) -> Any:
        return next(iter(connection.execute(new[table].insert(), values).inserted_primary_key or ()))

    if password := connection.scalar(sql.select(old.tables["settings"].c.value).filter_by(name="password_hash")):
        add("accounts", name="instructor", password_hash=PasswordHasher().hash(password))
        op.execute("DELETE FROM settings WHERE name = 'password_hash'")

    for student in connection.execute(old.tables["students"].select()).all():
        files, attempts, overrides = (
            connection.execute(old.tables[name].select().filter_by(student=student.id).order_by(order)).all()
            for name, order in (("file_results", "id"), ("attempts", "issued_at"), ("overrides", "id"))
        )
        attempts = [attempt for attempt in attempts if attempt.submitted_at is not None]
        _move(add, student, files, attempts, overrides, deadline)

    for name in ("file_results", "attempts", "overrides"):
        op.drop_table(name)
    with op.batch_alter_table("students") as students:
        students.drop_column("extension")
        for name in ("other_id", "group"):
            students.add_column(Column(name, Text, nullable=False, server_default=""))
        students.add_column(Column("enrolled", Boolean, nullable=False, server_default=sql.false()))
    op.execute("UPDATE students SET enrolled = token_hash IS NOT NULL")


def _move(add: Any, student: Any, files: Any, attempts: Any, overrides: Any, deadline: Any) -> None:
    due = max(deadline["at"], student.extension or 0) if deadline else float("inf")
    on_time = [attempt for attempt in attempts if attempt.submitted_at <= due]
    from_file = set(files[-1].passed if files else ())
    counted = from_file | {part for attempt in on_time for part in attempt.passed}
    suspect = {}  # each part that the old gradebook doubted at the endpoint, and since when
    for part in counted - from_file:
        checked = [attempt for attempt in on_time if part in attempt.passed and attempt.rechecked_at]
        if checked and all(part in attempt.unconfirmed for attempt in checked):
            suspect[part] = max(attempt.rechecked_at for attempt in checked)
    stored: dict[int, float] = {}  # each submission's time
    asked: dict[str, float] = {}  # each old question's key, and since when it stood

    def submit(key: str, at: float, label: dict[str, str], row: Any, notes: list[str], questions: Any) -> int:
        blank = dict.fromkeys(("lms_id", "person", "handed_in", "section", "origin", "digest", "several"), "")
        submission = add("submissions", key=key, name=student.id, stored_at=at, **blank | label)
        add(
            "results",
            submission=submission,
            graded_at=at,
            grader="",
            statuses={str(verdict["part"]): verdict["status"] for verdict in row.verdicts},
            questions=[
                {"parts": [str(part) for part in sorted(parts)], "text": text} for parts, text in questions if parts
            ],
            notes=notes,
            answers={},
            verdicts=[verdict | {"code": _code(row.code, verdict["part"])} for verdict in row.verdicts],
        )
        stored[submission] = at
        return int(submission)

    for file in files:
        notes = [note for note in file.notes if note != CANVAS_LATE]
        label = {"route": "file", "handed_in": "late" if CANVAS_LATE in file.notes else ""}
        if re.search(r"_\d+_assignsubmission_", file.file):
            label = {"route": "moodle", "lms_id": student.moodle_id or "", "handed_in": "unknown"}
        if file is not files[-1]:
            submit(f"file {file.id}", file.graded_at, label, file, notes, [(set(file.passed) - counted, EARLIER_FILE)])
            continue
        undecided = set(file.undecided if file.verdicts else PARTS)
        question = [(undecided, " ".join(notes))]
        submission = submit(f"file {file.id}", file.graded_at, label, file, notes * (not undecided), question)
        asked |= {f"result:{submission}:{part}": file.graded_at for part in undecided}

    for attempt in attempts:
        doubted = suspect.keys() & set(attempt.passed)
        faults = defaultdict(set)
        for verdict in (verdict for verdict in attempt.verdicts if verdict["status"] == "grader fault"):
            faults[verdict["findings"][0]["cause"]].add(verdict["part"])
        label = {
            "route": "endpoint",
            "handed_in": datetime.fromtimestamp(attempt.submitted_at, timezone.utc).isoformat(),
        }
        questions = [
            (doubted, UNCONFIRMED),
            *((parts, text) for text, parts in faults.items() if [attempt] == on_time[-1:]),
        ]
        submission = submit(
            f"attempt {attempt.id}", attempt.submitted_at, label, _with_every_part(attempt), [], questions
        )
        asked |= {f"result:{submission}:{part}": suspect[part] for part in doubted}
        asked |= {f"result:{submission}:{part}": attempt.submitted_at for parts in faults.values() for part in parts}

    for override in overrides:
        at, accepts = override.made_at, override.part is None
        points = None if override.points is None else {"points": override.points, "worth": None}
        add(
            "decisions",
            name=student.id,
            kind="accept" if accepts else "override",
            part=None if accepts else str(override.part),
            value=[key for key, since in asked.items() if since <= at] if accepts else points,
            seen=[submission for submission, since in stored.items() if since <= at],
            reason=override.reason,
            made_by="",
            made_at=at,
        )
    if student.extension:
        blank: dict[str, Any] = {"part": None, "seen": [], "reason": "", "made_by": "", "made_at": 0}
        add("decisions", name=student.id, kind="extension", value=student.extension, **blank)


def _with_every_part(attempt: Any) -> Any:
    """An attempt held only the parts that were registered, and the others counted as 0."""
    verdicts = {verdict["part"]: verdict for verdict in attempt.verdicts}
    blank = {"status": "not attempted", "worth": 0, "findings": [], "notes": []}
    return SimpleNamespace(code=attempt.code, verdicts=[verdicts.get(part, blank | {"part": part}) for part in PARTS])


def _code(by_function: dict[str, str], part: int) -> str:
    """A function that was registered in several versions had a heading such as "name (Parts 5 and 6)"."""
    function = FUNCTION_OF_PART.get(part, "")
    named = [
        code for heading, code in by_function.items() if heading.startswith(f"{function} (") and str(part) in heading
    ]
    return named[0] if named else by_function.get(function, "")


def _create_tables() -> dict[str, Table]:
    def required(kind: Any, *names: str) -> list[Column[Any]]:
        return [Column(name, kind, nullable=False) for name in names]

    def key(name: str) -> Column[Any]:
        return Column(name, Text, primary_key=True)

    tables = [
        op.create_table("accounts", key("name"), *required(Text, "password_hash")),
        op.create_table("sign_ins", key("token_hash"), *required(Text, "role", "name"), *required(Double, "ends_at")),
        op.create_table("lti_logins", key("nonce"), *required(Text, "state"), *required(Double, "ends_at")),
        op.create_table("lti_classes", key("id"), *required(JSON, "details")),
        op.create_table(
            "lti_users",
            key("id"),
            Column("student", Text, nullable=False, unique=True),
            *required(Text, "lti_class"),
            *required(JSON, "sending"),
        ),
        op.create_table(
            "submissions",
            Column("id", Integer, primary_key=True),
            Column("key", Text, nullable=False, unique=True),
            *required(Text, "name", "route", "lms_id", "person", "handed_in", "section", "origin", "digest", "several"),
            *required(Double, "stored_at"),
        ),
        op.create_table(
            "works",
            Column("submission", Integer, ForeignKey("submissions.id"), primary_key=True),
            *required(Text, "work"),
        ),
        op.create_table(
            "results",
            Column("id", Integer, primary_key=True),
            Column("submission", Integer, ForeignKey("submissions.id"), nullable=False),
            *required(Double, "graded_at"),
            *required(Text, "grader"),
            *required(JSON, "statuses", "questions", "notes", "answers", "verdicts"),
        ),
        op.create_table(
            "decisions",
            Column("id", Integer, primary_key=True),
            *required(Text, "name", "kind", "reason", "made_by"),
            Column("part", Text),
            Column("value", JSON),
            *required(JSON, "seen"),
            *required(Double, "made_at"),
        ),
        op.create_table("worksheet_times", *map(key, ("student", "moodle_id", "time"))),
    ]
    op.create_index("ix_submissions_route_name", "submissions", ["route", "name"])
    op.create_index("ix_results_submission", "results", ["submission"])
    return {table.name: table for table in tables}
