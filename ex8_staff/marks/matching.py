"""Finds, among a list of students, those whom an id stands for. A name can confirm a number, but never replace one."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from ex8_staff.marks.groups import Groups
from ex8_staff.model.records import Label, Student

KINDS_OF_ID = ("id", "email", "other", "canvas")  # any of these may name a file
LEAST_LIKENESS = 0.6  # for a suggestion
MAX_WORDS = 10  # of a name that are tried in first place


class Directory:
    """The students, indexed by each of their ids, their name and their group."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._listed = list(students)
        self.students = {student.id: student for student in self._listed}
        self.groups = Groups(self._listed)

    @cached_property
    def systems(self) -> set[str]:
        """Those whose numbers it has."""
        return {kind for kind, _ in self._index} & {"canvas", "moodle"}

    def by_own_id(self, name: str) -> list[Student]:
        """The student with this id, or else those who have it in another letter case."""
        if name in self.students:
            return [self.students[name]]
        return self._find("id", name.casefold())

    def by_any_id(self, name: str) -> list[Student]:
        """Those whose id, email address or number this is."""
        found = []
        for kind in KINDS_OF_ID:
            found += self._find(kind, name.strip().casefold())
        return list(dict.fromkeys(found))

    def by_id(self, name: str) -> list[Student]:
        """The students' own ids come before their other ones. More than one means that the id is ambiguous."""
        return self.by_own_id(name.strip()) or self.by_any_id(name)

    def by_number(self, system: str, number: str) -> list[Student]:
        """By their Canvas id or their Moodle participant number."""
        return self._find(system, number)

    def by_name(self, name: str) -> list[Student]:
        """By their full name, in either order and without regard to accents or punctuation."""
        return self._find("name", _letters(name))

    def owners(self, label: Label, section: str = "") -> list[Student]:
        """The student whose work this is, or the members of its group, or nobody if the ids do not settle it.

        `section` is the one that it was graded with. The label's name starts with it.
        """
        if label.route == "canvas" and label.lms_id:
            return self._canvas_owners(label)
        if label.route == "moodle":
            return self._moodle_owners(label)
        if label.route == "brightspace":
            found = self._by_school_number(label)
        else:
            found = self._by_file_name(label.name, section)
        return _if_just_one(found) or self.groups.members(label)

    def likeliest(self, label: Label, with_work: set[str]) -> Student | None:
        """A suggestion, which decides nothing. Of two students who fit alike, one with no work is likelier."""
        namesakes = self.by_name(label.plain_name)
        if namesakes:
            return namesakes[0] if len(namesakes) == 1 else None
        wanted = label.plain_name.casefold()
        enrolled = [student for student in self.students.values() if student.enrolled]
        best = max(
            enrolled, key=lambda student: (_likeness(student, wanted), student.id not in with_work), default=None
        )
        if best and _likeness(best, wanted) >= LEAST_LIKENESS:
            return best
        return None

    def _canvas_owners(self, label: Label) -> list[Student]:
        """Canvas gives a group's work the group's name, and the id of the member who handed it in."""
        found = self._find("canvas", label.lms_id)
        if not found:
            found = [student for student in self._by_school_number(label) if not student.canvas_id]
        if len(found) != 1:
            return []
        for group in self.groups.named_in(label):
            if found[0] in group.members:
                return group.members
        return found

    def _moodle_owners(self, label: Label) -> list[Student]:
        """Moodle's number may be a group's, or another assignment's, so the name must agree."""
        numbered = self._find("moodle", label.lms_id)
        found = [student for student in numbered if names_agree(label.person, student.name)]
        could_be_a_group = bool(self.groups.named_in(label))
        # Under blind marking a student has no name, which agrees with any. A group of this name then comes first.
        if found and (found[0].name or not could_be_a_group):
            return _if_just_one(found)
        return self.groups.members(label)

    def _by_school_number(self, label: Label) -> list[Student]:
        """A system's own number for a user is seldom the school's, so the name must not say otherwise."""
        found = []
        for student in self.by_id(label.lms_id):
            if not student.name or _letters(label.person) in _spellings(student.name):
                found.append(student)
        return found

    def _by_file_name(self, name: str, section: str) -> list[Student]:
        """The whole name may be an id, or a file or folder in it. The section is never one."""
        found = self.by_id(name)
        if found:
            return found
        path = name.removeprefix(f"{section}/") if section else name
        named = []
        for piece in path.split("/"):
            named += self.by_id(piece)
        return list(dict.fromkeys(named))

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[Student]]:
        """Made only when it is needed. Work that is filed under students' own ids needs none."""
        index = defaultdict(list)
        for student in self._listed:
            for kind, key in _keys_of(student):
                if key:
                    index[kind, key].append(student)
        return index

    def _find(self, kind: str, key: str) -> list[Student]:
        return self._index.get((kind, key), [])


def id_before_merging(student: Student, ids: list[str], canvas_id: str) -> str:
    """Of the row that these ids point to, among those that make up the student's.

    What is recorded under it counts for the student, and goes back to that row if the merge is undone.
    """
    if student.id in ids:
        return student.id
    for former in student.merged:
        directory = Directory([former])
        if directory.by_number("canvas", canvas_id) or any(directory.by_id(each) for each in ids):
            return former.id
    return student.id


def names_agree(in_download: str, in_worksheet: str) -> bool:
    """Whether Moodle may mean one person by both. Under blind marking, one side has no name to check."""
    if not in_worksheet or not in_download or in_download == "Participant":
        return True
    # Moodle may put a group's name and a dash before the person's.
    candidates = [in_download]
    for dash in re.finditer("-", in_download):
        candidates.append(in_download[dash.end() :])
    spellings = _spellings(in_worksheet)
    return any(_letters(candidate) in spellings for candidate in candidates)


def _keys_of(student: Student) -> list[tuple[str, str | None]]:
    """All that they may be found by, each once and after its kind."""
    keys = [("moodle", student.moodle_id)]
    for record in (student, *student.merged):
        keys.append(("email", record.email.casefold()))
        keys.append(("other", record.other_id.casefold()))
        keys.append(("canvas", record.canvas_id))
        if student.enrolled:  # with no roster, two file names that differ in case may be two people
            keys.append(("id", record.id.casefold()))
        for spelling in _spellings(record.name):
            keys.append(("name", spelling))
    return list(dict.fromkeys(keys))


def _if_just_one(found: list[Student]) -> list[Student]:
    return found if len(found) == 1 else []


def _likeness(student: Student, wanted: str) -> float:
    """From 0 to 1. It is 1 if their id, name or mailbox stands in the wanted name as a word."""
    mailbox = student.email.partition("@")[0]
    best = 0.0
    for text in (mailbox.casefold(), student.name.casefold(), student.id.casefold()):
        if not text:
            continue
        as_a_word = rf"(?<![^\W_]){re.escape(text)}(?![^\W_])"
        if text in wanted and re.search(as_a_word, wanted):
            return 1
        best = max(best, difflib.SequenceMatcher(None, text, wanted).ratio())
    return best


def _letters(text: str) -> str:
    """Without case, accents, spaces or punctuation, which file names lose."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(filter(str.isalnum, decomposed))


def _spellings(name: str) -> set[str]:
    """The name's letters with each of its words first, since systems put the family name at either end."""
    words = re.split(r"[\s,]+", name)
    spellings = set()
    for start in range(min(len(words), MAX_WORDS)):
        rotated = words[start:] + words[:start]
        spellings.add(_letters("".join(rotated)))
    return spellings
