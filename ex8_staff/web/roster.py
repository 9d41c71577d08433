"""The roster, as an upload."""

from typing import Annotated, Literal

from fastapi import Form, Response, UploadFile

from ex8_staff.actions.enrolling import enrol, take_off
from ex8_staff.formats.rosters import checked_section, read_roster_file
from ex8_staff.formats.sheets.reading import MAX_BYTES
from ex8_staff.formats.submissions.files import MB
from ex8_staff.web.acting import Act
from ex8_staff.web.dependencies import CurrentBook, CurrentTerm
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import body_limit, guarded_router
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
