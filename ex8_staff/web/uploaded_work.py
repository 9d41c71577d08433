"""Stores the work in a file that staff have uploaded."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.actions import taking_in
from ex8_staff.actions.performing import Author
from ex8_staff.formats.rosters import checked_section
from ex8_staff.formats.submissions.find import Found
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.model.records import Label
from ex8_staff.textfiles import shown
from ex8_staff.web.uploads import UPLOAD_FOLDER

# The same file sent twice at once must not be split between two actions, since Undo would take back only half.
_one_at_a_time = threading.Lock()


def store(book: Gradebook, path: Path, section: str, student: str, by: Author, when: str = "") -> taking_in.Upload:
    """`path` is from `saved_upload`. With a student, the file is that student's work, whatever it is called.

    `when` is the time at which one student's work was handed in, as it was typed.
    """
    folder = book.policy.folder
    section = checked_section(section)
    upload = taking_in.Upload(book.assignment, folder, path.name, section, by)
    with ExitStack() as resources:
        found = taking_in.find(book.assignment, folder, path, section, resources)
        found = _without_temporary_folder(found, path)
        if student:
            found = [_filed_under(book, student, found)]
        elif len(found) == 1 and found[0].origin == UPLOAD_FOLDER:
            raise Ex8Error(f"{path.name} does not say whose it is. Go back, and fill in the student.")
        if when:
            found = taking_in.handed_in_at(book.assignment, found, when)
        with _one_at_a_time:
            upload.store(found)
    return upload


def _without_temporary_folder(found: list[Found], path: Path) -> list[Found]:
    """As if every upload lay in one folder, so that the same file is the same submission next time."""
    temporary = shown(path.resolve().parent.parent.as_posix())
    return [replace(work, origin=work.origin.removeprefix(f"{temporary}/")) for work in found]


def _filed_under(book: Gradebook, student: str, found: list[Found]) -> Found:
    if len(found) > 1:
        raise Ex8Error("That file holds several students' work. Leave the student empty.")
    name = checked_section(student)
    if book.ownership.has_roster:
        name = book.students_called(name)[0]
    work = found[0]
    named_for = [each.id for each in book.ownership.directory.by_id(work.label.plain_name)]
    if named_for and name not in named_for:
        raise Ex8Error(
            f"That file is named for {named_for[0]}, but you gave {name}, so nothing was stored. "
            f"If it really is {name}'s, rename it."
        )
    label = Label(name, handed_in=work.label.handed_in)
    return replace(work, label=label, origin=f"{UPLOAD_FOLDER}/{name}", names_inside="")
