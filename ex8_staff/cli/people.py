"""Commands about who is in the course."""

from pathlib import Path

import click

from ex8.english import counted, listed
from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, COURSE, EXISTING, section_option


@click.command()
@click.argument("file", type=EXISTING)
@COURSE
@ASSIGNMENT
@section_option("Put this before each id, for sections whose ids repeat.")
@click.option("--remove", is_flag=True, help="Take the students in FILE off the roster instead.")
def roster(file: Path, folder: Path, assignment: str | None, section: str, remove: bool) -> None:
    """Enrol a class from a file, and write its tokens.

    The file's groups, and Moodle's numbers and times, are for one assignment.
    """
    from ex8_staff.actions.enrolling import enrol, take_off
    from ex8_staff.cli.session import act, chosen_book, open_ready_term
    from ex8_staff.formats.rosters import read_roster_file
    from ex8_staff.model.actions import WHOLE_COURSE
    from ex8_staff.store.tokens import TOKENS_FILE

    listing = read_roster_file(file, section)
    term = open_ready_term(folder, create=not remove)
    if remove:
        act(term, take_off(term, listing))
        return
    scope = WHOLE_COURSE
    if listing.is_for_one_assignment:
        scope = chosen_book(term, assignment).assignment.name
    done = act(term, enrol(term, listing, file.name, scope))
    click.echo(f"If they will submit from the notebook, send each their own token from {folder / TOKENS_FILE}.")
    if done.unknown_tokens:
        earlier = counted(done.unknown_tokens, "earlier token")
        click.echo(f"{earlier} still valid, but no longer in that file. ex8 token issues a new one.")


@click.command()
@click.argument("student")
@COURSE
def withdraw(student: str, folder: Path) -> None:
    """Stop the token of a student who has left, and keep their work."""
    from ex8_staff.actions import enrolling
    from ex8_staff.cli.session import act, open_ready_term

    term = open_ready_term(folder)
    act(term, enrolling.withdraw(term, student))


@click.command()
@click.argument("student")
@COURSE
def token(student: str, folder: Path) -> None:
    """Reissue one student's token. The old one stops working."""
    from ex8_staff.actions.enrolling import reissue_tokens
    from ex8_staff.actions.performing import Author
    from ex8_staff.cli.session import open_ready_term
    from ex8_staff.store.tokens import TOKENS_FILE

    new_tokens = reissue_tokens(open_ready_term(folder), student, Author.at_this_computer())
    click.echo(f"The new token of {listed(new_tokens)} is in {folder / TOKENS_FILE}.")


@click.command()
@click.argument("name")
@COURSE
@click.option("--remove", is_flag=True, help="Close the account. Its decisions stay.")
def staff(name: str, folder: Path, remove: bool) -> None:
    """Make or reset a staff account, and print its password."""
    from ex8_staff.cli.session import open_ready_term
    from ex8_staff.store import accounts

    course = open_ready_term(folder, create=not remove).course
    name = name.strip().lower()
    if not remove:
        click.echo(f"The password of {name} is {accounts.reset_account(course, name)}")
        return
    if name not in accounts.staff_names(course):
        raise Ex8Error(f"There is no account {name!r}.")
    accounts.remove_account(course, name)
    click.echo(f"{name} can no longer sign in.")
