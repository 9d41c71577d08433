"""Reads the ledger, and applies the rule to each student. Every page, file and receipt shows these rows."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8.judging.verdict import Status, Verdict
from ex8_staff.course import answers, ledger
from ex8_staff.course.entries import Entry
from ex8_staff.course.identity import Identities, Waiting
from ex8_staff.course.lateness import UNKNOWN, Deadline, timing
from ex8_staff.course.memory import Memory
from ex8_staff.course.policy import Policy
from ex8_staff.course.records import Decision, Outcome, Student, Submission
from ex8_staff.course.rule import Mark, mark
from ex8_staff.course.store import Course
from ex8_staff.course.tables import worksheet_times
from ex8_staff.course.whose import MIXED, Whose
from ex8_staff.submissions.work import Work


@dataclass
class Row:
    student: Student
    mark: Mark
    entries: list[Entry]
    decisions: list[Decision]
    deadline: Deadline | None  # with their extension
    worksheet_times: list[str]
    hints: list[str]  # for staff alone, since they name other people's files
    verdicts: list[Verdict] = field(default_factory=list)  # once Gradebook.feedback has read them

    @property
    def may_be_others(self) -> bool:
        """Whether it is still open whose code this is."""
        return any(doubt.key.startswith(MIXED) for doubt in self.mark.doubts)

    @property
    def surely_theirs(self) -> list[Entry]:
        return [e for e in self.entries if not self.may_be_others or e.submission.label.route == "endpoint"]

    def is_in(self, section: str) -> bool:
        return self.student.id.startswith(f"{section}/") or any(e.submission.section == section for e in self.entries)

    def id_within(self, section: str) -> str:
        return self.student.id.removeprefix(f"{section}/") if section else self.student.id

    @property
    def note(self) -> str:
        return " ".join([*self.mark.questions, *self.mark.notes, *self.hints])


class Gradebook:
    """All but results and the endpoint's submissions are read once. They hold until the course's revision changes."""

    def __init__(self, course: Course, memory: Memory | None = None) -> None:
        settings = course.settings()
        self.course, self.revision, self.policy = course, settings.get("revision"), Policy.of(settings)
        self.memory, self._marked = memory or Memory(), self.policy.folder.exercise.marked
        self.decisions = decisions = ledger.read_decisions(course)
        self.identities = Identities(ledger.read_students(course), ledger.read_files(course), decisions)
        self._whose = Whose(self.identities, decisions)
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            for student in self.identities.students_named(decision.name):
                self._decisions[student].append(decision)
        self._worksheet_times: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for row in course.read(worksheet_times.select()):
            self._worksheet_times[row.student, row.moodle_id].append(row.time)

    def now(self) -> "Gradebook":
        """Itself, or a new one if the course has been revised."""
        return self if self.course.get("revision") == self.revision else Gradebook(self.course, self.memory)

    def everyone(self) -> tuple[list[Row], list[Waiting]]:
        with self.memory.lock:
            self.memory.catch_up(self.course)
            names = sorted(self.identities.students, key=lambda name: (name.casefold(), name))
            rows = {name: self._remembered_row(name) for name in names}
        waiting = self.identities.waiting({name for name, row in rows.items() if row.entries})
        for work in waiting:
            for name in rows.keys() & work.likeliest:
                hint = f"{work.label.name} waits to be assigned, and may be theirs."
                rows[name] = replace(rows[name], hints=[*rows[name].hints, hint])
        return list(rows.values()), waiting

    def row(self, student: str, for_student: bool = False) -> Row:
        """For the student, it lacks the marks that a person gave while staff hold those back."""
        sent = ledger.read_sent(self.course, self.identities.senders(student))
        ids = [submission.id for submission in (*sent, *self.identities.files.get(student, []))]
        is_held = for_student and self.policy.holds_marks
        row = self._row(self.identities.students[student], sent, ledger.read_outcomes(self.course, ids), is_held)
        if is_held and row.mark.status == "graded":
            row.mark.status = "review"
        return row

    def feedback(self, rows: list[Row]) -> dict[str, list[Verdict]]:
        """For each part, the verdict on the work that counts, bearing the points that count."""
        due = [row for row in rows if not row.verdicts]
        stored = ledger.read_verdicts(self.course, (e.results[-1].id for row in due for e in row.mark.shown.values()))
        for row in due:
            row.verdicts[:] = list(self._verdicts(row, stored))
        return {row.student.id: row.verdicts for row in rows}

    def _verdicts(self, row: Row, stored: dict[int, list[Verdict]]) -> Iterator[Verdict]:
        for part, points in row.mark.points.items():
            if isinstance(part, str):
                yield from [self._on_an_answer(row, part)] * (row.mark.total is not None)
                continue
            entry, worth = row.mark.shown.get(part), self.policy.points[part]
            verdicts = (v for v in stored[entry.results[-1].id] if v.part == part) if entry else iter(())
            verdict = next(verdicts, Verdict(part, "not attempted", worth))
            verdict = replace(verdict, worth=worth, counted=points, title=self._marked[part].title)
            if part in row.mark.overridden:
                still_wrong = verdict.status == "wrong" and points != worth
                verdict = replace(verdict, status="set by staff", findings=verdict.findings * still_wrong)
            yield from [verdict] * (entry is not None or points is not None)

    def _on_an_answer(self, row: Row, name: str) -> Verdict:
        points, title = row.mark.points[name], self._marked[name].title
        text = next((entry.answer(name) for entry in answers.versions(row.entries, name)), "")
        status: Status = "to be marked" if points is None else "marked"
        return Verdict(name, status, self.policy.points[name], code=text, counted=points, title=title)

    def as_things_stand(self, verdicts: list[Verdict]) -> list[Verdict]:
        """Parts may have been dropped or re-pointed since they were stored."""
        points, parts = self.policy.points, self._marked
        return [replace(v, worth=points[v.part], title=parts[v.part].title) for v in verdicts if v.part in points]

    def own_code(self, submission: Submission) -> list[tuple[str, str]]:
        """Each cell or script after its place, less what the handout gave, and as much as a page can hold."""
        work, folder = ledger.read_work(self.course, submission.id) if submission.digest else Work(), self.policy.folder
        found = [
            (f"{name}, {cell.place}{' (text)' * (cell.kind == 'text')}", cell.source)
            for name, cells in work.notebooks.items()
            for cell in cells
            if cell.source not in folder.given_cells and (cell.kind == "code" or folder.added_to(cell.source))
        ]
        found += [(name, text) for name, text in work.scripts.items() if text not in folder.given_scripts.values()]
        return [(place, clipped(text, 20_000)) for place, text in found[-200:]]

    def students_called(self, typed: str) -> list[str]:
        """One student or, for the name that a group's work is filed under, its members."""
        ids = list(self.identities.students)
        alike = [student for student in ids if student.casefold() == typed.strip().casefold()]
        alike = alike or [student.id for student in self.identities.directory.by_id(typed)]
        if found := self.identities.students_named(typed) or (alike if len(alike) == 1 else []):
            return found
        if typed in self.identities.owners:
            raise Ex8Error(f"The work filed under {typed} is nobody's yet. Assign it to a student first.")
        near = alike or difflib.get_close_matches(typed, ids)
        raise Ex8Error(f"The course has no student {typed!r}. The nearest: {listed(near) or 'none'}.")

    def _remembered_row(self, name: str) -> Row:
        student, memory = self.identities.students[name], self.memory
        sent = [submission for sender in self.identities.senders(name) for submission in memory.sent.get(sender, [])]
        work = [(own.id, len(memory.outcomes.get(own.id, ()))) for own in (*self.identities.files.get(name, []), *sent)]
        about = list(self._whose.doubts(student)), list(self._whose.hints(student)), self._decisions.get(name)
        sources = student, self.policy, hash(tuple(work)), about, self._worksheet_times.get((name, student.moodle_id))
        if memory.rows.get(name, [None])[0] != sources:
            memory.rows[name] = sources, self._row(student, sent, memory.outcomes)
        return memory.rows[name][1]

    def _row(
        self, student: Student, sent: list[Submission], outcomes: dict[int, list[Outcome]], is_held: bool = False
    ) -> Row:
        own, decisions = [*self.identities.files.get(student.id, []), *sent], self._decisions.get(student.id, [])
        decisions = [decision for decision in decisions if not (is_held and decision.is_a_mark)]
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
