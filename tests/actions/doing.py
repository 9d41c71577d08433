"""Does random things to a real course, each with a command or in the pages, and notes them for the model."""

import json
import random
import re

from ex8_staff.store.course import Course
from ex8_staff.store.history import newest_action
from ex8_staff.store.results import read_ungraded
from ex8_staff.store.submissions import newest_submission
from tests.actions.model import DAYS_AFTER_PAST, EXTENDED, FUTURE, PARTS, PAST, Deed, Work, standing, state_of
from tests.assignments import for_assignment
from tests.authoring.editing import GRADIENT
from tests.support import COST, edited, ex8, notebook, starting_with, table, wait_until, zipped
from tests.visitors import Person, Student, staff

ASSIGNMENTS = ("week1", "week10")
SECTIONS = {"student-01": "mon", "student-02": "mon", "student-03": "tue", "student-04": "tue"}
WRONG_COST = edited(COST, " / 2 /", " /")
WRONG_GRADIENT = edited(GRADIENT, " / len(y)", "")
# The cells, the parts that they pass, and whether part 1 is in doubt.
ANSWERS = [
    ([COST, GRADIENT], {1, 2}, False),
    ([COST, WRONG_GRADIENT], {1}, False),
    ([WRONG_COST, WRONG_GRADIENT], set(), False),
    ([starting_with(COST, "import absent"), GRADIENT], {2}, True),
]


def roster_text(students):
    return "student,section\n" + "".join(f"{student},{SECTIONS[student]}\n" for student in students)


