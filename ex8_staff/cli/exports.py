"""Commands that write marks and papers out."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, COURSE, EXISTING, FILE, section_option

if TYPE_CHECKING:  # the commands import these only when they run, so that ex8 --help is quick
    from ex8_staff.exports.tally import Assurances, Exported
    from ex8_staff.gradebook.book import Gradebook
    from ex8_staff.gradebook.term import Term

OUR_FORMATS = ["csv", "term", "json", "feedback", "moodle-feedback"]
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
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="[NAME=]COLUMN",
    help="An assignment's column in FILE, if that is not clear. Repeat it for several.",
)
@section_option("Only this section's students. FILE is the gradebook of this section alone.")
@click.option("--out", type=FILE, help="Where to write the file.  [default: in the course's folder]")
@click.option("--no-late-policy", is_flag=True, help="Your Canvas course takes nothing off for lateness.")
@click.option("--current", is_flag=True, help="No mark has changed in the LMS since you exported FILE from it.")
def export(
    file: Path | None,
    to: str,
    folder: Path,
    assignment: str | None,
    columns: tuple[str, ...],
    section: str,
    out: Path | None,
    no_late_policy: bool,
    current: bool,
) -> None:
    """Write the marks out.

    FILE is your system's gradebook or worksheet, which is left as it is, or an nbgrader gradebook.db, which is updated.
    Unless one assignment is meant, a Canvas, Blackboard or Brightspace gradebook gets a column filled for each.
    """
    from ex8_staff.cli.session import chosen_book, open_ready_term, refresh
    from ex8_staff.exercise.folder import authors_folder
    from ex8_staff.exports.tally import Assurances
    from ex8_staff.exports.term_csv import term_csv
    from ex8_staff.formats.lms.systems import GRADEBOOK_FORMATS

    _check_arguments(file, to, section, out)
    if to == "term" and assignment:
        raise click.UsageError("--to term takes no --assignment.")
    term = open_ready_term(folder)
    means_all = len(term.names()) > 1 and not assignment and not authors_folder()
    usual_folder = term.course.folder
    assurances = Assurances(no_late_policy, current)
    if to == "term":
        refresh(term)
        exported = term_csv(term.books(), section)
    elif file and means_all and to in GRADEBOOK_FORMATS:
        refresh(term)
        exported = _export_all(term, to, file, columns, section, assurances)
    else:
        name = chosen_book(term, assignment).assignment.name
        refresh(term, name)
        book = term.book(name)
        exported = _export_one(book, to, file, columns, section, assurances)
        usual_folder = book.assignment.folder

    places = [file] if to == "nbgrader" else _save(exported, out or usual_folder / exported.file_name, file)
    click.echo(f"Wrote {exported.summary} to {listed(places)}.")
    for remark in exported.remarks:
        click.echo(f"  {remark}")
    _name_the_options(exported)


def _save(exported: "Exported", out: Path, given: Path | None) -> list[Path]:
    from ex8_staff.textfiles import write_privately

    files = exported.files(out)
    if given and given.resolve() in [path.resolve() for path in files]:
        raise Ex8Error(f"That would overwrite {given}. Choose another --out.")
    for path, content in files.items():
        write_privately(path, content)
    return list(files)


def _name_the_options(exported: "Exported") -> None:
    """The remarks are shown in the pages too, so they name none."""
    from ex8_staff.exports.upload import CHARGED_TWICE

    if any(CHARGED_TWICE in remark for remark in exported.remarks):
        click.echo("To say that Canvas has no late policy, use --no-late-policy.")
    if exported.further_files:
        click.echo("To say that your export is current, use --current.")


def _export_one(
    book: "Gradebook", to: str, file: Path | None, columns: tuple[str, ...], section: str, assurances: "Assurances"
) -> "Exported":
    from ex8_staff.exports import writing
    from ex8_staff.exports.moodle_worksheets import UsedWorksheet
    from ex8_staff.formats.sheets.columns import UnclearColumn

    if len(columns) > 1:
        raise click.UsageError(f"This exports {book.assignment.name} alone, so it takes one --column.")
    column = columns[0].removeprefix(f"{book.assignment.name}=") if columns else None
    try:
        return writing.export(book, to, file, column, section, assurances)
    except UnclearColumn as error:
        raise Ex8Error(f"{error} Use --column.") from None
    except UsedWorksheet as error:
        raise Ex8Error(f"{error} Use --current.") from None


def _export_all(
    term: "Term", to: str, file: Path, columns: tuple[str, ...], section: str, assurances: "Assurances"
) -> "Exported":
    from ex8_staff.exports.term_upload import NO_COLUMN, fill_columns
    from ex8_staff.formats.sheets.columns import UnclearColumn

    advice = "To name an assignment's column, use --column NAME=COLUMN."
    try:
        exported = fill_columns(
            term.books(), to, file, _columns_by_assignment(columns, term.names()), section, assurances
        )
    except UnclearColumn as error:
        raise Ex8Error(f"{error} {advice}") from None
    if exported.remarks[0].startswith(NO_COLUMN):
        exported.remarks.insert(1, advice)
    return exported


def _columns_by_assignment(columns: tuple[str, ...], names: list[str]) -> dict[str, str]:
    """From each NAME=COLUMN."""
    names_in_lower_case = {name.casefold(): name for name in names}
    by_assignment = {}
    for typed in columns:
        typed_name, _, column = typed.partition("=")
        name = names_in_lower_case.get(typed_name.strip().casefold())
        if not name or not column.strip():
            raise click.UsageError(f"--column {typed!r} should be NAME=COLUMN. The course has {listed(names)}.")
        if name in by_assignment:
            raise click.UsageError(f"--column names {name} twice.")
        by_assignment[name] = column.strip()
    return by_assignment


def _check_arguments(file: Path | None, to: str, section: str, out: Path | None) -> None:
    if to in NEEDS_A_FILE and not file:
        raise click.UsageError(f"Name {NEEDS_A_FILE[to]}: ex8 export FILE --to {to}")
    if to not in NEEDS_A_FILE and file:
        raise click.UsageError(f"--to {to} takes no FILE.")
    if to == "nbgrader" and out:
        raise click.UsageError("--to nbgrader takes no --out.")
    if to in ("csv", "term") and section and not out:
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
