"""A course of several assignments, with a history of actions. An older course becomes one with a single assignment.

Its exercise gets a copy in the course when it next passes the checks.
"""

import csv
import hashlib
import json
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, Integer, LargeBinary, Text

revision = "0003"
down_revision = "0002"

BUNDLED = "ex8"
BUNDLED_POINTS = {"1": 15, "2": 15, "3": 20, "4": 30, "5": 10, "6": 10}
ZEROED_UNSEEN = "No answer was found."  # the reason that "Give them 0" gave, to late answers too
PRODUCTS_BY_PATH = {"/mod/lti/": "moodle", "/api/lti/courses/": "canvas"}  # until a launch says which it is
DECIDED = {
    "override": "A mark for",
    "accept": "The acceptance of",
    "time": "A hand-in time for",
    "extension": "An extension for",
    "assign": "Whose work is filed under",
}


def upgrade() -> None:
    _add_tables()
    _add_columns()
    course = _Course(op.get_bind())
    course.move_settings()
    course.move_students()
    course.move_lms_columns()
    course.move_lms_users()
    course.complete_submissions()
    course.give_each_decision_an_action()
    course.record_settled_totals(op.get_context().config.attributes.get("folder"))  # type: ignore[union-attr]
    op.drop_column("lti_users", "sending")
    op.drop_column("lti_users", "lti_class")
    op.drop_table("students")
    op.drop_table("worksheet_times")


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False, server_default="")


def _number() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _action() -> Column[int]:
    return Column("action", Integer, nullable=False, server_default="0")


