"""Reads what nbgrader has collected: submitted/STUDENT/ASSIGNMENT/, with a timestamp.txt in each."""

from ex8_staff.decoding import decode
from ex8_staff.formats.submissions.files import File, Unreadable
from ex8_staff.formats.submissions.items import Item
from ex8_staff.model.lateness import UNKNOWN, read_time

SUBMITTED = "submitted"
TIMESTAMP = "timestamp.txt"
COURSE_FILES = {"source", "nbgrader_config.py", "gradebook.db"}  # that lie beside submitted/


def has_assignment(submitted: Item, assignment: str) -> bool:
    """Whether any student has a folder of that name."""
    return any(assignment in student.children() for student in submitted.children().values())


def without_other_assignments(student: Item, assignment: str) -> Item:
    """The student's folder with only that assignment, and any files that lie loose in it."""
    files = []
    for file in student.files:
        path = file.parts[student.depth :]
        if len(path) <= 1 or path[0] == assignment:
            files.append(file)
    return Item(files, student.depth)


def collection_time(student: Item, assignment: str | None = None) -> str:
    """When nbgrader collected that assignment, or any: nothing if it does not say, and UNKNOWN if it is unclear."""
    times = set()
    for file in student.files:
        if not file.load or not _is_nbgraders_timestamp(file, student, assignment):
            continue
        try:
            time = read_time(decode(file.load()[:100]).text)
        except Unreadable:
            times.add(UNKNOWN)
        else:
            times.add(time)
    if len(times) > 1:
        return UNKNOWN
    return times.pop() if times else ""


def _is_nbgraders_timestamp(file: File, student: Item, assignment: str | None) -> bool:
    """One that lies deeper than ASSIGNMENT/timestamp.txt, or in a zip, was written by the student."""
    path = file.parts[student.depth :]
    if len(path) != 2 or path[1] != TIMESTAMP:
        return False
    if assignment is not None and path[0] != assignment:
        return False
    from_students_folder = file.parts[student.depth - 1 :]
    return not any(part.lower().endswith(".zip") for part in from_students_folder)
