"""Commands that list what staff have done, and take it back."""

from pathlib import Path

import click

from ex8.english import counted
from ex8_staff.cli.options import COURSE


@click.command()
@COURSE
@click.option("--assignment", metavar="NAME", help="List only the actions on this one, and on the whole course.")
def history(folder: Path, assignment: str | None) -> None:
    """List the course's actions by number, the newest last."""
    from ex8_staff.cli.session import chosen_book, open_ready_term
    from ex8_staff.model.actions import WHOLE_COURSE
    from ex8_staff.model.lateness import shown_time
    from ex8_staff.store.history import read_actions

    term = open_ready_term(folder)
    book = chosen_book(term, assignment) if assignment else term.first_book()
    zone = book.policy.zone
    for action in read_actions(term.course):
        if assignment and action.assignment not in (WHOLE_COURSE, book.assignment.name):
            continue
        pieces = [f"{action.id:>3}", shown_time(action.made_at, zone), action.made_by or "not recorded"]
        pieces.append(action.assignment or "course")
        pieces.append(" ".join(action.summary.split()))
        if action.marks_changed is not None:
            pieces.append(f"{counted(action.marks_changed, 'mark')} changed.")
        if not action.stands:
            pieces.append("(undone)")
        click.echo("  ".join(pieces))


@click.command()
@click.argument("number", metavar="[N]", type=int, required=False)
@COURSE
def undo(number: int | None, folder: Path) -> None:
    """Take back action N of ex8 history, or else the last that a person made.

    Undoing an undo does its action again.
    """
    from ex8_staff.actions import undoing
    from ex8_staff.cli.session import act, open_ready_term, say_some

    term = open_ready_term(folder)
    done = act(term, undoing.undo(term, number))
    changes = [f"{mark.student}, {mark.assignment}: from {mark.before} to {mark.after}" for mark in done.effect.marks]
    say_some(changes, "as the report shows")
    if done.effect.to_grade_again:
        click.echo("Stored work is to be marked again. A running server does that, and so does ex8 grade.")