def _add_tables() -> None:
    op.create_table(
        "actions",
        _number(),
        _text("assignment"),
        _text("kind"),
        _text("summary"),
        _text("made_by"),
        Column("made_at", Double, nullable=False),
        Column("marks_changed", Integer),
        Column("undoes", Integer),
        Column("can_be_undone", Boolean, nullable=False),
        Column("stands", Boolean, nullable=False),
    )
    op.create_table(
        "assignment_settings", _number(), _action(), _text("assignment"), _text("name"), Column("value", JSON)
    )
    op.create_table(
        "enrolments",
        _number(),
        _action(),
        _text("assignment"),
        _text("student"),
        Column("details", JSON, nullable=False),
    )
    op.create_table(
        "tokens",
        Column("student", Text, primary_key=True),
        Column("token_hash", Text, nullable=False, unique=True),
        Column("works", Boolean, nullable=False),
    )
    op.create_table(
        "open_answers",
        Column("assignment", Text, primary_key=True),
        Column("question", Text, primary_key=True),
        Column("student", Text, primary_key=True),
        _text("marker"),
        Column("ends_at", Double, nullable=False),
    )
    op.create_table(
        "lti_sendings",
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
    op.create_table(
        "queries",
        _number(),
        _text("assignment"),
        _text("student"),
        _text("part"),
        _text("text"),
        Column("asked_at", Double, nullable=False),
    )
    op.create_table(
        "repeats",
        Column("submission", Integer, primary_key=True),
        Column("action", Integer, primary_key=True),
    )
    op.create_table(
        "exercise_copies",
        Column("digest", Text, primary_key=True),
        Column("archive", LargeBinary, nullable=False),
    )


def _add_columns() -> None:
    op.add_column("accounts", Column("is_assistant", Boolean, nullable=False, server_default=sql.false()))
    op.add_column("accounts", Column("sections", JSON))
    op.add_column("lti_users", Column("classes", JSON))
    op.add_column("decisions", _action())
    op.add_column("submissions", Column("action", Integer))
    op.add_column("submissions", _text("code_digests"))
    op.add_column("results", Column("wrong_parts", JSON))
    for table in ("decisions", "submissions", "results"):
        op.add_column(table, _text("assignment"))
    op.alter_column("submissions", "several", new_column_name="names_inside")
    op.alter_column("results", "questions", new_column_name="doubts")
    op.create_index("ix_submissions_assignment_route", "submissions", ["assignment", "route", "id"])
    op.create_index("ix_submissions_senders", "submissions", ["assignment", "route", "name"])
    op.create_index("ix_results_assignment", "results", ["assignment", "id"])


class _Course:
    """Fills the new tables and columns. What has no action of its own goes under one that cannot be undone."""

    def __init__(self, connection: sql.Connection) -> None:
        self._connection = connection
        schema = sql.MetaData()
        schema.reflect(connection)
        self._tables = schema.tables
        self._settings = {row.name: row.value for row in self._rows("settings")}
        exercise = self._settings.get("exercise")
        self._assignment = exercise["name"] if exercise else BUNDLED
        self._points = self._settings.get("points") or BUNDLED_POINTS
        self._upgrade = self._add_action("upgrade", "All that the course held before ex8 was upgraded.")

    def move_settings(self) -> None:
        """Those that are about the exercise become the assignment's."""
        values = {
            "seed": self._settings["seed"],
            "exercise": self._settings.get("exercise"),
            "points": self._points,
            "seconds": self._settings.get("seconds", 10),
            "fetch_data": self._settings.get("fetch_data", False),
            "deadline": self._settings.get("deadline"),
            "holds_marks": self._settings.get("holds_marks", False),
            "opens_at": 0,
        }
        for name, value in values.items():
            self._add("assignment_settings", action=self._upgrade, assignment=self._assignment, name=name, value=value)
        settings = self._tables["settings"]
        moved = {*values, "revision"} - {"seed"}  # the course goes on signing its cookies with that
        self._connection.execute(settings.delete().where(settings.c.name.in_(moved)))
        for name in ("configs", "again_up_to"):
            self._connection.execute(settings.update().filter_by(name=name).values(name=f"{name}/{self._assignment}"))

    def move_students(self) -> None:
        """Their groups and Moodle's numbers and times belong to the assignment."""
        for line in self._rows("worksheet_times"):
            self._enrol(line.student, {"moodle_id": line.moodle_id, "time": line.time, "status": ""}, self._assignment)
        students = self._rows("students")
        for student in students:
            details = {name: getattr(student, name) for name in ("name", "email", "canvas_id", "other_id", "enrolled")}
            if student.enrolled:  # a roster's section was kept only as the start of each id
                details["section"] = student.id.rpartition("/")[0]
            self._enrol(student.id, details, "")
            for_assignment = {"group": student.group, "moodle_id": student.moodle_id, "time": "", "status": ""}
            self._enrol(student.id, for_assignment, self._assignment)
            if student.token_hash:
                self._add("tokens", student=student.id, token_hash=student.token_hash, works=True)

    def move_lms_columns(self) -> None:
        """The column that got a class's marks becomes the assignment's, with what it has been sent."""
        classes = self._tables["lti_classes"]
        chosen_columns = set()
        for lms_class in self._rows("lti_classes"):
            details = dict(lms_class.details)
            chosen = details.pop("column")
            chosen_columns.add(chosen)
            columns = {}
            for url, title in details["columns"].items():
                columns[url] = {"title": title, "link_is_for": self._assignment if url == chosen else ""}
            details["columns"] = columns
            for path, product in PRODUCTS_BY_PATH.items():
                if path in details.get("roster_url", ""):
                    details["product"] = product
            self._connection.execute(classes.update().filter_by(id=lms_class.id).values(details=details))
        for user in self._rows("lti_users"):
            if not user.sending.get("mark"):
                continue
            total, full_marks, url = user.sending["mark"].split(" ", 2)
            if url in chosen_columns:  # today's ex8 would clear a mark that it knew to be in any other
                sending = user.sending | {"assignment": self._assignment, "mark": f"{total} {full_marks}"}
                trouble = "passing" if sending.get("error") else ""
                self._add("lti_sendings", lti_user=user.id, column_url=url, handed_in=0, trouble=trouble, **sending)

    def move_lms_users(self) -> None:
        """A user can now be in several classes, and the roster says which students the LMS knows."""
        users = self._tables["lti_users"]
        students = {student.id for student in self._rows("students")}
        for user in self._rows("lti_users"):
            self._connection.execute(users.update().filter_by(id=user.id).values(classes={user.lti_class: True}))
            if user.student in students:
                self._enrol(user.student, {"lms": "matched"}, "")

    def complete_submissions(self) -> None:
        """Each gets its assignment, and digests of its code."""
        submissions = self._tables["submissions"]
        works = self._tables["works"]
        self._connection.execute(self._tables["results"].update().values(assignment=self._assignment))
        self._connection.execute(submissions.update().values(assignment=self._assignment))
        for number in self._connection.scalars(sql.select(works.c.submission)).all():
            work = self._connection.execute(sql.select(works.c.work).filter_by(submission=number)).scalar_one()
            digests = _code_digests(json.loads(work))
            self._connection.execute(submissions.update().filter_by(id=number).values(code_digests=digests))

    def give_each_decision_an_action(self) -> None:
        """So that it can be undone. A line that only said what was changed is now an action alone."""
        decisions = self._tables["decisions"]
        for decision in sorted(self._rows("decisions"), key=lambda decision: decision.id):
            author = {"made_by": decision.made_by, "made_at": decision.made_at}
            if decision.kind == "setting":
                self._add_action("setting", decision.reason, **author)
                self._connection.execute(decisions.delete().filter_by(id=decision.id))
                continue
            summary = f"{DECIDED[decision.kind]} {decision.name}. {decision.reason}".strip()
            action = self._add_action(decision.kind, summary, can_be_undone=True, **author)
            columns = {"action": action, "assignment": self._assignment, "value": self._completed_value(decision)}
            self._connection.execute(decisions.update().filter_by(id=decision.id).values(columns))

    def record_settled_totals(self, folder: Path | None) -> None:
        """The rules have changed. A row that they give another total is then put to staff."""
        if not folder or not (folder / "grades.csv").exists():
            return
        newest = sql.select(sql.func.max(self._tables["submissions"].c.id))
        policy = {
            "points": {part: worth for part, worth in self._points.items() if worth},
            "deadline": self._settings.get("deadline"),
            "last_submission": self._connection.scalar(newest) or 0,
        }
        with (folder / "grades.csv").open(newline="", encoding="utf-8-sig", errors="replace") as file:
            settled = [row for row in csv.DictReader(file) if row.get("status") == "graded" and row.get("student")]
        for row in settled:
            self._add(
                "decisions",
                action=self._upgrade,
                assignment=self._assignment,
                name=row["student"].removeprefix("'"),  # which kept a spreadsheet from taking it for a formula
                kind="settled",
                value=policy | {"total": row.get("total")},
                seen=[],
                reason=f"When ex8 was upgraded, the total was {row.get('total')}.",
                made_by="ex8",
                made_at=time.time(),
            )

    def _completed_value(self, decision: Any) -> Any:
        """A mark needs to say what its part was worth, and a 0 for a blank what it passed over."""
        if decision.kind != "override" or decision.value is None:
            return decision.value
        value = dict(decision.value)
        if not value["worth"]:  # schema 0001 did not keep it
            value["worth"] = max(self._points.get(decision.part, 0), value["points"])
        if decision.reason == ZEROED_UNSEEN:
            value["too_late"] = decision.seen
        return value

    def _add_action(self, kind: str, summary: str, **more: Any) -> int:
        usual = {"made_by": "ex8", "made_at": time.time(), "can_be_undone": False, "stands": True}
        return self._add("actions", assignment=self._assignment, kind=kind, summary=summary, **usual | more)

    def _enrol(self, student: str, details: dict[str, Any], assignment: str) -> None:
        self._add("enrolments", action=self._upgrade, assignment=assignment, student=student, details=details)

    def _add(self, table: str, **columns: Any) -> Any:
        """Returns the new row's key."""
        key: Any = self._connection.execute(self._tables[table].insert(), columns).inserted_primary_key
        return key[0]

    def _rows(self, table: str) -> list[Any]:
        return list(self._connection.execute(self._tables[table].select()))


def _code_digests(work: dict[str, Any]) -> str:
    texts = list(work["scripts"].values())
    for cells in work["notebooks"].values():
        texts.append("\n".join(cell["source"] for cell in cells if cell["kind"] == "code"))
    digests = {hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts if text}
    return " ".join(sorted(digests))
