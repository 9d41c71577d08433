"""The pages for Moodle's upload of feedback files.

Moodle reads only the number in a folder's name. That is a participant's or, in a group assignment, a group's, and the
two kinds overlap. Only the download gives a group's number, and every member gets the group's page.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from ex8.errors import Ex8Error
from ex8.parts import for_code
from ex8_staff.exports.tally import Tally
from ex8_staff.gradebook.book import Gradebook
from ex8_staff.gradebook.feedback import feedback_on_row, feedback_on_rows
from ex8_staff.marks import rule
from ex8_staff.marks.groups import Group
from ex8_staff.marks.matching import names_agree
from ex8_staff.marks.ownership import Waiting
from ex8_staff.marks.rows import Row
from ex8_staff.model.lateness import ON_TIME
from ex8_staff.model.records import Label, Student
from ex8_staff.reports.pages import feedback_page, render


@dataclass(frozen=True)
class Folder:
    """In the download."""

    name: str
    number: str  # empty for the work of students who are in no group

    @staticmethod
    def of(label: Label) -> "Folder | None":
        return Folder(label.person, label.lms_id) if label.route == "moodle" else None

    @property
    def page_name(self) -> str:
        """Moodle splits it at each underscore."""
        name = re.sub(r"[_/\\]", " ", self.name)
        return f"{name}_{self.number}_assignsubmission_file/feedback.html"

    def namesakes(self, book: Gradebook) -> list[Group]:
        """The roster's groups whose folder would have this name."""
        return book.ownership.directory.groups.named_in(Label(self.name, "moodle", self.number, self.name))

    def is_personal_to(self, student: Student, book: Gradebook) -> bool:
        if self.number != student.moodle_id or not names_agree(self.name, student.name):
            return False
        # Under blind marking there is no name to agree with, and a group may have its member's number.
        return bool(student.name) or not self.namesakes(book)


def moodle_pages(book: Gradebook, rows: list[Row], waiting: list[Waiting], tally: Tally) -> dict[str, str]:
    """The settled pages, by their names in the zip. The tally says who is left out, and why."""
    owners = _owners_by_folder(rows)
    is_individual = False
    groups = {}
    for folder, members in owners.items():
        if any(folder.is_personal_to(row.student, book) for row in members):
            is_individual = True
        elif folder.number and folder.namesakes(book):
            groups[folder] = members
    if is_individual and groups:
        raise Ex8Error(
            "The course has work from both a group assignment and an individual one, whose numbers Moodle would "
            "confuse. Export one section at a time, or hand out the pages for each student instead."
        )
    if groups:
        return _group_pages(book, rows, groups, tally)

    has_download = bool(owners) or any(work.label.route == "moodle" for work in waiting)
    has_groups = any(row.student.group for row in rows)
    if not is_individual and (has_download or has_groups):
        raise Ex8Error(
            "There is no page to send: the files do not show whether Moodle will read a number as a student's or as a "
            "group's. Enrol from this assignment's grading worksheet, and grade its download."
        )
    return _personal_pages(book, rows, tally)


def _owners_by_folder(rows: list[Row]) -> dict[Folder, list[Row]]:
    owners = defaultdict(list)
    for row in rows:
        for folder in dict.fromkeys(Folder.of(hand_in.submission.label) for hand_in in row.hand_ins):
            if folder:
                owners[folder].append(row)
    return owners


def _personal_pages(book: Gradebook, rows: list[Row], tally: Tally) -> dict[str, str]:
    """The worksheet numbers everyone, so work that came by another route gets its page too."""
    settled = [row for row in rows if row.hand_ins and not tally.holds_back(row)]
    feedback = feedback_on_rows(book, settled)
    pages = {}
    for row in settled:
        student = row.student
        if not student.moodle_id:
            tally.remarks.append(f"Left out: {student.id} is not on this assignment's grading worksheet.")
            continue
        name = re.sub(r"[\W_]+", " ", student.name).strip() or "Participant"
        pages[Folder(name, student.moodle_id).page_name] = feedback_page(book, row, feedback[student.id])
    return pages


def _group_pages(book: Gradebook, rows: list[Row], groups: dict[Folder, list[Row]], tally: Tally) -> dict[str, str]:
    pages = {}
    for folder, members in groups.items():
        unsettled = [row for row in members if tally.holds_back(row)]
        if unsettled:
            tally.remarks.append(f"Left out: {folder.name} has a member whose mark is not settled.")
            continue
        versions = _pages_under_one_name(book, _readers(book, folder, members), folder.name)
        if len(versions) == 1:
            pages[folder.page_name] = versions.pop()
        else:
            pages[folder.page_name] = _page_on_the_work(book, members[0], folder)
            tally.remarks.append(f"Only feedback on the code for {folder.name}: its members' own pages differ.")

    in_a_group = {row.student.id for members in groups.values() for row in members}
    for row in rows:
        if row.hand_ins and row.student.id not in in_a_group:
            tally.remarks.append(f"Left out: the download has no folder for a group of {row.student.id}'s.")
    if pages:
        tally.remarks.append("Older Moodles read a group's number as a student's. Check the names before you confirm.")
    return pages


def _readers(book: Gradebook, folder: Folder, owners: list[Row]) -> list[Row]:
    """Moodle goes by its own groups, whomever the work was assigned to here."""
    ids = {row.student.id for row in owners}
    groups = folder.namesakes(book)
    theirs = [group for group in groups if any(member.id in ids for member in group.members)]
    for group in theirs or groups:
        ids.update(member.id for member in group.members)
    return [book.row(student) for student in sorted(ids)]


def _pages_under_one_name(book: Gradebook, rows: list[Row], name: str) -> set[str]:
    """If there is only one, it tells no member anything that their own page does not."""
    feedback = feedback_on_rows(book, rows)
    group = Student(name, name)
    return {feedback_page(book, replace(row, student=group), feedback[row.student.id]) for row in rows}


def _page_on_the_work(book: Gradebook, member: Row, folder: Folder) -> str:
    """Feedback on what is in the folder: with no other work, no lateness and nothing that staff decided."""
    hand_ins = []
    for hand_in in member.hand_ins:
        if Folder.of(hand_in.submission.label) == folder:
            hand_ins.append(replace(hand_in, timing=ON_TIME))
    mark = rule.mark(hand_ins, [], dict(for_code(book.policy.points).items()), [])
    work = replace(member, mark=mark, hand_ins=hand_ins, decisions=[], verdicts=[])
    verdicts = feedback_on_row(book, work)
    return render("group-feedback.html", name=folder.name, verdicts=verdicts, policy=book.policy)
