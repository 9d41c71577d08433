"""Notes what an assignment's files were last written from, so that the next writer need not write every page again."""

from contextlib import suppress
from functools import cache

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.marks.ownership import Waiting
from ex8_staff.paths import STAFF
from ex8_staff.reports.folder import page_names, write_reports
from ex8_staff.reports.pages import is_still_open
from ex8_staff.store.results import count_results
from ex8_staff.store.submissions import count_sent
from ex8_staff.textfiles import write_privately

STAMP_FILE = ".written-from"

Pages = dict[str, object]  # by a feedback page's name, the mark that it shows


def stamp_of(book: Gradebook) -> str:
    """It changes with anything that the files show, and never comes back."""
    assignment = book.assignment
    counts = (count_sent(assignment), count_results(assignment))
    return repr((_installed_at(), assignment.name, book.revision, counts, is_still_open(book.policy.deadline)))


def pages_on_disk(book: Gradebook) -> Pages:
    """All of them if the files are up to date, and otherwise none."""
    stored = ""
    with suppress(FileNotFoundError):
        stored = (book.assignment.folder / STAMP_FILE).read_text(errors="replace")
    rows = book.rows()  # before the stamp is made, so that a result which comes meanwhile spoils it
    if stored != stamp_of(book):
        return {}
    names = page_names([row.student.id for row in rows])
    return {names[row.student.id]: row.mark for row in rows}


def write_and_stamp(book: Gradebook, pages: Pages) -> list[Waiting]:
    """Write the files, apart from those `pages` whose marks still hold. Returns the work that counts for nobody yet."""
    stamp = stamp_of(book)
    _, waiting = write_reports(book, pages)
    write_privately(book.assignment.folder / STAMP_FILE, stamp.encode())
    return waiting


@cache
def _installed_at() -> float:
    """Another version of ex8 may write other pages from the same course."""
    return max(path.stat().st_mtime for path in STAFF.rglob("*.py"))
