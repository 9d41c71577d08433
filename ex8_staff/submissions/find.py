"""Works out which files are whose. The rules are in docs/instructor.md."""

import os
import re
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.paths import STUDENT
from ex8_staff.submissions.files import File, shown, walk
from ex8_staff.submissions.names import Identity, identify, personal_words

COPY_MARK = re.compile(r" ?\(\d+\)$|[ -]+copy ?\d*$")
HANDOUT_MARKS = {"utils.py", "grader_config.json"}
SUPPORT = HANDOUT_MARKS | {"run.py", "requirements.txt", "readme.md", "timestamp.txt", "token.pkl", "submission.py"}
PACKAGE = tuple(
    f"/ex8/{path.relative_to(STUDENT).as_posix()}" for path in (*STUDENT.rglob("*.py"), *STUDENT.glob("*.json"))
)


@dataclass
class Submission:
    who: Identity
    files: list[File]
    may_be_several: bool = False  # the files' names suggest more than one person
    remarks: list[str] = field(default_factory=list)


def find_submissions(path: Path, skip: Path | None, resources: ExitStack) -> list[Submission]:
    everything = walk(path, skip, resources)
    files = [file for file in everything if not file.is_aside]
    # bob/ex8.ipynb, graded by itself, must not replace alice/ex8.ipynb.
    own_name = next((name for name in reversed(path.resolve().parts) if personal_words(name)), path.name)
    owner = identify([shown(own_name)])[shown(own_name)]
    if path.is_file() and (path.suffix.lower() != ".zip" or (owner.from_lms and own_name == path.name)):
        found = [Submission(owner, _work(files))]
    elif not (found := _students(files, 0, owner, zipped=path.is_file())):
        raise Ex8Error(f"There are no submissions in {path}.")
    _add_remarks(found)
    for submission in found:
        folder = os.path.commonprefix([file.parts[:-1] for file in submission.files])
        if folder and folder[-1] == submission.who.student:
            inside = [
                file for file in everything if file.parts[: len(folder)] == folder and file not in submission.files
            ]
            code = [file for file in inside if file.name.endswith((".py", ".ipynb")) and file.load]
            submission.files += [file for file in code if not f"/{file.name}".endswith((*PACKAGE, "/run.py"))]
    return found


def _add_remarks(submissions: list[Submission]) -> None:
    lookalikes = defaultdict(list)
    for submission in submissions:
        lookalikes[COPY_MARK.sub("", submission.who.student.casefold())].append(submission)
        if submission.who.canvas_id and any("LATE_" in file.name for file in submission.files):
            submission.remarks.append("Canvas marks it late.")
    for first, *others in (group for name, group in lookalikes.items() if personal_words(name)):
        for other in others:
            other.remarks.append(f"Kept apart from {first.who.student}. If they are one student, put both in a folder.")


def one_submission(folder: Path, resources: ExitStack) -> Submission:
    """Everything in the folder, as one student's."""
    return Submission(Identity(folder.name), _work(walk(folder, None, resources)))


def _students(files: list[File], depth: int, owner: Identity, zipped: bool) -> list[Submission]:
    """The submissions in one folder. `owner` is who it belongs to, if it turns out to be one student's."""
    entries: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if len(file.parts) > depth:
            entries[file.parts[depth]].append(file)
    if "submitted" in entries and entries.keys() & {"source", "nbgrader_config.py", "gradebook.db"}:
        return _students(entries["submitted"], depth + 1, owner, zipped)

    is_handout = zipped and bool(entries.keys() & HANDOUT_MARKS)
    entries = {name: inside for name, inside in entries.items() if _work(inside) or _is_named_folder(inside, depth)}
    people = _people(files, depth, owner.student)
    if _has_unnamed_notebook(files, depth) and (len(entries) == 1 or (is_handout and len(people) <= 1)):
        return [Submission(owner, _work(files))]

    owners = identify(entries)
    if len(entries) == 1 and any(len(file.parts) > depth + 1 for file in files):
        [(name, inside)] = entries.items()
        if not owners[name].from_lms and (not personal_words(name) or len(_people(inside, depth + 1, name)) > 1):
            return _students(inside, depth + 1, owners[name] if personal_words(name) else owner, zipped)

    groups: dict[Identity, list[File]] = defaultdict(list)
    for name, inside in entries.items():
        groups[owners[name]] += inside
    return [submission for who, inside in groups.items() for submission in _one_or_section(who, inside, depth + 1)]


def _one_or_section(who: Identity, files: list[File], depth: int) -> list[Submission]:
    if who.from_lms:
        return [Submission(who, _work(files))]
    people = _people(files, depth, who.student)
    in_subfolders = all(len(file.parts) > depth + 1 for file in _notebooks(files))
    if len(people) >= (2 if in_subfolders else 3) and not _has_unnamed_notebook(files, depth):
        return [
            replace(found, who=replace(found.who, student=f"{who.student}/{found.who.student}"))
            if not found.who.from_lms
            else found
            for found in _students(files, depth, who, zipped=False)
        ]
    repeated = len({file.parts for file in _work(files)}) < len(_work(files))
    return [Submission(who, _work(files), len(people) > 1 or repeated)]


def _work(files: list[File]) -> list[File]:
    """Without folders, and without what the handout itself supplies."""
    return [f for f in files if f.load and f.parts[-1].lower() not in SUPPORT and not f"/{f.name}".endswith(PACKAGE)]


def _notebooks(files: list[File]) -> list[File]:
    return [file for file in _work(files) if file.name.lower().endswith(".ipynb")]


def _is_named_folder(files: list[File], depth: int) -> bool:
    return any(not file.load and personal_words(file.parts[depth]) for file in files)


def _has_unnamed_notebook(files: list[File], depth: int) -> bool:
    return any(len(file.parts) == depth + 1 and not personal_words(file.parts[-1]) for file in _notebooks(files))


def _people(files: list[File], depth: int, owner: str) -> set[frozenset[str]]:
    """The different names, other than the owner's, in the paths of the notebooks."""
    own = personal_words(owner)
    return {words for file in _notebooks(files) if (words := personal_words(*file.parts[depth:]) - own)}
