"""One assignment's gradebook. Every page, file and receipt shows these rows."""

import difflib
from collections import Counter
from dataclasses import dataclass, replace

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8_staff.gradebook.cache import KeptRow, LedgerCache
from ex8_staff.gradebook.policy import Policy
from ex8_staff.gradebook.strays import Strays
from ex8_staff.marks.facts import Facts
from ex8_staff.marks.ownership import Ownership, Waiting, moved_submissions
from ex8_staff.marks.roster import Roster, roster_from
from ex8_staff.marks.rows import Row, RowMaker
from ex8_staff.model.actions import Change, Enrolment
from ex8_staff.model.records import Student, Submission
from ex8_staff.store.assignments import Assignment
from ex8_staff.store.history import newest_action, read_facts
from ex8_staff.store.results import read_results_of
from ex8_staff.store.submissions import read_senders, read_sent_by, read_submissions


@dataclass
class _WholeClass:
    rows: list[Row]
    waiting: list[Waiting]
    counts: tuple[int, int]  # the cache's, when they were made


def may_be_theirs(work: Waiting) -> str:
    """The hint in the row of each student whom the work is likeliest to belong to."""
    return f"{work.label.name} waits to be assigned, and may be theirs."


class Gradebook:
    """It reads what staff have done once, and students' submissions and their results whenever it is asked.

    So it holds until staff next act. After that, now() gives a new one.
    """

    def __init__(self, assignment: Assignment, before: "Gradebook | None" = None, facts: Facts | None = None) -> None:
        """It reuses what the gradebook `before` it has read and worked out. `facts` stand in for the stored ones."""
        self.assignment = assignment
        self.course = assignment.course
        self.revision = assignment.revision()
        self.newest_action = newest_action(self.course)  # a page sends this back, so that it overwrites nothing unseen
        self._facts = facts or read_facts(assignment)
        self._cache: LedgerCache = before._cache if before else LedgerCache(assignment)
        self._kept_rows: dict[str, KeptRow] = dict(before._kept_rows) if before else {}
        # Those of the last change whose effect was worked out. It is likely to be carried out next.
        self._proposed_rows: dict[str, KeptRow] = before._proposed_rows if before else {}
        self._strays: Strays = before._strays if before else Strays(self.course)
        self._whole_class: _WholeClass | None = None

        standing = self._facts.standing()
        self.policy: Policy = Policy.of(self.course, standing.values())
        if before and before.policy == self.policy:
            self.policy = before.policy  # each kept row compares it, which is quicker with the same object
        self.decisions = standing.decisions
        self._enrolments: list[Enrolment] = standing.enrolments
        if before and before._enrolments == self._enrolments:
            self.roster: Roster = before.roster
        else:
            self.roster = roster_from(self._enrolments, assignment.name)
        self._moved = moved_submissions(self.decisions)
        # What staff have moved is placed like a file, even if a student sent it.
        moved = read_submissions(self.course, list(self._moved))
        files = standing.files + [submission for submission in moved if submission.label.route == "endpoint"]
        self.ownership = Ownership(list(self.roster.students.values()), files, self.decisions)
        # An undone roster takes its students away, but not the work that they sent.
        for sender in sorted(read_senders(assignment) - self.roster.merged_into.keys()):
            self.ownership.students.setdefault(sender, Student(sender, withdrawn=True))
        self._maker = RowMaker(
            self.policy.points, self.policy.deadline, self.ownership, self.decisions, self.roster.worksheet_lines
        )
        self.marked_mistakes = self._maker.mistakes

    def now(self) -> "Gradebook":
        """Itself, or a new one if staff have acted since."""
        if self.assignment.revision() == self.revision:
            return self
        return Gradebook(self.assignment, self)

    def after(self, change: Change) -> "Gradebook | None":
        """As it would be if the change were recorded. None if that would remove the assignment."""
        facts = self._facts.after(change)
        if "seed" not in facts.standing().values():
            return None
        later = Gradebook(self.assignment, self, facts)
        self._proposed_rows = later._kept_rows
        return later

    def everyone(self) -> tuple[list[Row], list[Waiting]]:
        """A row for each student in the order of their ids, and the work that counts for nobody yet."""
        whole_class = self._current_class()
        return self._strays.noted(list(whole_class.rows), self.policy.folder), list(whole_class.waiting)

    def rows(self) -> list[Row]:
        """As everyone() gives them, for a caller that needs only the marks. Some hints for staff are left out."""
        return list(self._current_class().rows)

    def work_for_others(self) -> Counter[str]:
        """How many submissions in review look like work for another assignment, by its name."""
        return self._strays.counted(self.rows(), self.policy.folder)

    def row(self, student: str, for_student: bool = False) -> Row:
        """For the student, it lacks the marks that a person gave while staff hold those back."""
        student = self.ownership.current_id(student)
        sent = read_sent_by(self.course, self.ownership.senders(student))
        submissions = self._submissions_of(student, sent)
        results = read_results_of(self.course, [submission.id for submission in submissions])
        is_held = for_student and self.policy.holds_marks
        row = self._maker.row(self.ownership.students[student], submissions, results, is_held)
        return row if for_student else self._strays.noted([row], self.policy.folder)[0]

    def students_called(self, typed: str) -> list[str]:
        """One student or, for the name that a group's work is filed under, its members."""
        named = self.ownership.students_named(typed)
        if named:
            return named
        ids = list(self.ownership.students)
        alike = [student for student in ids if student.casefold() == typed.strip().casefold()]
        if not alike:
            alike = [student.id for student in self.ownership.directory.by_id(typed)]
        if len(alike) == 1:
            return alike
        if typed in self.ownership.owners:
            raise Ex8Error(f"The work filed under {typed} is nobody's yet. Assign it to a student first.")
        nearest = alike or difflib.get_close_matches(typed, ids)
        raise Ex8Error(f"The course has no student {typed!r}. The nearest: {listed(nearest) or 'none'}.")

    def _current_class(self) -> _WholeClass:
        with self._cache.lock:
            self._cache.catch_up()
            if not self._whole_class or self._whole_class.counts != self._cache.counts:
                self._whole_class = self._make_whole_class()
            return self._whole_class

    def _make_whole_class(self) -> _WholeClass:
        rows = {}
        for name in sorted(self.ownership.students, key=lambda name: (name.casefold(), name)):
            row = self._kept_row(name)
            has_left_nothing = row.student.withdrawn and row.mark.status == "missing"
            if not has_left_nothing:
                rows[name] = row
        waiting = self.ownership.waiting({name for name, row in rows.items() if row.hand_ins})
        for work in waiting:
            for name in rows.keys() & work.likeliest:
                rows[name] = replace(rows[name], hints=[*rows[name].hints, may_be_theirs(work)])
        return _WholeClass(list(rows.values()), waiting, self._cache.counts)

    def _kept_row(self, name: str) -> Row:
        """It is made again only if something that it is made from has changed."""
        student = self.ownership.students[name]
        sent = []
        for sender in self.ownership.senders(name):
            sent += self._cache.sent.get(sender, [])
        submissions = self._submissions_of(name, sent)
        results = self._cache.results
        work = [(submission.id, len(results.get(submission.id, ()))) for submission in submissions]
        for_mistakes = self.marked_mistakes.bearing_on(results.get(submission.id, []) for submission in submissions)
        made_from = (self.policy, hash(tuple(work)), self._maker.facts_about(student, submissions), for_mistakes)

        kept = self._kept_rows.get(name)
        if not kept or kept.made_from != made_from:
            kept = self._proposed_rows.get(name)
        if not kept or kept.made_from != made_from:
            kept = KeptRow(self._maker.row(student, submissions, results), made_from)
        if kept.row.student != student:  # as with a new name or section, which changes no mark
            # The mark is a copy, since a feedback page is written again when its mark is another object.
            kept = KeptRow(replace(kept.row, student=student, mark=replace(kept.row.mark)), made_from)
        self._kept_rows[name] = kept
        return kept.row

    def _submissions_of(self, student: str, sent: list[Submission]) -> list[Submission]:
        """Their files, and those of the ones `sent` that are for this assignment and have not been moved."""
        submissions = list(self.ownership.files.get(student, []))
        for submission in sent:
            if submission.assignment == self.assignment.name and submission.id not in self._moved:
                submissions.append(submission)
        return submissions
