"""What `ex8 override --mistake` does."""

from pathlib import Path

import click

from ex8_staff.actions import mistakes
from ex8_staff.actions.performing import Author
from ex8_staff.cli.session import act, chosen_book, open_ready_term


def decide_on_mistake(
    folder: Path,
    assignment: str | None,
    mistake: str,
    marks: list[str],
    reason: str,
    take_out: str | None,
    put_back: str | None,
) -> None:
    """Give it points, or take one student or group out of it, or put them back."""
    if [bool(marks), bool(take_out), bool(put_back)].count(True) != 1:
        raise click.UsageError("With --mistake, give its points, such as 3=10, or else --take-out or --put-back.")
    term = open_ready_term(folder)
    book = chosen_book(term, assignment)
    member = take_out or put_back
    if member:
        change = mistakes.take_out(book, mistake, book.students_called(member), is_out=bool(take_out))
    else:
        change = mistakes.give_points(book, mistake, marks, reason, Author.at_this_computer())
    act(term, change)
