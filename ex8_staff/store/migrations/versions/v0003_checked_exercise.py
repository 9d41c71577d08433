"""A copy of the exercise, sections for groups, digests of code, and a record of the totals that were settled.

An older course gets its copy when its exercise next passes the checks.
"""

import csv
import hashlib
import json
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from alembic import op
from sqlalchemy import Column, LargeBinary, Text

revision = "0003"
down_revision = "0002"

ZEROED_UNSEEN = "No answer was found."  # the reason that "Give them 0" gave, to late answers too


def upgrade() -> None:
    op.create_table(
        "exercise_copies",
        Column("digest", Text, primary_key=True),
        Column("archive", LargeBinary, nullable=False),
    )
    op.add_column("students", Column("section", Text, nullable=False, server_default=""))
    op.add_column("submissions", Column("code_digests", Text, nullable=False, server_default=""))
    op.alter_column("submissions", "several", new_column_name="names_inside")
    op.add_column("worksheet_times", Column("status", Text, nullable=False, server_default=""))

    connection = op.get_bind()
    schema = sql.MetaData()
    schema.reflect(connection)
    settings = {row.name: row.value for row in connection.execute(schema.tables["settings"].select())}
    _fill_in_sections(connection, schema.tables["students"])
    _fill_in_code_digests(connection, schema.tables["submissions"], schema.tables["works"])
    _complete_marks(connection, schema.tables["decisions"], settings.get("points") or {})
    _record_settled_totals(connection, schema, settings)


def _fill_in_sections(connection: sql.Connection, students: sql.Table) -> None:
    """A roster's section was kept only as the start of each id."""
    for student in connection.execute(students.select().filter_by(enrolled=True)).all():
        section = student.id.rpartition("/")[0]
        if section:
            connection.execute(students.update().filter_by(id=student.id).values(section=section))


def _fill_in_code_digests(connection: sql.Connection, submissions: sql.Table, works: sql.Table) -> None:
    for number in connection.scalars(sql.select(works.c.submission)).all():
        work = json.loads(connection.execute(sql.select(works.c.work).filter_by(submission=number)).scalar_one())
        texts = list(work["scripts"].values())
        for cells in work["notebooks"].values():
            texts.append("\n".join(cell["source"] for cell in cells if cell["kind"] == "code"))
        digests = {hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts if text}
        connection.execute(submissions.update().filter_by(id=number).values(code_digests=" ".join(sorted(digests))))


def _complete_marks(connection: sql.Connection, decisions: sql.Table, points: dict[str, float]) -> None:
    """Each mark needs to say what its part was worth, and a 0 for a blank what it passed over."""
    for decision in connection.execute(decisions.select().filter_by(kind="override")).all():
        if decision.value is None:
            continue
        value = dict(decision.value)
        if not value["worth"]:  # schema 0001 did not keep it
            value["worth"] = max(points.get(decision.part, 0), value["points"])
        if decision.reason == ZEROED_UNSEEN:
            value["too_late"] = decision.seen
        if value != decision.value:
            connection.execute(decisions.update().filter_by(id=decision.id).values(value=value))


def _record_settled_totals(connection: sql.Connection, schema: sql.MetaData, settings: dict[str, Any]) -> None:
    """The rules have changed. A row that they give another total is then put to staff."""
    folder: Path | None = op.get_context().config.attributes.get("folder")  # type: ignore[union-attr]
    if not folder or not (folder / "grades.csv").exists() or not settings.get("points"):
        return
    policy = {
        "points": {part: worth for part, worth in settings["points"].items() if worth},
        "deadline": settings.get("deadline"),
        "last_submission": connection.scalar(sql.select(sql.func.max(schema.tables["submissions"].c.id))) or 0,
    }
    with (folder / "grades.csv").open(newline="", encoding="utf-8-sig", errors="replace") as file:
        settled = [row for row in csv.DictReader(file) if row.get("status") == "graded" and row.get("student")]
    for row in settled:
        decision: dict[str, Any] = {
            "name": row["student"].removeprefix("'"),  # which kept a spreadsheet from taking it for a formula
            "kind": "settled",
            "value": policy | {"total": row.get("total")},
            "seen": [],
            "reason": f"When ex8 was upgraded, the total was {row.get('total')}.",
            "made_by": "ex8",
            "made_at": time.time(),
        }
        connection.execute(schema.tables["decisions"].insert(), decision)
