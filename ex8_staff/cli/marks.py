"""Commands that give marks and send them on."""

from contextlib import ExitStack
from pathlib import Path

import click

from ex8.english import counted, number
from ex8.errors import Ex8Error
from ex8_staff.cli.options import (
    CONFIG,
    COURSE,
    EXISTING,
    FILE,
    open_course,
    put_in_force,
    refresh,
    section_option,
    summarise,
)

EXPORT_NEEDS = {
    "canvas": "the gradebook that you exported from Canvas",
    "moodle": "the grading worksheet that you downloaded from Moodle",
    "blackboard": "the Grade Center file that you downloaded from Blackboard",
    "brightspace": "the grades that you exported from Brightspace",
    "nbgrader": "your nbgrader course's gradebook.db",
}


@click.command()
@click.argument("path", type=EXISTING, required=False)
@COURSE
@section_option("Keep these students apart from namesakes in other sections.")
@CONFIG
@click.option("--again", is_flag=True, help="Regrade every stored submission, even those that are up to date.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights. Only the time limit holds.")
def grade(path: Path | None, folder: Path, section: str, config: Path | None, again: bool, unconfined: bool) -> None:
    """Grade a notebook, a folder or a zip.

    With or without PATH, it also grades what the course holds that is waiting, timed out or out of date.
    """
    from ex8_staff.exercise.folder import is_an_exercise
    from ex8_staff.grading.pool import Pool

    if path and path.resolve() == folder.resolve():
        raise Ex8Error("The submissions and the course need a folder each.")
    # An exercise.py is run with your own rights, so it must not be one that a student handed in.
    if (
        path
        and is_an_exercise(here := Path.cwd())
        and (
            here.is_relative_to(path.resolve())
            or (path.is_file() and path.suffix != ".zip" and path.resolve().parent == here)
        )
    ):
        raise Ex8Error(
            "The submissions must lie in a folder of their own, apart from the exercise.py that grades them."
        )
    with Pool([*filter(None, [path]), folder], not unconfined) as pool, ExitStack() as resources:
        from ex8_staff.actions import taking_in
        from ex8_staff.actions.updating import prepare_update

        course = open_course(folder, create=bool(path))
        update = prepare_update(course)
        exercise = update.folder
        found = taking_in.find(course, exercise, path, section, resources) if path else []
        pool.expect(len(found))
        pool.prove(exercise)
        put_in_force(course, update, config)  # only now, so that a refused run changes nobody's total
        try:
            tally = taking_in.grade_due(course, pool, taking_in.store(course, exercise, found, section), again)
        except KeyboardInterrupt:
            refresh(course)
            raise Ex8Error("Stopped. The finished results are kept, and the same command grades the rest.") from None
    rows = refresh(course)
    kinds = ", ".join(f"{n} {what}" for what, n in tally.items())
    click.echo(f"{counted(tally.total(), 'submission')}: {kinds}." if tally else "Every submission is up to date.")
    summarise(rows)
    click.echo(f"Open {folder / 'report.html'}. Beside it are grades.csv, and the students' pages in feedback/.")
    if update.problem:  # last, and as a failure, so that neither a person nor a script overlooks it
        raise Ex8Error(update.problem)


@click.command()
@click.argument("student")
@click.argument("marks", nargs=-1, metavar="[PART=POINTS]...")
@click.option("--reason", default="", help="Kept, and shown to the student. Only a written question needs none.")
@click.option(
    "--handed-in", metavar="WHEN", multiple=True, help="The time of the work that is late by an unknown amount."
)
@click.option("--reopen", is_flag=True, help="Take back the acceptance of the row.")
@COURSE
def override(student: str, marks: list[str], reason: str, handed_in: list[str], reopen: bool, folder: Path) -> None:
    """Set marks by hand, or accept a row as it stands.

    3=20 gives part 3 twenty points, q1=4 marks a written question, and 3=auto withdraws that.
    With no marks, the row is accepted.
    """
    from ex8_staff.actions import decisions
    from ex8_staff.gradebook.book import Gradebook

    book = Gradebook(open_course(folder))
    students = book.students_called(student)
    if reopen:
        decisions.reopen(book, students, decisions.Author())
    if marks or handed_in or not reopen:
        decisions.override(book, students, marks, handed_in, reason, decisions.Author())
    for row in (row for row in refresh(book.course) if row.student.id in students):
        total = number(row.mark.total) or "no total until every part has a mark"
        click.echo(" ".join([f"{row.student.id}: {total} ({row.mark.status}).", *row.mark.doubt_sentences]))


