"""The roster, as an upload."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response, UploadFile

from ex8.english import counted
from ex8_staff.actions.decisions import record_setting
from ex8_staff.actions.roster import checked_section, enrol, read_roster, remove
from ex8_staff.formats.sheets.reading import MAX_BYTES
from ex8_staff.formats.submissions.files import MB
from ex8_staff.web.dependencies import CurrentCourse, FormAuthor
from ex8_staff.web.fields import FormText
from ex8_staff.web.guards import body_limit, guarded_router
from ex8_staff.web.responses import redirect
from ex8_staff.web.uploads import saved_upload

for_staff = guarded_router()


@for_staff.post("/roster")
@body_limit(MAX_BYTES + MB)
def upload_roster(
    request: Request,
    course: CurrentCourse,
    author: FormAuthor,
    file: UploadFile,
    section: FormText = "",
    action: Annotated[Literal["enrol", "remove"], Form()] = "enrol",
) -> Response:
    """Enrol the students in the file, or take them off."""
    with saved_upload(file, course) as path:
        roster = read_roster(path, checked_section(section))
    if action == "remove":
        said = remove(course, roster)
        record_setting(course, said, author)
        return redirect(request, "./", said)

    new, _ = enrol(course, roster)
    said = f"{counted(len(roster.people), 'student')} in {path.name}, of whom {new} are new."
    record_setting(course, f"Roster: {said}", author)
    return redirect(request, "./", said, "Their tokens are under Downloads.")
