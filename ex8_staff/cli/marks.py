"""Commands that give marks and send them on."""

from collections import Counter
from pathlib import Path

import click

from ex8.errors import Ex8Error
from ex8.words import counted
from ex8_staff.cli.options import COURSE, EXISTING, FILE, adopt_points, open_course
from ex8_staff.paths import staff_config

MAX_LISTED = 15
EXPORT_NEEDS = {
    "canvas": "the gradebook that you exported from Canvas",
    "moodle": "the grading worksheet that you downloaded from Moodle",
    "nbgrader": "your nbgrader course's gradebook.db",
}


@click.command()
@click.argument("path", type=EXISTING)
@COURSE
@click.option("--again", is_flag=True, help="Regrade even what has not changed, say after installing a package.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights. Only the time limit holds.")
def grade(path: Path, folder: Path, again: bool, unconfined: bool) -> None:
    """Grade a notebook, a folder or a zip."""
    from ex8_staff.grading.batch import grade_path
    from ex8_staff.reports.folder import write_reports

    if path and path.resolve() == folder.resolve():
        raise Ex8Error("The submissions and the course need a folder each.")
    config, course = staff_config(), open_course(folder, create=True)
    try:
        tally = grade_path(path, course, config, not unconfined, again)
        click.echo(f"{counted(tally.total(), 'submission')}: {', '.join(f'{n} {what}' for what, n in tally.items())}.")
    except KeyboardInterrupt:
        raise Ex8Error("Stopped. The finished results are kept, and the same command grades the rest.") from None
    adopt_points(course, config)  # only now, so that a refused run changes nobody's total
    rows = write_reports(course)
    statuses = ", ".join(f"{n} {status}" for status, n in Counter(row.status for row in rows).most_common())
    click.echo(f"The course has {counted(len(rows), 'student')}: {statuses}.")
    noted = sorted(
        (row for row in rows if row.notes and row.status != "missing"), key=lambda row: row.status == "graded"
    )
    for row in noted[:MAX_LISTED]:
        click.echo(f"  {row.student.id} ({row.status}): {' '.join(row.note.split())}")
    if len(noted) > MAX_LISTED:
        click.echo(f"  … and {len(noted) - MAX_LISTED} more with a note.")
    click.echo(f"Open {folder / 'report.html'}. Beside it are grades.csv, and the students' pages in feedback/.")


@click.command()
@click.argument("student")
@click.argument("marks", nargs=-1, metavar="[PART=POINTS]...")
@click.option("--reason", required=True, help="Kept with the mark, and shown to the student.")
@COURSE
def override(student: str, marks: list[str], reason: str, folder: Path) -> None:
    """Set marks by hand, or accept a row under review.

    3=20 gives part 3 twenty points, and 3=auto withdraws that. With no marks, the row is accepted as it is.
    """
    from ex8_staff.course.overrides import record_override
    from ex8_staff.course.students import existing_student
    from ex8_staff.reports.folder import write_reports

    course = open_course(folder)
    student = existing_student(course, student)
    record_override(course, student, marks, reason)
    [row] = [row for row in write_reports(course) if row.student.id == student]
    total = "no total until every part has a mark" if row.total is None else f"{row.total:g}"
    click.echo(f"{student}: {total} ({row.status}).")


@click.command()
@click.argument("file", type=EXISTING, required=False)
@click.option("--to", type=click.Choice(["csv", *EXPORT_NEEDS], case_sensitive=False), required=True)
@COURSE
@click.option("--column", help="The assignment's column in FILE, if that is not clear.")
@click.option("--out", type=FILE, help="Where to write the filled-in copy of FILE.  [default: in the course's folder]")
def export(file: Path | None, to: str, folder: Path, column: str | None, out: Path | None) -> None:
    """Write the marks out.

    FILE is a Canvas gradebook or a Moodle worksheet, which is copied, or an nbgrader gradebook.db, which is updated.
    """
    from ex8_staff.exports import gradebooks
    from ex8_staff.reports.folder import grades_csv, write_reports
    from ex8_staff.textfiles import write_privately

    if to != "csv" and not file:
        raise click.UsageError(f"Name {EXPORT_NEEDS[to]}: ex8 export FILE --to {to}")
    if (to == "csv" and file) or (to == "nbgrader" and out):
        raise click.UsageError(f"--to {to} takes no {'FILE' if to == 'csv' else '--out'}.")
    course = open_course(folder)
    rows, points = write_reports(course), course.points()
    if not file:
        if out:
            write_privately(out, grades_csv(rows))
        click.echo(f"Wrote {counted(len(rows), 'row')} to {out or folder / 'grades.csv'}.")
        return
    if to == "nbgrader":
        from ex8_staff.exports.nbgrader import write_gradebook

        outcome, place = write_gradebook(file, rows, points), str(file)
    else:
        out = out or folder / f"{to}-upload.csv"
        if out.resolve() == file.resolve():
            raise Ex8Error(f"That would overwrite {file}. Choose another --out.")
        target = (gradebooks.canvas_gradebook if to == "canvas" else gradebooks.moodle_worksheet)(file, column)
        outcome = gradebooks.fill(target, rows, sum(points.values()))
        write_privately(out, target.sheet.to_bytes())
        place = f'{out}, column "{target.sheet.header[target.column]}"'
    click.echo("\n  ".join([f"Wrote {counted(outcome.written, 'mark')} to {place}.", *outcome.remarks]))
