"""Commands that list what students have asked about their marks, and reply."""

import textwrap
from pathlib import Path

import click

from ex8.english import clipped, named_parts, number
from ex8.errors import Ex8Error
from ex8_staff.cli.options import COURSE


@click.command()
@COURSE
@click.option("--assignment", metavar="NAME", help="List only those about this one.")
@click.option("--all", "with_answered", is_flag=True, help="List those that have a reply too.")
def questions(folder: Path, assignment: str | None, with_answered: bool) -> None:
    """List, by number, the students' questions that wait for a reply."""
    from ex8_staff.cli.session import chosen_book, open_ready_term
    from ex8_staff.gradebook.queries import exchanges

    term = open_ready_term(folder)
    books = [chosen_book(term, assignment)] if assignment else term.books()
    is_any_listed = False
    for book in books:
        for exchange in exchanges(book):
            if exchange.reply and not with_answered:
                continue
            is_any_listed = True
            query = exchange.query
            points = number(book.row(query.student).mark.points.get(query.part)) or "no mark"
            worth = number(book.policy.points.get(query.part, 0))
            part = named_parts([query.part])
            click.echo(f"{query.id:>3}  {query.student}  {book.assignment.name}  {part}: {points} of {worth}")
            _quote(query.text)
            if exchange.reply:
                click.echo(f"     {exchange.reply.made_by} replied:")
                _quote(exchange.reply.reason)
    if not is_any_listed:
        click.echo("No question is waiting.")


def _quote(text: str) -> None:
    """So that it can neither steer the terminal nor pass for a line of the list."""
    click.echo(textwrap.indent(clipped(text, len(text)), "     > "))


@click.command()
@click.argument("query", metavar="N", type=int)
@click.argument("text")
@click.option("--points", default="", metavar="POINTS", help="Set the part's mark too. A group's goes to all of it.")
@click.option("--alone", is_flag=True, help="Give the points only to the student who asked.")
@COURSE
def reply(query: int, text: str, points: str, alone: bool, folder: Path) -> None:
    """Reply to question N of ex8 questions. The student reads it on their page."""
    from ex8_staff.actions import querying
    from ex8_staff.actions.performing import Author
    from ex8_staff.cli.session import act, open_ready_term
    from ex8_staff.gradebook.queries import exchanges

    term = open_ready_term(folder)
    for book in term.books():
        for exchange in exchanges(book):
            if exchange.query.id == query:
                act(term, querying.reply(book, exchange, text, Author.at_this_computer(), points, alone))
                if book.policy.holds_marks:
                    click.echo("Marks are held back, so the student will see the reply once they are shown.")
                return
    raise Ex8Error(f"There is no question {query}. ex8 questions lists them.")
