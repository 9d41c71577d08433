"""Commands that make an exercise, and what students or Gradescope get of it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ex8.english import named_parts, number
from ex8.errors import Ex8Error
from ex8_staff.cli.options import ASSIGNMENT, COURSE, FILE, FOLDER

if TYPE_CHECKING:
    from ex8_staff.gradebook.policy import Policy


@click.command()
@click.argument("folder", type=FOLDER, metavar="DIR")
def new(folder: Path) -> None:
    """Start an exercise of your own, from a small one that works."""
    from ex8_staff.authoring.build import build
    from ex8_staff.authoring.new import new_exercise
    from ex8_staff.exercise.folder import DEFINITION, SOURCE, load

    new_exercise(folder)
    build(load(folder))
    click.echo(f"Wrote an exercise on linear regression. Edit {folder / DEFINITION} and {folder / SOURCE}.")
    click.echo(f"Commands that you run in {folder} use it: try ex8 build, then ex8 release.")


@click.command()
@click.option("--from", "source", metavar="DIR", help="A folder or a mirror to take them from.")
def data(source: str | None) -> None:
    """Fetch the exercise's data files."""
    from ex8.judging.keyfile import ExerciseKey
    from ex8_staff.exercise.folder import current_exercise

    exercise = current_exercise().exercise
    ExerciseKey(exercise.name, {}, exercise.fetch_data).fetch(source)


@click.command()
def build() -> None:
    """Check the exercise, and write its student's notebook and key for you to try."""
    from ex8_staff.authoring.build import build
    from ex8_staff.exercise.folder import current_exercise

    written = build(current_exercise())
    for path in written:
        click.echo(f"Wrote {path}")
    if not written:
        click.echo("Everything is up to date.")


@click.command()
@click.option("--out", type=FOLDER, default="release", show_default=True, help="The folder to write into.")
@click.option("--endpoint", metavar="URL", help="The address of your ex8 serve, for students to submit to.")
def release(out: Path, endpoint: str | None) -> None:
    """Write the handout and an nbgrader course."""
    from ex8.config import safe_endpoint
    from ex8.parts import for_code
    from ex8_staff.authoring.release import release
    from ex8_staff.exercise.folder import current_exercise

    folder = current_exercise()
    config = folder.config()
    name = folder.exercise.name
    points = config.worth(folder.exercise.marked)
    endpoint = endpoint or config.endpoint
    try:
        if endpoint:
            endpoint = safe_endpoint(endpoint)
    except ValueError as error:
        raise Ex8Error(f"Nothing was released: {error}.") from None
    click.echo("Building the release, and grading its solution with nbgrader…")
    release(out, folder, config.model_copy(update={"endpoint": endpoint, "points": points}))
    click.echo(f"The solution earns {number(sum(for_code(points).values()))}, which is full marks for its code.")
    practice = [part for part, worth in points.items() if not worth]
    if practice:
        click.echo(f"{named_parts(practice)}: practice, with no points.")
    click.echo(f"For students: {out / f'{name}.zip'} (unzipped in {out / name})")
    click.echo(f"For staff only, with the solution: {out / 'nbgrader'}")


@click.command()
@click.option("--out", type=FILE, default="autograder.zip", show_default=True, help="The zip to write.")
@COURSE
@ASSIGNMENT
def gradescope(out: Path, folder: Path, assignment: str | None) -> None:
    """Build a Gradescope autograder, with the course's points and late policy if there is a course.

    As with ex8 grade, the course first takes up any edits in the exercise's folder.
    """
    from ex8.parts import for_code
    from ex8_staff.gradescope.build import build_autograder
    from ex8_staff.model.lateness import Deadline

    if folder.exists():
        policy = _bring_course_up_to_date(folder, assignment)
    else:
        policy = _policy_without_course()
    build_autograder(out, policy)
    click.echo(f"Gradescope's own due dates hold. {(policy.deadline or Deadline(0)).policy()}")
    worth = number(sum(for_code(policy.points).values()))
    click.echo(f"Upload {out} to a programming assignment worth {worth} points. It holds the solution.")
    written = [part for part in policy.points if isinstance(part, str)]
    if written:
        click.echo(
            f"{named_parts(written)}: a person marks these, so add them to Gradescope's outline for manual grading."
        )


def _bring_course_up_to_date(folder: Path, assignment: str | None) -> "Policy":
    """With the exercise's folder, so that the course and Gradescope mark alike. Returns the policy that is in force."""
    from ex8_staff.cli.session import open_term, prepared_update, put_in_force, refresh

    term = open_term(folder)
    update = prepared_update(term, assignment)
    if update.problem:  # a zip of the older version would be uploaded in the belief that it has the edits
        raise Ex8Error(f"{update.problem}\nNo autograder was written.")
    put_in_force(term, update)
    refresh(term, update.assignment.name)
    return term.book(update.assignment.name).policy


def _policy_without_course() -> "Policy":
    from ex8_staff.authoring.checks import checked_copy
    from ex8_staff.exercise.folder import authors_folder, current_exercise
    from ex8_staff.exercise.snapshot import take_snapshot
    from ex8_staff.gradebook.policy import Policy

    source = authors_folder()
    if not source:
        return Policy.from_config(current_exercise())
    copy = click.get_current_context().with_resource(checked_copy(take_snapshot(source), source))
    return Policy.from_config(copy)
