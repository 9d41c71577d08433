"""Finds, among a list of students, those whom an id stands for. A name can confirm a number, but never replace one."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from ex8_staff.course.records import Label, Student


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        students = list(students)
        self.students = {student.id: student for student in students}
        self._by: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            keys = {
                "id": student.id.casefold()
                if student.enrolled
                else "",  # two files that differ in case may be two people
                "email": student.email.casefold(),
                "other": student.other_id.casefold(),
                "canvas": student.canvas_id,
                "moodle": student.moodle_id,
                "group": _letters(student.group),
            }
            for kind, key in (*keys.items(), *(("name", spelling) for spelling in _spellings(student.name))):
                if key:
                    self._by[kind, key].append(student)
        self.kinds_of_id = {kind for kind, _ in self._by} & {"canvas", "moodle"}

    def by_own_id(self, name: str) -> list[Student]:
        return [self.students[name]] if name in self.students else self._find("id", name.casefold())

    def by_any_id(self, name: str) -> list[Student]:
        kinds = ("id", "email", "other", "canvas")
        return list(dict.fromkeys(student for kind in kinds for student in self._find(kind, name.strip().casefold())))

    def by_id(self, name: str) -> list[Student]:
        """More than one means that the id is ambiguous."""
        return self.by_own_id(name.strip()) or self.by_any_id(name)

    def by_number(self, route: str, number: str) -> list[Student]:
        return self._find(route, number)

    def by_name(self, name: str) -> list[Student]:
        return self._find("name", _letters(name))

    def in_group(self, name: str) -> list[Student]:
        return self._find("group", _letters(name))

    def owners(self, label: Label) -> list[Student]:
        """The student whose work this is, or the members of its group, or nobody if the ids do not settle it."""
        group = self.in_group(label.person or label.name.rpartition("/")[2])
        if label.route == "canvas" and label.lms_id:  # a group's work bears one member's id
            found = self._find("canvas", label.lms_id) or [s for s in self._by_other_number(label) if not s.canvas_id]
            return group if found and found[0] in group else _only(found)
        if label.route == "moodle":  # a number may be a group's, or another assignment's
            found = [s for s in self._find("moodle", label.lms_id) if names_agree(label.person, s.name)]
            return _only(found) if found and (found[0].name or not group) else group
        if label.route == "brightspace":
            return _only(self._by_other_number(label)) or group
        pieces = label.name.split("/")
        return _only(self.by_id(label.name) or list({s: 0 for piece in pieces for s in self.by_id(piece)})) or group

    def likeliest(self, label: Label, busy: set[str]) -> Student | None:
        """A suggestion, which decides nothing. Of two that fit alike, one with no work is likelier."""
        if namesakes := self.by_name(label.person):
            return next(iter(_only(namesakes)), None)
        wanted = (label.person or label.name.rpartition("/")[2]).casefold()

        def likeness(student: Student) -> float:
            texts = [text.casefold() for text in (student.email.partition("@")[0], student.name, student.id) if text]
            if any(text in wanted and re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", wanted) for text in texts):
                return 1
            return max(difflib.SequenceMatcher(None, text, wanted).ratio() for text in texts)

        enrolled = (student for student in self.students.values() if student.enrolled)
        best = max(enrolled, key=lambda student: (likeness(student), student.id not in busy), default=None)
        return best if best and likeness(best) >= 0.6 else None

    def _by_other_number(self, label: Label) -> list[Student]:
        """A system's own number for a user is seldom the school's, so the name must not say otherwise."""
        return [s for s in self.by_id(label.lms_id) if not s.name or _letters(label.person) in _spellings(s.name)]

    def _find(self, kind: str, key: str) -> list[Student]:
        return self._by.get((kind, key), [])


def names_agree(in_download: str, in_worksheet: str) -> bool:
    """Moodle may put a group's name before a person's. Under blind marking, one side has no name to check."""
    if not in_worksheet or not in_download or in_download == "Participant":
        return True
    endings = [in_download, *(in_download[dash.end() :] for dash in re.finditer("-", in_download))]
    return not _spellings(in_worksheet).isdisjoint(map(_letters, endings))


def _only(found: list[Student]) -> list[Student]:
    return found if len(found) == 1 else []


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _spellings(name: str) -> set[str]:
    """With either name first, and without the spaces and punctuation that file names lose."""
    words = re.split(r"[\s,]+", name)
    return {_letters("".join(words[start:] + words[:start])) for start in range(min(len(words), 10))}
