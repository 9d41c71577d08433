"""Commands that give marks."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from ex8.english import counted, number
from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, CONFIG, COURSE, EXISTING, section_option


@click.command()
@click.argument("path", type=EXISTING, required=False)
@COURSE
@ASSIGNMENT
@section_option("Keep these students apart from namesakes in other sections.")
@CONFIG
@click.option("--handed-in", metavar="WHEN", help="When this one notebook was handed in, in the course's time zone.")
@click.option("--again", is_flag=True, help="Regrade every stored submission, even those that are up to date.")
@click.option("--unconfined", is_flag=True, help="Run student code with your own rights. Only the time limit holds.")
def grade(
    path: Path | None,
    folder: Path,
    assignment: str | None,
    section: str,
    config: Path | None,
    handed_in: str | None,
    again: bool,
    unconfined: bool,
) -> None:
    """Grade a notebook, a folder or a zip.

    With or without PATH, it also grades what the assignment holds that is waiting, lacked a package or is out of date.
    """
    from ex8_staff.grading.pool import Pool

    if path:
        _refuse_a_risky_place(path, folder)
    hidden = [path, folder] if path else [folder]
    with Pool(hidden, confined=not unconfined) as pool, ExitStack() as resources:
        # Only now, so that the first sandbox warms up meanwhile.
        from ex8_staff.actions import taking_in
        from ex8_staff.actions.performing import Author
        from ex8_staff.cli.session import (
            open_term,
            prepared_update,
            put_in_force,
            refresh,
            summarise,
            write_marks_so_far,
        )

        term = open_term(folder, create=bool(path))
        update = prepared_update(term, assignment)  # the exercise as it is now: checked, but not yet in force
        exercise = update.folder
        name = update.assignment.name
        found = taking_in.find(update.assignment, exercise, path, section, resources) if path else []
        if handed_in is not None:
            found = taking_in.handed_in_at(update.assignment, found, handed_in)
        pool.expect(len(found))
        pool.prove(exercise)  # that the walls hold
        put_in_force(term, update, config)  # only now, so that a refused run changes nobody's total
        file_name = path.resolve().name if path else ""
        upload = taking_in.Upload(update.assignment, exercise, file_name, section, Author.at_this_computer())
        pool.when_only_slow_are_left = partial(write_marks_so_far, term, name)
        try:
            tally = taking_in.grade_due(upload, pool, found, again)
        except KeyboardInterrupt:
            refresh(term, name)
            raise Ex8Error("Stopped. The finished results are kept, and the same command grades the rest.") from None

    refresh(term, name)
    if upload.already_here and not upload.new:
        click.echo(f"Already here: all the work in {file_name}.")
    for remark in taking_in.remarks_on_moved(term.book(name), upload):
        click.echo(remark)
    kinds = ", ".join(f"{count} {kind}" for kind, count in tally.items())
    click.echo(f"{counted(tally.total(), 'submission')}: {kinds}." if tally else "Every submission is up to date.")
    summarise(term.book(name).everyone()[0])
    report = update.assignment.folder / "report.html"
    click.echo(f"Open {report}. Beside it are grades.csv, and the students' pages in feedback/.")
    if update.problem:  # last, and as a failure, so that neither a person nor a script overlooks it
        raise Ex8Error(update.problem)


def _refuse_a_risky_place(path: Path, course: Path) -> None:
    from ex8_staff.exercise.folder import is_an_exercise

    path = path.resolve()
    here = Path.cwd()
    if path == course.resolve():
        raise Ex8Error("The submissions and the course need a folder each.")
    # An exercise.py is run with your own rights, so it must not be one that a student handed in.
    lies_beside_it = path.is_file() and path.suffix != ".zip" and path.parent == here
    if is_an_exercise(here) and (here.is_relative_to(path) or lies_beside_it):
        raise Ex8Error(
            "The submissions must lie in a folder of their own, apart from the exercise.py that grades them."
        )


@click.command()
@click.argument("student", required=False)
@click.argument("marks", nargs=-1, metavar="[PART=POINTS]...")
@click.option("--reason", default="", help="Kept, and shown to the student. Only a written question needs none.")
@click.option(
    "--handed-in", metavar="WHEN", multiple=True, help="The time of the work that is late by an unknown amount."
)
@click.option("--reopen", is_flag=True, help="Take back the acceptance of the row.")
@click.option("--mistake", metavar="ID", help="With no STUDENT: the marks are for everyone with this mistake.")
@click.option("--take-out", metavar="STUDENT", help="With --mistake: this student gets none of its points.")
@click.option("--put-back", metavar="STUDENT", help="With --mistake: they get them again.")
@COURSE
@ASSIGNMENT
def override(
    student: str | None,
    marks: list[str],
    reason: str,
    handed_in: list[str],
    reopen: bool,
    mistake: str | None,
    take_out: str | None,
    put_back: str | None,
    folder: Path,
    assignment: str | None,
) -> None:
    """Set marks by hand, or accept a row as it stands.

    3=20 gives part 3 twenty points, q1=4 marks a written question, and 3=auto withdraws that.
    With no marks, the row is accepted.
    """
    from ex8_staff.actions import decisions
    from ex8_staff.actions.performing import Author
    from ex8_staff.cli.session import act, chosen_book, open_ready_term

    if mistake is not None:
        from ex8_staff.cli.mistakes import decide_on_mistake

        if handed_in or reopen:
            raise click.UsageError("--handed-in and --reopen are about one student, so they do not go with --mistake.")
        every_mark = [student, *marks] if student else []
        return decide_on_mistake(folder, assignment, mistake, every_mark, reason, take_out, put_back)
    if not student or take_out or put_back:
        raise click.UsageError("Give a student, or --mistake. --take-out and --put-back go with --mistake.")

    term = open_ready_term(folder)
    book = chosen_book(term, assignment)
    students = book.students_called(student)
    by = Author.at_this_computer()
    if marks or handed_in:
        change = decisions.override(book, students, list(marks), list(handed_in), reason, by)
        if reopen:
            change.decisions += decisions.reopen(book, students).decisions
            change.summary += " No longer accepted."
    elif reopen:
        change = decisions.reopen(book, students)
    else:
        change = decisions.accept(book, students, reason, by)
    act(term, change)

    book = term.book(book.assignment.name)
    for name in students:
        mark = book.row(name).mark
        total = number(mark.total) or "no total until every part has a mark"
        click.echo(" ".join([f"{name}: {total} ({mark.status}).", *mark.doubt_sentences]))


@click.command()
@click.argument("name", required=False)
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@click.option("--undo", is_flag=True, help="Take back all that was said about NAME.")
@click.option("--nobody", is_flag=True, help="Set the work aside: it is no student's.")
@click.option("--by-name", is_flag=True, help="With no NAME: give waiting work to the one student of its full name.")
@COURSE
@ASSIGNMENT
def assign(
    name: str | None, students: list[str], undo: bool, nobody: bool, by_name: bool, folder: Path, assignment: str | None
) -> None:
    """Give the work filed under NAME to a student, or to each member of a group."""
    from ex8_staff.actions import placing
    from ex8_staff.cli.session import act, chosen_book, open_ready_term

    choices = [bool(students), undo, nobody, by_name]
    if choices.count(True) != 1 or by_name == bool(name):
        raise click.UsageError("Give NAME with its students, with --undo or with --nobody; or give --by-name alone.")
    term = open_ready_term(folder)
    book = chosen_book(term, assignment)
    if not name:
        change = placing.assign_by_name(book)
    elif undo:
        change = placing.unassign(book, name)
    else:
        change = placing.assign(book, name, list(students))
    if change.is_empty:
        click.echo("No waiting work bears the full name of exactly one student.")
    else:
        act(term, change)


@click.command()
@click.argument("student", required=False)
@click.option("--set-aside", is_flag=True, help="With no STUDENT: list those that count for nobody.")
@COURSE
@ASSIGNMENT
def submissions(student: str | None, set_aside: bool, folder: Path, assignment: str | None) -> None:
    """List a student's submissions by number, for ex8 move."""
    from ex8_staff.cli.session import chosen_book, open_ready_term
    from ex8_staff.model.lateness import shown_time

    if bool(student) == set_aside:
        raise click.UsageError("Give a student, or --set-aside.")
    book = chosen_book(open_ready_term(folder), assignment)
    zone = book.policy.zone
    if not student:
        for submission in book.ownership.set_aside:
            label = submission.label
            click.echo(f"{submission.id:>4}  {shown_time(submission.stored_at, zone)}  {label.route}: {label.name}")
        if not book.ownership.set_aside:
            click.echo("Nothing is set aside.")
        return

    row = book.row(book.students_called(student)[0])
    for hand_in in sorted(row.hand_ins, key=lambda hand_in: hand_in.submission.id):
        submission = hand_in.submission
        right = [part for part in row.mark.shown if hand_in.status(part) == "passed"]
        came = f"{shown_time(hand_in.moment, zone)}  {submission.label.route}: {submission.label.name}"
        click.echo(f"{submission.id:>4}  {came}  {counted(len(right), 'part')} right. {hand_in.timing.note}".rstrip())
    if not row.hand_ins:
        click.echo(f"{row.student.id} has no submissions.")


@click.command()
@click.argument("submission", metavar="N", type=int)
@click.argument("students", nargs=-1, metavar="[STUDENT]...")
@click.option("--nobody", is_flag=True, help="Set it aside: it counts for no student.")
@COURSE
@ASSIGNMENT
def move(submission: int, students: list[str], nobody: bool, folder: Path, assignment: str | None) -> None:
    """Give submission N to another student, or set it aside."""
    from ex8_staff.actions import placing
    from ex8_staff.cli.session import act, chosen_book, open_ready_term

    if bool(students) == nobody:
        raise click.UsageError("Give the student whose it is, or --nobody.")
    term = open_ready_term(folder)
    act(term, placing.move(chosen_book(term, assignment), submission, list(students)))
