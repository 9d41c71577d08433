"""Commands that write marks and papers out."""

from pathlib import Path

import click

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, COURSE, EXISTING, FILE, section_option

OUR_FORMATS = ["csv", "json", "feedback", "moodle-feedback"]
NEEDS_A_FILE = {
    "canvas": "the gradebook that you exported from Canvas",
    "moodle": "the grading worksheet that you downloaded from Moodle",
    "blackboard": "the Grade Center file that you downloaded from Blackboard",
    "brightspace": "the grades that you exported from Brightspace",
    "nbgrader": "your nbgrader course's gradebook.db",
}


@click.command()
@click.argument("file", type=EXISTING, required=False)
@click.option("--to", type=click.Choice([*OUR_FORMATS, *NEEDS_A_FILE], case_sensitive=False), required=True)
@COURSE
@ASSIGNMENT
@click.option("--column", help="The assignment's column in FILE, if that is not clear.")
@section_option("FILE is the gradebook of this section alone.")
@click.option("--out", type=FILE, help="Where to write the file to upload.  [default: in the course's folder]")
def export(
    file: Path | None, to: str, folder: Path, assignment: str | None, column: str | None, section: str, out: Path | None
) -> None:
    """Write the marks out.

    FILE is your system's gradebook or worksheet, which is left as it is, or an nbgrader gradebook.db, which is updated.
    """
    from ex8_staff.cli.session import chosen_book, open_ready_term, refresh
    from ex8_staff.exports import writing
    from ex8_staff.textfiles import write_privately

    _check_arguments(file, to, section, out)
    term = open_ready_term(folder)
    book = chosen_book(term, assignment)
    refresh(term, book.assignment.name)
    exported = writing.export(book, to, file, column, section)
    if to == "nbgrader":
        out = file
    else:
        out = out or book.assignment.folder / exported.file_name
        if file and out.resolve() == file.resolve():
            raise Ex8Error(f"That would overwrite {file}. Choose another --out.")
        write_privately(out, exported.content)
    click.echo(f"Wrote {exported.summary} to {out}.")
    for remark in exported.remarks:
        click.echo(f"  {remark}")


def _check_arguments(file: Path | None, to: str, section: str, out: Path | None) -> None:
    if to in NEEDS_A_FILE and not file:
        raise click.UsageError(f"Name {NEEDS_A_FILE[to]}: ex8 export FILE --to {to}")
    if to not in NEEDS_A_FILE and file:
        raise click.UsageError(f"--to {to} takes no FILE.")
    if to == "nbgrader" and out:
        raise click.UsageError("--to nbgrader takes no --out.")
    if to == "csv" and section and not out:
        raise click.UsageError("Name the section's own file with --out.")
    if out and not out.resolve().parent.is_dir():
        raise Ex8Error(f"There is no folder {out.parent}.")


@click.command()
@COURSE
@ASSIGNMENT
def quiz(folder: Path, assignment: str | None) -> None:
    """Write a five-minute paper check for each student, from their own code, and the answers."""
    from ex8_staff.cli.session import chosen_book, open_ready_term
    from ex8_staff.grading.pool import Pool
    from ex8_staff.quiz.papers import write_quiz

    with Pool([folder], confined=True) as pool:
        book = chosen_book(open_ready_term(folder), assignment)
        book.policy.folder.require_checked()
        count, without = write_quiz(book, pool)
    papers = book.assignment.folder / "quiz/papers.html"
    click.echo(f"Wrote {counted(count, 'paper')}. Print {papers}, and keep answers.html beside it.")
    if without:
        students = counted(len(without), "student")
        click.echo(f"{students} with too little code that runs, and so no paper: see answers.html.")
