"""Commands that copy a whole course, and bring the copy back."""

from pathlib import Path

import click

from ex8_staff.cli.options import COURSE, FILE


@click.command()
@click.argument("file", type=FILE)
@COURSE
def backup(file: Path, folder: Path) -> None:
    """Copy the whole course into a zip. Its server may go on running."""
    from ex8_staff.cli.session import open_term
    from ex8_staff.store.backups import write_backup

    write_backup(open_term(folder).course, file)
    click.echo(f"Copied {folder} to {file}. It holds everyone's work, marks and tokens, so keep it private.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@COURSE
def restore(file: Path, folder: Path) -> None:
    """Make a course from a backup, in a new folder.

    It is on SQLite, unless EX8_DATABASE_URL names an empty PostgreSQL database.
    """
    from ex8_staff.cli.session import open_term, refresh
    from ex8_staff.store.backups import IS_A_COPY, restore_backup

    restore_backup(file, folder)
    term = open_term(folder)
    database = "PostgreSQL" if term.course.is_on_postgres else "SQLite"
    click.echo(f"Restored the course in {folder}, on {database}. Its tokens and passwords are those of the backup.")
    if term.course.get(IS_A_COPY):
        click.echo("It sends nothing to your LMS until you run ex8 lms resume, or say so on its LMS page.")
    refresh(term)
