"""The command that runs the server."""

from pathlib import Path

import click

from ex8_staff.cli.options import ASSIGNMENT, CONFIG, COURSE


@click.command()
@COURSE
@CONFIG
@ASSIGNMENT
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Keep this, and put an HTTPS proxy in front.")
@click.option("--workers", type=click.IntRange(1), default=1, show_default=True, help="Processes that answer requests.")
@click.option("--new-password", is_flag=True, help="Replace the password of the account 'instructor'.")
def serve(
    folder: Path, config: Path | None, assignment: str | None, port: int, host: str, workers: int, new_password: bool
) -> None:
    """Run the grading endpoint and the pages for staff and students, for all the course's assignments.

    --assignment says which of them --config is for.
    """
    from ex8_staff.sandbox.enclosure import require_walls

    require_walls()
    from ex8_staff.actions import exercises
    from ex8_staff.actions.performing import Author
    from ex8_staff.actions.staffing import ensure_first_account
    from ex8_staff.cli.session import open_term, prepared_update, put_in_force, refresh
    from ex8_staff.exercise.folder import authors_folder
    from ex8_staff.server import app
    from ex8_staff.store.accounts import FIRST_ACCOUNT, PASSWORD_FILE

    app.check_port(host, port)
    term = open_term(folder, create=True)
    if config or assignment or authors_folder() or len(term.names()) <= 1:
        update = prepared_update(term, assignment)
        put_in_force(term, update, config)
        if update.problem:  # students must still be able to hand in
            click.echo(update.problem, err=True)
    for book in term.books():
        update = exercises.prepare(book.assignment, None)  # which stops if its exercise lacks a package
        if not book.policy.folder.is_checked:  # as in a course from before ex8 kept copies
            put_in_force(term, update)

    with app.grading(folder):
        ensure_first_account(term, Author.at_this_computer(), renew=new_password)
        refresh(term)
        shown_host = f"[{host}]" if ":" in host else host
        click.echo(f"Serving {folder} at http://{shown_host}:{port}. Ctrl-C stops it.")
        password_file = folder / PASSWORD_FILE
        if password_file.exists():
            click.echo(f"Open that address, and sign in as {FIRST_ACCOUNT} with the password in {password_file}.")
        app.serve(folder, host, port, workers)
