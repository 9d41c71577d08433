"""The roster: uploading one, and merging its rows."""

from typing import Annotated, Literal

from fastapi import Form, Response, UploadFile

from ex8.errors import Ex8Error
from ex8_staff.actions import merging
from ex8_staff.actions.enrolling import enrol, students_called, take_off
from ex8_staff.formats.rosters import checked_section, read_roster_file
from ex8_staff.formats.sheets.reading import MAX_BYTES
from ex8_staff.formats.submissions.files import MB
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentBook, CurrentTerm
from ex8_staff.web.fields import FormText, TickedStudents
from ex8_staff.web.guards import body_limit, guarded_router
from ex8_staff.web.origins import Origin
from ex8_staff.web.uploads import saved_upload

for_instructors = guarded_router()


@for_instructors.post("/roster")
@body_limit(MAX_BYTES + MB)
def upload_roster(
    term: CurrentTerm,
    book: CurrentBook,
    act: Act,
    file: UploadFile,
    section: FormText = "",
    action: Annotated[Literal["enrol", "remove"], Form()] = "enrol",
) -> Response:
    """Enrol the students in the file, or take them off. Its groups are for this assignment."""
    with saved_upload(file, term.course) as path:
        roster = read_roster_file(path, checked_section(section))
    if action == "remove":
        return act.do(take_off(term, roster), "./", always_ask=True)
    return act.do(enrol(term, roster, path.name, book.assignment.name), "./")


@for_instructors.post("/merge")
def merge_rows(term: CurrentTerm, act: Act, origin: Origin, student: FormText = "", into: FormText = "") -> Response:
    """It always asks first, since each of the two will see the other's work."""
    if not into:
        raise Ex8Error("Give the id of the row that is the same person.")
    change = merging.merge(term, student, into)
    kept = students_called(term, into)[0]
    return act.do(change, origin.address(kept), always_ask=True)


@for_instructors.post("/keep-new")
def keep_as_new(term: CurrentTerm, act: Act, origin: Origin, students: TickedStudents = ()) -> Response:
    """Say that students whom the LMS added have no other row."""
    if not students:
        raise Ex8Error("Say which students are new.")
    return act.do(merging.keep_as_new(term, list(students)), origin.address())
