"""A student's own page."""

import secrets

from starlette.exceptions import HTTPException
from starlette.responses import Response

from ex8.errors import Ex8Error
from ex8_staff.formats.submissions.contents import files_by_path, with_supplied_marked
from ex8_staff.formats.submissions.files import MAX_INNER_ZIP
from ex8_staff.formats.submissions.read import read_work
from ex8_staff.formats.submissions.walking import list_student_file
from ex8_staff.formats.submissions.wrong_files import why_it_is_not_work
from ex8_staff.store import ledger
from ex8_staff.web.arrival import arrived_at
from ex8_staff.web.visit import Pages, Visit

pages = Pages()


def own_page(visit: Visit) -> Response:
    row = (book := visit.site.book()).row(visit.name, for_student=True)
    return visit.page("mine.html", row=row, verdicts=[] if row.may_be_others else book.feedback([row])[visit.name])


@pages.post("hand-in", "student", body_limit=MAX_INNER_ZIP, is_hand_in=True)
def hand_in(visit: Visit) -> Response:
    """It counts just as if the notebook had sent it. What cannot be read is refused, while there is time to mend it."""
    folder = visit.site.book().policy.folder
    with visit.upload() as path:
        work = read_work(files_by_path(with_supplied_marked(list_student_file(path), folder), 0), folder.exercise.name)
    if reason := why_it_is_not_work(work, path.name, folder):
        raise Ex8Error(f"{reason}.")
    sent = ledger.Sent(visit.name, secrets.token_hex(16), work, arrived_at(visit.request))
    if ledger.add_sent(visit.course, [sent]) != [True]:
        raise HTTPException(429, f"the limit is {ledger.SUBMISSIONS_A_MINUTE} a minute. Wait a little.")
    return visit.go("", f"Submitted {path.name}.")
