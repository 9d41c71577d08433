"""What staff have said, with ex8 assign, about whose work is filed under a name."""

from collections.abc import Iterable

from ex8_staff.marks.matching import Directory
from ex8_staff.model.records import Decision, Submission


class Placements:
    """A placement holds for the work that it was made on, and for later work that is surely from the same hands."""

    def __init__(self, decisions: Iterable[Decision], files: list[Submission], directory: Directory) -> None:
        self._files = {file.id: file for file in files}
        self._directory = directory
        self._standing: dict[str, list[Decision]] = {}  # by name, oldest first
        for decision in decisions:
            if decision.kind != "assign":
                continue
            if decision.value is None:
                self._standing.pop(decision.name, None)
            else:
                self._standing.setdefault(decision.name, []).append(decision)

    def has(self, name: str) -> bool:
        """Whether work under this name has been placed, if only with nobody."""
        return name in self._standing

    def latest_students(self, name: str) -> list[str]:
        """Whom work under this name was last given to."""
        if name not in self._standing:
            return []
        return self._standing[name][-1].value

    def sending_groups(self) -> dict[str, list[str]]:
        """By a student whose id was placed with themselves and others: the members that they submit for."""
        groups = {}
        for name in self._standing:
            members = self.latest_students(name)
            if name in members:
                groups[name] = members
        return groups

    def students_for(self, file: Submission, matched: list[str]) -> list[str] | None:
        """Whom staff have given this work to, or None if they have not. `matched` is whom its ids point to."""
        for name in self._names_that_may_cover(file):
            for decision in reversed(self._standing.get(name, [])):
                students = [self._roster_id(typed) for typed in decision.value]
                if file.id in decision.seen:
                    return students
                if students and self._carries_over(decision, file, students, matched):
                    return students
        return None

    def _names_that_may_cover(self, file: Submission) -> list[str]:
        names = [file.label.name]
        if file.label.route == "canvas":  # it files a group's work under whichever member handed it in
            for name in self._standing:
                if name != file.label.name and _without_number(name) == _without_number(file.label.name):
                    names.append(name)
        return names

    def _carries_over(self, decision: Decision, file: Submission, students: list[str], matched: list[str]) -> bool:
        if matched:
            return set(matched) <= set(students)
        if decision.name != file.label.name:
            return False
        for number in decision.seen:
            placed = self._files.get(number)
            if placed and (placed.digest == file.digest or (file.label.lms_id and placed.source == file.source)):
                return True
        return False

    def _roster_id(self, typed: str) -> str:
        """A placement may be older than the roster, which may spell the id in another way."""
        found = self._directory.by_id(typed)
        return found[0].id if found else typed


def _without_number(name: str) -> str:
    return name.rpartition("_")[0]