class RandomTerm:
    def __init__(self, course: Course, url, seed):
        self.course = course
        self.folder = course.folder
        self.url = url
        self.random = random.Random(seed)
        self.deeds = []
        self.log = []
        self.doubts_tried = set()
        self.tokens = {student: row["token"] for student, row in table(self.folder / "tokens.csv").items()}
        self.instructor = staff(url, self.folder, "instructor-2")
        said = ex8("staff", "assistant-1", "--assistant", "--section", "mon", "--course", self.folder)
        self.assistant = Person(url, name="assistant-1", password=said.split()[-1])

    def state(self, assignment):
        return state_of(self.deeds, assignment)

    def step(self):
        """One thing, by a student or by staff."""
        things = [self.send, self.upload, self.override, self.accept, self.undo, self.mark_mistake] * 2
        things.append(self.take_out)
        things += [self.set_points, self.set_deadline, self.extend, self.move, self.withdraw, self.enrol, self.show]
        thing = self.random.choice(things)
        thing(self.random.choice(ASSIGNMENTS), self.random.choice(list(SECTIONS)))

    def send(self, assignment, student):
        cells, passes, is_in_doubt, text = self._code(assignment)
        state = self.state(assignment)
        ticket = f"{self.random.getrandbits(128):032x}"
        self.log.append(f"{student} sends {text} for {assignment}")
        reply = Student(self.url, self.tokens[student]).put(ticket, json={"cells": cells, "assignment": assignment})
        assert reply.ok == (state.is_open and student not in state.withdrawn), reply.text
        if reply.ok:
            number = self._once_graded()
            work = Work(assignment, student, passes, is_in_doubt, "today", text, number, ticket)
            self.deeds.append(Deed(None, "work", assignment, student, work))

    def upload(self, assignment, student):
        cells, passes, is_in_doubt, text = self._code(assignment)
        day = self.random.choice([day for day in DAYS_AFTER_PAST if day != "today"])
        path = self.folder.with_name(f"download-{len(self.log)}.zip")
        path.write_bytes(zipped({f"Week_{student}_attempt_{day}-12-00-00_work.ipynb": notebook(cells)}))
        action = self._do(assignment, ["grade", path], "work", files={"file": (path.name, path.read_bytes())})
        work = Work(assignment, student, passes, is_in_doubt, day, text, self._once_graded())
        self._note(action, "work", assignment, student, work)

    def override(self, assignment, student):
        part = self.random.choice(PARTS)
        share = self.random.choice([0, 0.5, 1])
        points = share * self.state(assignment).points[part]
        command = ["override", student, f"{part}={points}", "--reason", f"For {student}"]
        fields = {"student": student, f"points-{part}": points, "reason": f"For {student}"}
        action = self._do(assignment, command, "decide", marker=self._marker_of(student), **fields)
        self._note(action, "override", assignment, student, (part, share))

    def mark_mistake(self, assignment, _):
        shown = self._mistakes(assignment)
        if not shown:
            return
        _, part, mistake = self.random.choice(shown)
        share = self.random.choice([0, 0.5, 0.5, 1])
        points = share * self.state(assignment).points[part]
        command = ["override", "--mistake", mistake, f"{part}={points}", "--reason", "Nearly"]
        fields = {"mistake": mistake, f"points-{part}": points, "reason": "Nearly"}
        self._note(self._do(assignment, command, "mistake", **fields), "mistake", assignment, value=(part, share))

    def take_out(self, assignment, _):
        shown = self._mistakes(assignment)
        if not shown:
            return
        student, part, mistake = self.random.choice(shown)
        command = ["override", "--mistake", mistake, "--take-out", student]
        marker = self._marker_of(student)
        action = self._do(assignment, command, "mistake-member", marker, mistake=mistake, student=student)
        state = self.state(assignment)
        works = [work for work in state.work_of(student) if work.has_mistake(part)]
        is_out = (student, part) in state.taken_out or all((work, part) in state.work_taken_out for work in works)
        assert bool(action) != is_out
        if action:
            self._note(action, "take out", assignment, student, (part, works))

    def accept(self, assignment, student):
        command = ["override", student, "--reason", "Fine"]
        action = self._do(assignment, command, "decide", self._marker_of(student), student=student, action="accept")
        self._note(action, "accept", assignment, student, self.state(assignment).work_of(student))

    def set_points(self, assignment, _):
        points = {part: self.random.choice([10, 40, 60]) for part in PARTS}
        config = self.folder.with_name("points.json")
        config.write_text(json.dumps({"points": points}))
        fields = {f"points-{part}": worth for part, worth in points.items()}
        action = self._do(assignment, ["grade", "--config", config], "points", seconds=10, **fields)
        self._note(action, "points", assignment, value=points)

    def set_deadline(self, assignment, _):
        day = self.random.choice([PAST, PAST, PAST, FUTURE, None])
        per_day = self.random.choice([None, 10, 40])
        command = ["deadline", day or "none", "--zone", "UTC", "--late-per-day", per_day or "none"]
        action = self._do(assignment, command, "deadline", when=day, zone="UTC", **{"late-per-day": per_day})
        self._note(action, "deadline", assignment, value=(day, per_day) if day else None)

    def extend(self, assignment, student):
        deadline = self.state(assignment).deadline
        if deadline and deadline[0] == PAST:
            command = ["deadline", EXTENDED, "--student", student]
            action = self._do(assignment, command, "extension", student=student, when=EXTENDED)
            self._note(action, "extend", assignment, student)

    def move(self, assignment, student):
        owned = [(work, owner) for work, owner in self.state(assignment).owners.items() if owner]
        if not owned:
            return
        work, owner = self.random.choice(owned)
        new_owner = self.random.choice([student, student, ""])
        command = ["move", work.number, new_owner or "--nobody"]
        fields = {"student": owner, "owners": new_owner, "action": "assign" if new_owner else "nobody"}
        action = self._do(assignment, command, "move", submission=work.number, **fields)
        self._note(action, "move", assignment, new_owner, work)

    def withdraw(self, _, student):
        self._note(self._do("", ["withdraw", student], "withdraw", student=student), "withdraw", student=student)

    def enrol(self, _, student):
        path = self.folder.with_name("again.csv")
        path.write_text(roster_text([student]))
        action = self._do("", ["roster", path], "roster", files={"file": (path.name, path.read_bytes())})
        self._note(action, "enrol", student=student)
        self.tokens[student] = table(self.folder / "tokens.csv")[student]["token"]

    def show(self, assignment, _):
        is_open = not self.state(assignment).is_open
        word = "now" if is_open else "never"
        self._note(self._do(assignment, ["open", word], "opening", action=word), "open", assignment, value=is_open)

    def undo(self, *_):
        """Any action that stands, even an undo."""
        undone = set()
        can_be_undone = []
        for deed in reversed(self.deeds):
            if deed.number and deed.number not in undone:
                can_be_undone.append(deed.number)
                if deed.kind == "undo":
                    undone.add(deed.value)
        if can_be_undone:
            self.take_back(self.random.choice(can_be_undone))

    def take_back(self, number):
        """Returns the number of the undo."""
        action = self._do("", ["undo", number], "undo", number=number)
        self._note(action, "undo", value=number)
        self._once_graded()
        for student, row in table(self.folder / "tokens.csv").items():
            self.tokens[student] = row["token"]
        return action

    def marks_said_to_change(self, number):
        """By that action's line in the history. An upload's count comes once the server has been quiet."""
        line = re.search(rf"^ *{number}  .*", ex8("history", "--course", self.folder), re.MULTILINE)[0]
        count = re.search(r"(\d+) marks? changed\.$", line)
        return int(count[1]) if count else None

    def standing_work(self):
        return [deed.value for deed in standing(self.deeds) if deed.kind == "work"]

    def _do(self, assignment, command, form, marker=None, files=None, **fields):
        """Returns the new action's number, or None if things were so already."""
        before = newest_action(self.course)
        if self.random.random() < 0.5:
            self.log.append(f"ex8 {' '.join(map(str, command))} for {assignment}")
            ex8(*command, *(["--assignment", assignment] if assignment else []), "--course", self.folder)
        else:
            self.log.append(f"POST {form} {fields} for {assignment}")
            path = f"a/{assignment}/{form}" if assignment else form
            reply = (marker or self.instructor).fill(path, files, **fields)
            assert reply.ok, reply.text[-1000:]
        after = newest_action(self.course)
        assert after in (before, before + 1)
        return after if after > before else None

    def _note(self, action, kind, assignment="", student="", value=None):
        deed = Deed(action, kind, assignment, student, value)
        if action:
            self.deeds.append(deed)
            return
        for name in ASSIGNMENTS:  # ex8 took it to change nothing, and the model must agree
            assert state_of([*self.deeds, deed], name) == self.state(name)

    def _mistakes(self, assignment):
        """Each student and part whose feedback shows a mistake, with its id."""
        shown = []
        for student, row in self.instructor.open(f"a/{assignment}/results.json").json()["students"].items():
            shown += [(student, int(part), each["mistake"]) for part, each in row["parts"].items() if "mistake" in each]
        return shown

    def _marker_of(self, student):
        return self.assistant if SECTIONS[student] == "mon" else self.instructor

    def _code(self, assignment):
        cells, passes, is_in_doubt = self.random.choice(ANSWERS)
        text = f"secret-{len(self.log)}-code"
        cells = [for_assignment(assignment, starting_with(cell, repr(text))) for cell in cells]
        return cells, frozenset(passes), is_in_doubt, text

    def _once_graded(self):
        """Returns the newest submission's number."""
        wait_until(lambda: not read_ungraded(self.course))
        return newest_submission(self.course)
