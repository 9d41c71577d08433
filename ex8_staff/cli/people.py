"""Commands about who is in the course."""

from pathlib import Path

import click

from ex8.english import counted, listed
from ex8_staff.cli.options import ASSIGNMENT, COURSE, EXISTING, section_option


@click.command()
@click.argument("file", type=EXISTING)
@COURSE
@ASSIGNMENT
@section_option("Put this before each id, for sections whose ids repeat.")
@click.option("--remove", is_flag=True, help="Take the students in FILE off the roster instead.")
def roster(file: Path, folder: Path, assignment: str | None, section: str, remove: bool) -> None:
    """Enrol a class from a CSV or .xlsx file, and write its tokens.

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
@click.argument("into", required=False)
@COURSE
@click.option("--new", "is_new", is_flag=True, help="STUDENT came from the LMS, and has no other row.")
def merge(student: str, into: str | None, folder: Path, is_new: bool) -> None:
    """Make one row of two that are one person. The row INTO stays, with the work of both."""
    from ex8_staff.actions import merging
    from ex8_staff.cli.session import act, open_ready_term

    if bool(into) == is_new:
        raise click.UsageError("Name the row to merge into, or give --new.")
    term = open_ready_term(folder)
    if into:
        act(term, merging.merge(term, student, into))
    else:
        act(term, merging.keep_as_new(term, [student]))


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
@click.option("--assistant", is_flag=True, help="They mark and review, and nothing else.")
@click.option("--section", "sections", metavar="NAME", multiple=True, help="Keep an assistant to it. May be repeated.")
@click.option("--all-sections", is_flag=True, help="Give an assistant every section again.")
@click.option("--instructor", is_flag=True, help="Make an assistant an instructor.")
@click.option("--remove", is_flag=True, help="Close the account. Its decisions stay.")
def staff(
    name: str,
    folder: Path,
    assistant: bool,
    sections: tuple[str, ...],
    all_sections: bool,
    instructor: bool,
    remove: bool,
) -> None:
    """Make a staff account and print its password, or change one.

    For an account that exists, its name alone makes a new password and keeps the role.
    The options change the role, and keep the password.
    """
    from ex8_staff.actions import staffing
    from ex8_staff.actions.performing import Author
    from ex8_staff.cli.session import open_ready_term
    from ex8_staff.store.accounts import Rights, read_accounts

    assistant = assistant or bool(sections) or all_sections
    if sum([assistant, instructor, remove]) > 1 or (sections and all_sections):
        raise click.UsageError("Those options contradict each other.")
    name = staffing.account_name(name)
    term = open_ready_term(folder, create=not remove)
    author = Author.at_this_computer()
    if remove:
        click.echo(staffing.close_account(term, name, author))
        return

    account = read_accounts(term.course).get(name)
    rights = account.rights if account else Rights()
    if instructor:
        rights = Rights()
    elif sections or all_sections:
        rights = staffing.assistants_rights(term, list(sections))
    elif assistant:
        rights = Rights(is_assistant=True, sections=rights.sections)

    left_out = staffing.cells_left_out(staffing.rows_of_the_term(term), rights) if rights.sections else []
    for cell in left_out:
        click.echo(f"{name} does not see {cell!r}. If those students are theirs, give that as another --section.")

    if account and (assistant or instructor):
        click.echo(staffing.set_rights(term, name, rights, author))
        click.echo("Their password is as it was. For a new one, give their name with no options.")
        return
    password = staffing.give_password(term, name, author, rights)
    if account:
        click.echo(f"{name} is still {staffing.in_words(rights)}. Their old password has stopped working.")
    else:
        click.echo(f"{name} is {staffing.in_words(rights)}.")
    click.echo(f"The password of {name} is {password}")
