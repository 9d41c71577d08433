"""Each student's deadline, and how late each of their submissions is."""

from collections import defaultdict
from dataclasses import replace

from ex8_staff.marks.ownership import Ownership
from ex8_staff.marks.worksheet import extension_in, worksheet_timing
from ex8_staff.model.lateness import ON_TIME, UNKNOWN, Deadline, Timing, timing
from ex8_staff.model.records import Decision, Student, Submission, WorksheetLine

MAY_HAVE_LONGER = "It is late, unless the LMS has given them longer since they last opened the assignment there."
HOW_TO_LEARN_THE_DATE = "That is settled when they next open it. Or give an extension here, or accept the lower mark."


class Timekeeper:
    """Holds all that is known about time: the deadline, extensions, Moodle's worksheets, and times that staff gave."""

    def __init__(
        self, deadline: Deadline | None, ownership: Ownership, decisions: list[Decision], lines: list[WorksheetLine]
    ) -> None:
        self._deadline = deadline
        self._ownership = ownership
        self._extensions: dict[str, float | None] = {}  # by student
        self._given_times: dict[int, str] = {}  # by submission, and so for each member of a group
        for decision in decisions:
            if decision.kind == "extension":
                for student in ownership.students_named(decision.name):
                    self._extensions[student] = decision.value
            elif decision.kind == "time":
                for submission in decision.seen:
                    self._given_times[submission] = decision.value
        self._lines: dict[tuple[str, str | None], list[WorksheetLine]] = defaultdict(list)
        for line in sorted(lines, key=lambda line: line.time):
            self._lines[line.student, line.moodle_id].append(line)

    def worksheet_lines(self, student: Student) -> list[WorksheetLine]:
        """Those of this assignment's worksheets, from the earliest upload to the latest."""
        return self._lines.get((student.id, student.moodle_id), [])

    def deadline_of(self, student: Student) -> Deadline | None:
        """The class's, or their extension if that is later, whether it was given here or in the LMS."""
        if not self._deadline:
            return None
        extensions = [self._extensions.get(student.id)]
        if self._deadline.is_from_lms:
            extensions.append(student.lms_due)
        for line in self.worksheet_lines(student)[-1:]:
            extensions.append(extension_in(line, self._deadline.zone))
        latest = max(extension or 0 for extension in extensions)
        if latest > self._deadline.at:
            return replace(self._deadline, at=latest)
        return self._deadline

    def facts_about(self, student: Student) -> object:
        """All that timings() goes by, beside the submissions. While it compares equal, they need not be asked again."""
        partners = [self._ownership.students[name] for name in self._ownership.partners(student.id)]
        deadlines = [(person.id, self.deadline_of(person)) for person in (student, *partners)]
        is_date_sure = (student.lms_due_had_passed, self._extensions.get(student.id))
        return deadlines, is_date_sure, self.worksheet_lines(student), self._given_times

    def timings(self, student: Student, submissions: list[Submission]) -> list[Timing]:
        """One for each of the student's submissions."""
        deadline = self.deadline_of(student)
        timings = []
        for submission in submissions:
            result = self._timing(submission, submissions, student, deadline)
            if deadline and result.most < 1:
                result = self._with_partners_extension(result, submission, submissions, student, deadline)
            if deadline and result.most < 1 and self._may_have_longer_in_the_lms(student, deadline):
                result = Timing(result.least, 1, MAY_HAVE_LONGER, deadline.at, HOW_TO_LEARN_THE_DATE, result.at)
            timings.append(result)
        return timings

    def _may_have_longer_in_the_lms(self, student: Student, deadline: Deadline) -> bool:
        """The LMS tells a student's date only at a launch, and they can hand in from the notebook without one."""
        is_by_staff_here = deadline.at == self._extensions.get(student.id)
        return deadline.is_from_lms and not student.lms_due_had_passed and not is_by_staff_here

    def _timing(
        self, submission: Submission, all_theirs: list[Submission], student: Student, deadline: Deadline | None
    ) -> Timing:
        """How late one submission is: by the time that staff gave it, or else by what its route says."""
        if submission.id in self._given_times:
            return timing([self._given_times[submission.id]], deadline)
        if submission.label.route == "moodle":
            return self._moodle_timing(all_theirs, student, deadline)
        if submission.label.is_timed:
            return timing([submission.label.handed_in], deadline)
        # A plain file counts as on time, unless the same code has also come with a time.
        twins = [other for other in all_theirs if other.label.is_timed and other.has_the_code_of(submission)]
        of_the_twins = [self._timing(twin, all_theirs, student, deadline) for twin in twins]
        return max(of_the_twins, key=lambda each: (each.least, each.most), default=ON_TIME)

    def _moodle_timing(self, all_theirs: list[Submission], student: Student, deadline: Deadline | None) -> Timing:
        lines = [line for line in self.worksheet_lines(student) if line.time]
        if not deadline or not self._deadline:
            return timing([line.time for line in lines], None) if lines else ON_TIME
        versions = {submission.digest for submission in all_theirs if submission.label.route == "moodle"}
        if len(lines) < len(versions):  # a worksheet has the time of the newest upload only
            unknown = timing([UNKNOWN], deadline)
            hint = "Importing the worksheet that goes with each download gives the times."
            return replace(unknown, remedy=f"{unknown.remedy} {hint}")
        return worksheet_timing(lines, deadline, self._deadline)

    def _with_partners_extension(
        self, result: Timing, submission: Submission, all_theirs: list[Submission], student: Student, deadline: Deadline
    ) -> Timing:
        """One member's extension may or may not be meant for the whole group."""
        for name in self._ownership.owners_of(submission):
            theirs = self.deadline_of(self._ownership.students[name]) if name != student.id else None
            if not theirs or theirs.at <= deadline.at:
                continue
            most = self._timing(submission, all_theirs, student, theirs).most
            if most > result.most:
                note = f"It is late, but another member of the group has an extension until {theirs.shown(theirs.at)}."
                remedy = "Give this student the extension too, or accept the lower mark."
                result = Timing(result.least, most, note, theirs.at, remedy, result.at)
        return result