@click.command()
@click.argument("name", required=False)
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@click.option("--undo", is_flag=True, help="Take back the assignment of NAME.")
@click.option("--nobody", is_flag=True, help="Set the work aside: it is no student's.")
@click.option("--by-name", is_flag=True, help="With no NAME: give waiting work to the one student of its full name.")
@COURSE
def assign(name: str | None, students: tuple[str, ...], undo: bool, nobody: bool, by_name: bool, folder: Path) -> None:
    """Give the work filed under NAME to a student, or to each member of a group."""
    from ex8_staff.actions import decisions
    from ex8_staff.gradebook.book import Gradebook

    if bool(students) + undo + nobody + by_name != 1 or by_name == bool(name):
        raise click.UsageError("Give NAME with its students, with --undo or with --nobody; or give --by-name alone.")
    book, by, owners = Gradebook(open_course(folder)), decisions.Author(), None if undo else list(students)
    said = [decisions.assign(book, name, owners, by)] if name else decisions.assign_by_name(book, by)
    click.echo("\n".join(said) or "No waiting work bears the full name of exactly one student.")
    refresh(book.course)


@click.command()
@click.argument("file", type=EXISTING, required=False)
@click.option(
    "--to",
    type=click.Choice(["csv", "json", "feedback", "moodle-feedback", *EXPORT_NEEDS], case_sensitive=False),
    required=True,
)
@COURSE
@click.option("--column", help="The assignment's column in FILE, if that is not clear.")
@section_option("FILE is the gradebook of this section alone.")
@click.option("--out", type=FILE, help="Where to write the file to upload.  [default: in the course's folder]")
def export(file: Path | None, to: str, folder: Path, column: str | None, section: str, out: Path | None) -> None:
    """Write the marks out.

    FILE is your system's gradebook or worksheet, which is left as it is, or an nbgrader gradebook.db, which is updated.
    """
    from ex8_staff.exports import writing
    from ex8_staff.gradebook.book import Gradebook
    from ex8_staff.textfiles import write_privately

    if to in EXPORT_NEEDS and not file:
        raise click.UsageError(f"Name {EXPORT_NEEDS[to]}: ex8 export FILE --to {to}")
    if (to not in EXPORT_NEEDS and file) or (to == "nbgrader" and out):
        raise click.UsageError(f"--to {to} takes no {'--out' if to == 'nbgrader' else 'FILE'}.")
    if out and not out.resolve().parent.is_dir():
        raise Ex8Error(f"There is no folder {out.parent}.")
    book = Gradebook(open_course(folder))
    refresh(book.course, book)
    name, content, (written, *remarks) = writing.export(book, to, file, column, section)
    if to == "csv" and section and not out:
        raise click.UsageError("Name the section's own file with --out.")
    out = file if to == "nbgrader" and file else out or folder / name
    if to != "nbgrader":
        if file and out.resolve() == file.resolve():
            raise Ex8Error(f"That would overwrite {file}. Choose another --out.")
        write_privately(out, content)
    click.echo("\n  ".join([f"Wrote {written} to {out}.", *remarks]))


@click.command()
@COURSE
def quiz(folder: Path) -> None:
    """Write a five-minute paper check for each student, from their own code, and the answers."""
    from ex8_staff.gradebook.book import Gradebook
    from ex8_staff.grading.pool import Pool
    from ex8_staff.quiz.papers import write_quiz

    with Pool([folder], confined=True) as pool:
        book = Gradebook(open_course(folder))
        book.policy.folder.require_checked()
        count, without = write_quiz(book, pool)
    click.echo(
        f"Wrote {counted(count, 'paper')}. Print {folder / 'quiz/papers.html'}, and keep answers.html beside it."
    )
    if without:
        click.echo(
            f"{counted(len(without), 'student')} with too little code that runs, and so no paper: see answers.html."
        )
