"""Reads the ledger, and applies the rule to each student. Every page, file and receipt shows these rows."""

import difflib
from collections import defaultdict
from dataclasses import dataclass, replace

from ex8.english import listed
from ex8.errors import Ex8Error
from ex8.judging.verdict import Status, Verdict
from ex8_staff.course import answers, ledger
from ex8_staff.course.entries import Entry
from ex8_staff.course.identity import Identities, Waiting
from ex8_staff.course.lateness import UNKNOWN, Deadline, timing
from ex8_staff.course.policy import Policy
from ex8_staff.course.records import Decision, Outcome, Student, Submission
from ex8_staff.course.rule import Mark, mark
from ex8_staff.course.store import Course
from ex8_staff.course.tables import worksheet_times
from ex8_staff.course.whose import MIXED, Whose


@dataclass
class Row:
    student: Student
    mark: Mark
    entries: list[Entry]
    decisions: list[Decision]
    deadline: Deadline | None  # with their extension
    worksheet_times: list[str]
    hints: list[str]  # for staff alone, since they name other people's files

    @property
    def may_be_others(self) -> bool:
        """Whether it is still open whose code this is."""
        return any(doubt.key.startswith(MIXED) for doubt in self.mark.doubts)

    def is_in(self, section: str) -> bool:
        return self.student.id.startswith(f"{section}/") or any(e.submission.section == section for e in self.entries)

    def id_within(self, section: str) -> str:
        return self.student.id.removeprefix(f"{section}/") if section else self.student.id

    @property
    def note(self) -> str:
        return " ".join([*self.mark.questions, *self.mark.notes, *self.hints])


class Gradebook:
    """All but results and the endpoint's submissions are read once. They hold until the course's revision changes."""

    def __init__(self, course: Course) -> None:
        settings = course.settings()
        self.course, self.revision, self.policy = course, settings.get("revision"), Policy.of(settings)
        decisions = ledger.read_decisions(course)
        self.identities = Identities(ledger.read_students(course), ledger.read_files(course), decisions)
        self._whose = Whose(self.identities, decisions)
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            for student in self.identities.students_named(decision.name):
                self._decisions[student].append(decision)
        self._worksheet_times: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for row in course.read(worksheet_times.select()):
            self._worksheet_times[row.student, row.moodle_id].append(row.time)

    def everyone(self) -> tuple[list[Row], list[Waiting]]:
        sent = defaultdict(list)
        for submission in ledger.read_sent(self.course):
            sent[submission.label.name].append(submission)
        outcomes, students = ledger.read_outcomes(self.course), self.identities.students
        rows = {
            name: self._row(
                students[name], [s for sender in self.identities.senders(name) for s in sent[sender]], outcomes
            )
            for name in sorted(students, key=lambda name: (name.casefold(), name))
        }
        waiting = self.identities.waiting({name for name, row in rows.items() if row.entries})
        for work in waiting:
            if work.likeliest:
                rows[work.likeliest.id].hints.append(f"{work.label.name} waits for ex8 assign, and may be theirs.")
        return list(rows.values()), waiting

    def row(self, student: str) -> Row:
        sent = ledger.read_sent(self.course, self.identities.senders(student))
        ids = [submission.id for submission in (*sent, *self.identities.files.get(student, []))]
        return self._row(self.identities.students[student], sent, ledger.read_outcomes(self.course, ids))

    def feedback(self, rows: list[Row]) -> dict[str, list[Verdict]]:
        """For each part, the verdict on the work that counts, bearing the points that count."""
        stored = ledger.read_verdicts(self.course, (e.results[-1].id for row in rows for e in row.mark.shown.values()))
        feedback: dict[str, list[Verdict]] = {}
        for row in rows:
            feedback[row.student.id] = []
            for part, points in row.mark.points.items():
                if isinstance(part, str):
                    feedback[row.student.id] += [self._on_an_answer(row, part)] * (row.mark.total is not None)
                    continue
                entry, worth = row.mark.shown.get(part), self.policy.points[part]
                verdicts = (v for v in stored[entry.results[-1].id] if v.part == part) if entry else iter(())
                verdict = replace(
                    next(verdicts, Verdict(part, "not attempted", worth)),
                    worth=worth,
                    counted=points,
                    title=self.policy.folder.exercise.parts[part].title,
                )
                if part in row.mark.overridden:
                    still_wrong = verdict.status == "wrong" and points != worth
                    verdict = replace(verdict, status="set by staff", findings=verdict.findings * still_wrong)
                feedback[row.student.id] += [verdict] * (entry is not None or points is not None)
        return feedback

    def _on_an_answer(self, row: Row, name: str) -> Verdict:
        points, title = row.mark.points[name], self.policy.folder.exercise.questions[name].title
        text = next((entry.answer(name) for entry in answers.versions(row.entries, name)), "")
        status: Status = "to be marked" if points is None else "marked"
        return Verdict(name, status, self.policy.points[name], code=text, counted=points, title=title)

    def as_things_stand(self, verdicts: list[Verdict]) -> list[Verdict]:
        """Parts may have been dropped or re-pointed since they were stored."""
        points, parts = self.policy.points, self.policy.folder.exercise.marked
        return [replace(v, worth=points[v.part], title=parts[v.part].title) for v in verdicts if v.part in points]

    def students_called(self, typed: str) -> list[str]:
        """One student or, for the name that a group's work is filed under, its members."""
        ids = list(self.identities.students)
        alike = [student for student in ids if student.casefold() == typed.strip().casefold()]
        alike = alike or [student.id for student in self.identities.directory.by_id(typed)]
        if found := self.identities.students_named(typed) or (alike if len(alike) == 1 else []):
            return found
        if typed in self.identities.owners:
            raise Ex8Error(f"The work filed under {typed} is nobody's yet. Give it to a student with ex8 assign.")
        near = alike or difflib.get_close_matches(typed, ids)
        raise Ex8Error(f"The course has no student {typed!r}. The nearest: {listed(near) or 'none'}.")

    def _row(self, student: Student, sent: list[Submission], outcomes: dict[int, list[Outcome]]) -> Row:
        own, decisions = [*self.identities.files.get(student.id, []), *sent], self._decisions.get(student.id, [])
        deadline = self.policy.deadline
        extension = [None, *(decision.value for decision in decisions if decision.kind == "extension")][-1]
        if deadline and extension:
            deadline = replace(deadline, at=max(deadline.at, extension))
        told = {submission: [d.value] for d in decisions if d.kind == "time" for submission in d.seen}
        # A worksheet has the time of the newest upload only, so each version needs one of its own.
        listed_times = self._worksheet_times.get((student.id, student.moodle_id), [])
        versions = {submission.digest for submission in own if submission.label.route == "moodle"}
        from_moodle = listed_times if len(listed_times) >= len(versions) else [UNKNOWN]
        entries = []
        for submission in own:
            times = from_moodle if submission.label.route == "moodle" else [submission.label.handed_in]
            entries.append(
                Entry(submission, outcomes.get(submission.id, []), timing(told.get(submission.id, times), deadline))
            )
        result = mark(entries, decisions, self.policy.points, list(self._whose.doubts(student)))
        return Row(
            student, result, entries, decisions, deadline, listed_times, list(dict.fromkeys(self._whose.hints(student)))
        )
