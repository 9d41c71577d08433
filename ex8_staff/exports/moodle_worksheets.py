"""Moodle passes over each row of a worksheet that was graded after its download, and an upload counts as grading.

So a mark that changes cannot go up in the worksheet that took the earlier one.
"""

import hashlib
import json
from pathlib import Path

from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.textfiles import write_privately

FILLED_IN = ".worksheets"  # in the course's folder: the marks that went into each, under a digest of the file


class UsedWorksheet(Ex8Error):
    """Moodle would not take some of the marks."""


def note_worksheet(book: Gradebook, file: Path, marks: dict[str, str], is_current: bool) -> None:
    """Remember the marks that went into it. Unless it `is_current`, it is refused if any went in differently before."""
    record = book.course.folder / FILLED_IN / hashlib.sha256(file.read_bytes()).hexdigest()
    earlier = json.loads(record.read_bytes()) if record.exists() and not is_current else {}
    changed = [who for who, mark in marks.items() if earlier.get(who, mark) != mark]
    if changed:
        raise UsedWorksheet(
            f"This worksheet has been filled in before, with other marks for {clipped(listed(changed), 200)}. "
            "If you uploaded that, Moodle would skip the new ones. Download a fresh worksheet. "
            "If you did not upload it, say that the file is current."
        )
    record.parent.mkdir(mode=0o700, exist_ok=True)
    write_privately(record, json.dumps(earlier | marks).encode())
