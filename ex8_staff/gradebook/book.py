"""Reads the ledger, and applies the rule to each student. Every page, file and receipt shows these rows."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

from ex8.english import clipped, listed
from ex8.errors import Ex8Error
from ex8.judging.verdict import Status, Verdict
from ex8_staff.gradebook.cache import KeptRow, LedgerCache
from ex8_staff.gradebook.policy import Policy
from ex8_staff.marks import answers
from ex8_staff.marks.ownership import Ownership, Waiting
from ex8_staff.marks.rows import Row as Row
from ex8_staff.marks.rows import RowMaker
from ex8_staff.model.records import Submission, WorksheetLine
from ex8_staff.model.work import Work
from ex8_staff.store import ledger
from ex8_staff.store.course import Course
from ex8_staff.store.tables import worksheet_times


class Gradebook:
    """All but results and the endpoint's submissions are read once. They hold until the course's revision changes."""

    def __init__(self, course: Course, cache: LedgerCache | None = None) -> None:
        settings = course.settings()
        self.course, self.revision, self.policy = course, settings.get("revision"), Policy.of(settings)
        self.cache, self._marked = cache or LedgerCache(), self.policy.folder.exercise.marked
        self.decisions = decisions = ledger.read_decisions(course)
        self.ownership = Ownership(ledger.read_students(course), ledger.read_files(course), decisions)
        lines = [WorksheetLine(*row) for row in course.read(worksheet_times.select())]
        self._maker = RowMaker(self.policy.points, self.policy.deadline, self.ownership, decisions, lines)

    def now(self) -> "Gradebook":
        """Itself, or a new one if the course has been revised."""
        return self if self.course.get("revision") == self.revision else Gradebook(self.course, self.cache)

    def everyone(self) -> tuple[list[Row], list[Waiting]]:
        with self.cache.lock:
            self.cache.catch_up(self.course)
            names = sorted(self.ownership.students, key=lambda name: (name.casefold(), name))
            rows = {name: self._remembered_row(name) for name in names}
        waiting = self.ownership.waiting({name for name, row in rows.items() if row.hand_ins})
        for work in waiting:
            for name in rows.keys() & work.likeliest:
                hint = f"{work.label.name} waits to be assigned, and may be theirs."
                rows[name] = replace(rows[name], hints=[*rows[name].hints, hint])
        return list(rows.values()), waiting

    def row(self, student: str, for_student: bool = False) -> Row:
        """For the student, it lacks the marks that a person gave while staff hold those back."""
        sent = ledger.read_sent(self.course, self.ownership.senders(student))
        submissions = [*self.ownership.files.get(student, []), *sent]
        results = ledger.read_results(self.course, [submission.id for submission in submissions])
        is_held = for_student and self.policy.holds_marks
        return self._maker.row(self.ownership.students[student], submissions, results, is_held)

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
            hand_in, worth = row.mark.shown.get(part), self.policy.points[part]
            verdicts = (v for v in stored[hand_in.results[-1].id] if v.part == part) if hand_in else iter(())
            verdict = next(verdicts, Verdict(part, "not attempted", worth))
            verdict = replace(verdict, worth=worth, counted=points, title=self._marked[part].title)
            if part in row.mark.overridden:
                still_wrong = verdict.status == "wrong" and points != worth
                verdict = replace(verdict, status="set by staff", findings=verdict.findings * still_wrong)
            yield from [verdict] * (hand_in is not None or points is not None)

    def _on_an_answer(self, row: Row, name: str) -> Verdict:
        points, title = row.mark.points[name], self._marked[name].title
        text = next((hand_in.answer(name) for hand_in in answers.versions(row.hand_ins, name)), "")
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
        ids = list(self.ownership.students)
        alike = [student for student in ids if student.casefold() == typed.strip().casefold()]
        alike = alike or [student.id for student in self.ownership.directory.by_id(typed)]
        if found := self.ownership.students_named(typed) or (alike if len(alike) == 1 else []):
            return found
        if typed in self.ownership.owners:
            raise Ex8Error(f"The work filed under {typed} is nobody's yet. Assign it to a student first.")
        near = alike or difflib.get_close_matches(typed, ids)
        raise Ex8Error(f"The course has no student {typed!r}. The nearest: {listed(near) or 'none'}.")

    def _remembered_row(self, name: str) -> Row:
        """It is made again only if something that it is made from has changed."""
        student = self.ownership.students[name]
        submissions = list(self.ownership.files.get(name, []))
        for sender in self.ownership.senders(name):
            submissions += self.cache.sent.get(sender, [])
        results = self.cache.outcomes
        work = tuple((submission.id, len(results.get(submission.id, ()))) for submission in submissions)
        made_from = (self.policy, hash(work), self._maker.facts_about(student))
        kept = self.cache.rows.get(name)
        if not kept or kept.made_from != made_from:
            kept = KeptRow(self._maker.row(student, submissions, results), made_from)
            self.cache.rows[name] = kept
        return kept.row
