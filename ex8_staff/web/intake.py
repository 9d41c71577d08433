"""Rosters and classes' work, as uploads."""

from contextlib import ExitStack
from dataclasses import replace

from starlette.responses import Response

from ex8.english import counted
from ex8.errors import Ex8Error
from ex8_staff.actions import taking_in
from ex8_staff.actions.decisions import record_setting
from ex8_staff.actions.roster import checked_section, enrol, read_roster, remove
from ex8_staff.formats.sheets.reading import MAX_BYTES
from ex8_staff.formats.submissions.files import MAX_CLASS_EXPANSION, MB
from ex8_staff.formats.submissions.find import Found
from ex8_staff.model.records import Label
from ex8_staff.queue.due import Grading
from ex8_staff.store import ledger
from ex8_staff.textfiles import shown
from ex8_staff.web.visit import Pages, Visit

pages = Pages()


@pages.get("add")
def forms(visit: Visit) -> Response:
    return visit.page("add.html")


@pages.post("roster", body_limit=MAX_BYTES + MB)
def roster(visit: Visit) -> Response:
    with visit.upload() as path:
        listed = read_roster(path, checked_section(visit["section"]))
    if visit["action"] == "remove":
        record_setting(visit.course, said := remove(visit.course, listed), visit.author)
        return visit.go("", said)
    new, _ = enrol(visit.course, listed)
    said = f"{counted(len(listed.people), 'student')} in {path.name}, of whom {new} are new."
    record_setting(visit.course, f"Roster: {said}", visit.author)
    return visit.go("", said, "Their tokens are under Downloads.")


@pages.post("work", body_limit=MAX_CLASS_EXPANSION)
def work(visit: Visit) -> Response:
    folder, section = visit.site.book().policy.folder, checked_section(visit["section"])
    with visit.upload() as path, ExitStack() as resources:
        temporary = shown(path.resolve().parent.parent.as_posix())
        found = taking_in.find(visit.course, folder, path, section, resources)
        # As if every upload lay in one folder, so that the same file is the same submission next time.
        found = [replace(own, origin=own.origin.removeprefix(f"{temporary}/")) for own in found]
        if visit["student"]:
            found = [_filed_under(visit, found)]
        elif [own.origin for own in found] == ["upload"]:
            raise Ex8Error(f"{path.name} does not say whose it is. Go back, and fill in the student.")
        stored = list(taking_in.store(visit.course, folder, found, section))
    new = sum(len(some.new) for some in stored)
    already_here = sum(len(some.already_here) for some in stored)
    if not new:
        return visit.go("progress", f"Already here: all the work in {path.name}. Nothing has changed.")
    said = f"{counted(new, 'new submission')} in {path.name}."
    if already_here:
        said += f" Already here: {already_here} more."
    record_setting(visit.course, said, visit.author)
    return visit.go("progress", said, of=new)


def _filed_under(visit: Visit, found: list[Found]) -> Found:
    if len(found) > 1:
        raise Ex8Error("That file holds several students' work. Leave the student empty.")
    book, typed = visit.site.book(), checked_section(visit["student"])
    name = book.students_called(typed)[0] if book.ownership.has_roster else typed
    return replace(
        found[0], label=Label(name, handed_in=found[0].label.handed_in), origin=f"upload/{name}", names_inside=""
    )


@pages.post("again")
def again(visit: Visit) -> Response:
    visit.course.set(again_up_to=ledger.newest_result(visit.course))
    return visit.go("progress", of=len(Grading(visit.course).behind()))


@pages.get("progress")
def progress(visit: Visit) -> Response:
    left = len(ledger.read_queue(visit.course)) + len(Grading(visit.course).behind())
    return visit.page("progress.html", left=left, count=max(left, visit.whole("of")))
