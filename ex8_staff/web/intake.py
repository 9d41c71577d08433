"""Rosters and classes' work, as uploads."""

from contextlib import ExitStack
from dataclasses import replace

from starlette.responses import Response

from ex8.english import counted
from ex8_staff.course import ledger
from ex8_staff.course.decisions import record_setting
from ex8_staff.course.roster import checked_section, enrol, read_roster
from ex8_staff.grading import batch
from ex8_staff.grading.queue import Grading
from ex8_staff.sheets.reading import MAX_BYTES
from ex8_staff.submissions.files import MAX_CLASS_EXPANSION, MB, shown
from ex8_staff.web.visit import Pages, Visit

pages = Pages()


@pages.get("add")
def forms(visit: Visit) -> Response:
    return visit.page("add.html")


@pages.post("roster", body_limit=MAX_BYTES + MB)
def roster(visit: Visit) -> Response:
    with visit.upload() as path:
        listed = read_roster(path, checked_section(visit["section"]))
    new, _ = enrol(visit.course, listed)
    said = f"{counted(len(listed.people), 'student')} in {path.name}, of whom {new} are new."
    record_setting(visit.course, f"Roster: {said}", visit.author)
    return visit.go("", said, "Their tokens are under Downloads.")


@pages.post("work", body_limit=MAX_CLASS_EXPANSION)
def work(visit: Visit) -> Response:
    folder, section = visit.site.book().policy.folder, checked_section(visit["section"])
    with visit.upload() as path, ExitStack() as resources:
        temporary = shown(path.resolve().parent.parent.as_posix())
        found = batch.find(visit.course, folder, path, section, resources)
        # As if every upload lay in one folder, so that the same file is the same submission next time.
        found = [replace(own, origin=own.origin.removeprefix(f"{temporary}/")) for own in found]
        stored = batch.store(visit.course, folder, found, section)
    record_setting(visit.course, said := f"{counted(len(stored), 'submission')} in {path.name}.", visit.author)
    return visit.go("progress", said, of=len(stored))


@pages.post("again")
def again(visit: Visit) -> Response:
    visit.course.set(again_up_to=ledger.newest_result(visit.course))
    return visit.go("progress", of=len(Grading(visit.course).behind()))


@pages.get("progress")
def progress(visit: Visit) -> Response:
    left = len(ledger.read_queue(visit.course)) + len(Grading(visit.course).behind())
    return visit.page("progress.html", left=left, count=max(left, visit.whole("of")))
