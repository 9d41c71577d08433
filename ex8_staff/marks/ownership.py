"""Whose each submission is. This is derived, so a roster may come before or after the work."""

from collections import defaultdict
from dataclasses import dataclass

from ex8.english import listed
from ex8_staff.marks.matching import Directory
from ex8_staff.marks.placements import Placements
from ex8_staff.marks.refiling import without_replaced
from ex8_staff.model.records import Decision, Label, Student, Submission

MAX_COMPARISONS = 4000  # each suggestion compares a name with the whole roster


@dataclass(frozen=True)
class Waiting:
    """Work that the roster does not place."""

    label: Label
    why: str
    likeliest: list[str]  # one student, or a group

    def __str__(self) -> str:
        sentence = f"{self.label.name} {self.why}."
        if self.likeliest:
            sentence += f" Is it {listed(self.likeliest)}'s?"
        return sentence


def moved_submissions(decisions: list[Decision]) -> dict[int, list[str]]:
    """By its id, the students that staff have given one submission to."""
    return {decision.seen[0]: decision.value for decision in decisions if decision.kind == "move"}


class Ownership:
    """Gives each submission to its students: by staff's word, or else by the roster, or else by its own name."""

    def __init__(self, students: list[Student], files: list[Submission], decisions: list[Decision]) -> None:
        self.directory = Directory(students)
        self.placements = Placements(decisions, files, self.directory)
        self.has_roster = any(student.enrolled for student in students)
        self.students = dict(self.directory.students)  # and, with no roster, everyone whom a file names
        self.filed: dict[str, list[Submission]] = defaultdict(list)  # by name
        self.files: dict[str, list[Submission]] = defaultdict(list)  # by student
        self.owners: dict[str, list[str]] = {}  # by name
        self.placed_by_staff: set[int] = set()
        self.unplaced: dict[int, Waiting] = {}  # by submission, with no suggestion yet
        self.set_aside: list[Submission] = []  # what staff have said is nobody's
        self._owners_by_file: dict[int, list[str]] = {}
        self._merged_into = {former.id: student.id for student in students for former in student.merged}
        self._moved = {number: self._current_ids(ids) for number, ids in moved_submissions(decisions).items()}
        self._sending_groups = {}
        for sender, members in self.placements.sending_groups().items():
            self._sending_groups[self.current_id(sender)] = self._current_ids(members)
        self._canvas_names: dict[tuple[str, str], str] = {}

        refiled = without_replaced(files)
        self.former_names = refiled.former_names
        self._place_all([file for file in refiled.kept if file.id not in self._moved])
        for file in refiled.kept:
            if file.id in self._moved:
                self._move(file, self._moved[file.id])

    def current_id(self, student: str) -> str:
        """That of the row which theirs was merged into, if it was."""
        return self._merged_into.get(student, student)

    def all_ids(self, student: str) -> list[str]:
        """Those of all the rows that have been merged with theirs, and their own."""
        found = self.students.get(self.current_id(student))
        return found.all_ids if found else [student]

    def senders(self, student: str) -> list[str]:
        """The ids whose submissions at the endpoint count for this student: theirs, and their group's."""
        senders = self.all_ids(student)
        for sender, members in self._sending_groups.items():
            if sender != student and student in members:
                senders += self.all_ids(sender)
        return senders

    def owners_of(self, submission: Submission) -> list[str]:
        """The students whom it counts for."""
        if submission.label.route == "endpoint" and submission.id not in self._moved:
            sender = self.current_id(submission.label.name)
            return self._sending_groups.get(sender, [sender])
        return self._owners_by_file.get(submission.id, [])

    def is_moved_to(self, submission: Submission, students: list[str]) -> bool:
        """Whether staff have given this one submission to just these students already."""
        return self._moved.get(submission.id) == students

    def holds(self, submission: Submission) -> bool:
        """False for a file whose upload was undone, or that was graded again under another name."""
        return submission.label.route == "endpoint" or submission.id in self._owners_by_file

    def partners(self, student: str) -> list[str]:
        """The others who may share a submission with this student."""
        partners: set[str] = set()
        for file in self.files.get(student, []):
            partners.update(self._owners_by_file[file.id])
        for sender in self.senders(student):
            partners.update(self._sending_groups.get(sender, []))
        return sorted(partners - {student})

    def students_named(self, name: str) -> list[str]:
        """Whom a decision about this name is about. It follows the work, if a roster or staff have moved that."""
        if self.current_id(name) in self.students:
            return [self.current_id(name)]
        return self.owners.get(name, [])

    def waiting(self, with_work: set[str]) -> list[Waiting]:
        """One for each name. Students who have work already are less likely to be meant."""
        by_name = {work.label.name: work for work in self.unplaced.values()}
        suggestions_left = MAX_COMPARISONS / max(len(self.directory.students), 1)
        found = []
        for name, work in by_name.items():
            likeliest = self._current_ids(self.placements.latest_students(name))
            if not likeliest and suggestions_left >= 0 and not self.directory.groups.named_in(work.label):
                student = self.directory.likeliest(work.label, with_work)
                likeliest = [student.id] if student else []
            suggestions_left -= 1
            found.append(Waiting(work.label, work.why, likeliest))
        return found

    def _current_ids(self, students: list[str]) -> list[str]:
        return list(dict.fromkeys(self.current_id(student) for student in students))

    def _place_all(self, files: list[Submission]) -> None:
        matched = {file.id: self._match(file) for file in files}
        placed = {file.id: self.placements.students_for(file, matched[file.id]) for file in files}
        namesakes = self._namesakes([file for file in files if placed[file.id] is None], matched)
        # If a person in Moodle's download has another number on the roster, its groups may be out of date too.
        is_another_worksheet = any(self._is_misnumbered(file.label) for file in files if not matched[file.id])

        for file in sorted(files, key=lambda file: file.label.name):
            by_staff = placed[file.id]
            if by_staff is not None:
                self.placed_by_staff.add(file.id)
                self._give(file, by_staff)
                if not by_staff:
                    self.set_aside.append(file)
            elif file.id in namesakes:
                self._hold(file, "has a namesake in another section")
            elif is_another_worksheet and file.label.route == "moodle" and self.directory.groups.named_in(file.label):
                self._place_unmatched(file)
            elif matched[file.id]:
                self._give(file, matched[file.id])
            else:
                self._place_unmatched(file)

    def _place_unmatched(self, file: Submission) -> None:
        label = file.label
        if self.placements.latest_students(label.name):
            self._hold(file, "is new work under a name that was assigned before")
        elif self.has_roster:
            self._hold(file, self._why_unmatched(label))
        elif label.route == "canvas" and label.lms_id:  # a user who changes their name keeps their row
            first_name = self._canvas_names.setdefault((file.section, label.lms_id), label.name)
            self._give(file, [first_name])
        else:
            self._give(file, [label.name])

    def _move(self, file: Submission, students: list[str]) -> None:
        """Unlike a placement, it says nothing about other work under the same name."""
        self.placed_by_staff.add(file.id)
        self._owners_by_file[file.id] = students
        self.owners.setdefault(file.label.name, [])
        if not students:
            self.set_aside.append(file)
        for student in students:
            self.files[student].append(file)
            self.students.setdefault(student, Student(student))

    def _hold(self, file: Submission, why: str) -> None:
        self.unplaced[file.id] = Waiting(file.label, why, [])
        self._give(file, [])

    def _give(self, file: Submission, students: list[str]) -> None:
        label = file.label
        students = self._current_ids(students)
        self.filed[label.name].append(file)
        self._owners_by_file[file.id] = students
        owners_of_name = self.owners.setdefault(label.name, [])
        for student in students:
            self.files[student].append(file)
            if student not in owners_of_name:
                owners_of_name.append(student)
            if student not in self.students:
                is_their_name = student == label.name and label.route != "canvas"  # Canvas runs the words together
                self.students[student] = Student(student, label.person if is_their_name else "")

    def _match(self, file: Submission) -> list[str]:
        """The students whom the work's ids point to."""
        named = self.current_id(file.label.name)
        if named in self.directory.students:
            return [named]
        found = self.directory.owners(file.label, file.section)
        # Without a roster, only a system's own id says that two names are one student.
        if file.label.lms_id or all(student.enrolled for student in found):
            return [student.id for student in found]
        return []

    def _namesakes(self, files: list[Submission], matched: dict[int, list[str]]) -> set[int]:
        """The submissions that point to the same student, though they come from different sections."""
        section_of = {file.id: self._section_of(file) for file in files}
        sections: dict[str, set[str]] = defaultdict(set)  # by student
        for file in files:
            if file.label.name in self._merged_into:  # staff have said that it is the same person
                section_of[file.id] = ""
            for student in matched[file.id]:
                sections[student].add(section_of[file.id])
        found = set()
        for file in files:
            if section_of[file.id] and any(len(sections[student] - {""}) > 1 for student in matched[file.id]):
                found.add(file.id)
        return found

    def _section_of(self, file: Submission) -> str:
        """What keeps this work apart from other work of the same name, if its ids do not."""
        label = file.label
        is_a_groups = bool(self.directory.groups.members(label))
        if label.route == "moodle" and is_a_groups:
            return label.lms_id  # no two of Moodle's groups have one number
        if label.lms_id:
            return ""
        return label.folder if is_a_groups else file.section

    def _is_misnumbered(self, label: Label) -> bool:
        if label.route != "moodle":
            return False
        return any(student.moodle_id for student in self.directory.by_name(label.person))

    def _why_unmatched(self, label: Label) -> str:
        if label.route == "canvas" and label.lms_id:
            return f"has the Canvas id {label.lms_id}, which the roster lacks; enrol from the Canvas gradebook"
        groups = self.directory.groups.named_in(label)
        if groups and not self.directory.groups.members(label):
            names = [f"{group.name} of {group.section}" if group.section else group.name for group in groups]
            return f"does not say whether it is from {' or '.join(names)}; grade it with its section, or assign it"
        if label.route == "moodle":
            return "is no participant or group of the roster's; enrol from this assignment's own grading worksheet"
        return "matches no id on the roster"
