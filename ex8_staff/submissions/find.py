"""Works out which files go together, and under which name. The rules are in docs/submissions.md."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ex8.config import FILE_NAME
from ex8.errors import Ex8Error
from ex8_staff.course.lateness import UNKNOWN, read_time
from ex8_staff.course.records import Label
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.submissions.contents import (
    JUPYTER_COPY,
    different_works,
    glance,
    is_handed_in,
    is_notebook,
    nobodys_own,
    stem,
    with_supplied_marked,
)
from ex8_staff.submissions.downloads import Download, Entries, read_names
from ex8_staff.submissions.files import CHECKPOINTS, File, Parts, Unreadable, walk
from ex8_staff.textfiles import decode, shown

NBGRADER_MARKS = {"source", "nbgrader_config.py", "gradebook.db"}


@dataclass
class Found:
    label: Label
    origin: str  # where it lies
    files: dict[str, File] = field(default_factory=dict)  # by their paths in the student's own folder
    several: str = ""  # the names inside it, a line each, if they may be other people's


@dataclass(frozen=True)
class Known:
    """What the course can add to the files."""

    folder: ExerciseFolder
    is_student: Callable[[str], bool] = lambda name: False
    was_split: Callable[[str], bool] = lambda origin: False  # its contents have been graded as a class


def find_submissions(path: Path, skip: Path | None, resources: ExitStack, known: Known) -> list[Found]:
    files, path = with_supplied_marked(walk(path, skip, resources), known.folder), path.resolve()
    usual = known.folder.exercise.name
    # student-02/ex8.ipynb, graded by itself, is not another version of student-01/ex8.ipynb.
    home = next((place for place in (path, *path.parents) if stem(place.name) not in (usual, "")), path)
    name, origin = shown(home.name), shown(home.as_posix())
    label, stamp = Label(stem(name)), home / usual / "timestamp.txt"
    if stamp.is_file():  # one student's folder of nbgrader's
        label = Label(
            stem(name), "nbgrader", handed_in=_timestamp([File((name, usual, stamp.name), stamp.read_bytes)], 1, usual)
        )
    download = read_names({name: files}).get(name)
    if path.is_file() and path.suffix.lower() != ".zip" and download and download.file:
        return [Found(download.label, origin, {download.file: files[0]})]
    if download or (path.is_file() and path.suffix.lower() != ".zip"):
        return [Found(download.label if download else label, origin, own_files(files, 0))]
    finder = _Finder(shown(path.as_posix()), known, is_zip=path.is_file())
    if found := list(finder.whole(files, 0, Found(label, origin))):
        return found
    raise Ex8Error(f"There are no submissions in {path}.")


def own_files(files: list[File], depth: int) -> dict[str, File]:
    """By their paths below that depth. A zip may hold one name twice, and neither file may be lost."""
    own: dict[str, File] = {}
    for file in filter(is_handed_in, files):
        name = "/".join(file.parts[depth:]) or file.parts[-1]
        while name in own:
            name = f"again/{name}"
        own[name] = file
    return own


@dataclass
class _Finder:
    root: str
    known: Known
    is_zip: bool

    def __post_init__(self) -> None:
        self._name, self._handout_marks = self.known.folder.exercise.name, {FILE_NAME, *self.known.folder.given_scripts}
        self._notebook = f"{self._name}.ipynb"

    def whole(self, files: list[File], depth: int, owner: Found) -> Iterator[Found]:
        """The path that was named, or the one folder in it: a class, or else the owner's own work."""
        entries = self._entries(files, depth)
        names = {file.parts[depth] for file in files if len(file.parts) > depth}
        if "submitted" in entries and (names & NBGRADER_MARKS or len(entries) == 1):
            yield from self._nbgrader(entries["submitted"], depth + 1)
        elif owner.label.name == "submitted" and all(_is_folder(inside, depth) for inside in entries.values()):
            yield from self._nbgrader(files, depth)
        elif (
            self._notebook in entries
            and not self._has_students(files, depth)
            and self._is_one(files, depth, owner, names)
        ):
            several = different_works(self.known.folder, files, depth, owner.label.name)
            yield replace(owner, files=own_files(files, depth), several=_several(several))
        elif len(entries) == 1 and not read_names(entries) and self._is_wrapper(*next(iter(entries.items())), depth):
            [(name, inside)] = entries.items()
            inner = Found(Label(stem(name)), self._origin(inside[0].parts[: depth + 1]))
            yield from self.whole(inside, depth + 1, owner if stem(name) == self._name else inner)
        else:
            yield from self._class(files, depth, "")

    def _is_one(self, files: list[File], depth: int, owner: Found, names: set[str]) -> bool:
        """A folder that holds the handout's notebook is one student's, unless other work lies beside it."""
        if self.known.is_student(owner.label.name) or (self.is_zip and names & self._handout_marks):
            return not self.known.was_split(owner.origin)
        loose = [file for file in files if len(file.parts) == depth + 1 and is_handed_in(file)]
        others = [file for file in loose if JUPYTER_COPY.sub("", stem(file.parts[-1])) != self._name]
        if any(is_notebook(file) or not (file.name.endswith(".py") or names & self._handout_marks) for file in others):
            return False
        return len(different_works(self.known.folder, files, depth, owner.label.name, with_scripts=True)) <= 1

    def _is_wrapper(self, name: str, files: list[File], depth: int) -> bool:
        if not _is_folder(files, depth) or self.known.is_student(stem(name)):
            return False
        inner = self._entries(files, depth + 1)
        if (
            stem(name) == self._name
            or read_names(inner)
            or self._has_students(files, depth + 1)
            or "submitted" in inner
        ):
            return True
        return self._notebook not in inner and len(different_works(self.known.folder, files, depth + 1, stem(name))) > 1

    def _class(self, files: list[File], depth: int, prefix: str) -> Iterator[Found]:
        entries = self._entries(files, depth)
        downloaded = read_names(entries)
        yield from self._downloaded(downloaded, entries, depth)
        plain: Entries = defaultdict(list)
        for name, inside in entries.items():
            # A download comes with an index, and people keep its worksheet beside it.
            if name not in downloaded and not (downloaded and name.lower().endswith((".html", ".csv"))):
                plain[stem(name)] += inside
        self._share_out(plain, files, depth)
        works = {
            name: different_works(self.known.folder, inside, depth + 1, name)
            for name, inside in plain.items()
            if _is_folder(inside, depth)
        }
        # Where one folder holds just the handout's notebook, or most hold one piece of work, any may be one student's.
        folder_each = 2 * sum(len(names) == 1 and "/" not in names[0] for names in works.values()) >= len(works)
        folder_each |= [self._notebook] in works.values()
        has_sections = not folder_each and any(map(self._looks_like_a_class, works.values()))
        for name, inside in plain.items():
            found = Found(Label(prefix + name), self._origin(inside[0].parts[: depth + 1]))
            if name not in works:
                yield replace(found, files=own_files(inside, depth))
            elif name == "submitted":
                yield from self._nbgrader(inside, depth + 1)
            elif time := _timestamp(inside, depth + 1, self._name):
                yield replace(
                    found,
                    label=replace(found.label, route="nbgrader", handed_in=time),
                    files=own_files(inside, depth + 1),
                )
            elif self._is_section(found, inside, depth + 1, has_sections and self._may_be_a_section(works[name])):
                yield from self._class(inside, depth + 1, f"{prefix}{name}/")
            else:
                named = "\n".join(works[name][:100]) * (works[name] != [self._notebook])  # one may be misfiled
                yield replace(found, files=own_files(inside, depth + 1), several=named)

    def _is_section(self, folder: Found, files: list[File], depth: int, by_its_looks: bool) -> bool:
        if self.known.is_student(folder.label.name.rpartition("/")[2]):
            return False
        if self.known.was_split(folder.origin) or self._has_students(files, depth):
            return True
        return by_its_looks or len({entry.label for entry in read_names(self._entries(files, depth)).values()}) > 1

    def _has_students(self, files: list[File], depth: int) -> bool:
        return any(self.known.is_student(stem(name)) for name in self._entries(files, depth))

    def _downloaded(self, downloaded: dict[str, Download], entries: Entries, depth: int) -> Iterator[Found]:
        found: dict[Label, Found] = {}
        for name, entry in downloaded.items():
            inside = entries[name]
            own = found.setdefault(entry.label, Found(entry.label, self._origin((*inside[0].parts[:depth], name))))
            for path, file in own_files(inside, depth + 1).items() if entry.file is not None else ():
                path = "/".join(filter(None, [entry.file, path if len(file.parts) > depth + 1 else ""])) or path
                own.files[file.name if path in own.files else path] = file
        for own in found.values():
            # One user's files alone may be a class whose names only look like Canvas's.
            if len(found) == 1 and own.label.route == "canvas" and not self.known.is_student(own.label.lms_id):
                renamed = [replace(file, parts=tuple(path.split("/"))) for path, file in own.files.items()]
                own.several = _several(
                    [
                        name
                        for name in different_works(self.known.folder, renamed, 0, "")
                        if not name.startswith(f"{self._name}-")
                    ]
                )
            yield own

    def _nbgrader(self, files: list[File], depth: int) -> Iterator[Found]:
        """submitted/STUDENT/ASSIGNMENT/, where the other assignments are not ours."""
        has_ours = any(file.parts[depth + 1 : depth + 2] == (self._name,) for file in files)
        for name, inside in self._entries(files, depth).items():
            ours = [f for f in inside if not has_ours or len(f.parts) <= depth + 2 or f.parts[depth + 1] == self._name]
            if any(map(is_handed_in, ours)) or not any(map(is_handed_in, inside)):
                label = Label(stem(name), "nbgrader", handed_in=_timestamp(ours, depth + 1, None))
                yield Found(label, self._origin(inside[0].parts[: depth + 1]), own_files(ours, depth + 1))

    def _entries(self, files: list[File], depth: int) -> Entries:
        """The names in one folder that may be someone's. An empty folder counts, so that it gets a row."""
        entries: Entries = defaultdict(list)
        for file in files:
            if len(file.parts) > depth:
                entries[file.parts[depth]].append(file)

        def counts(name: str, inside: list[File]) -> bool:
            if name in nobodys_own(self.known.folder) or (File((name,), None).is_aside and _is_folder(inside, depth)):
                return False
            return any(map(is_handed_in, inside)) or (name != self._name and _is_folder(inside, depth))

        return {name: inside for name, inside in entries.items() if counts(name, inside)}

    def _share_out(self, plain: Entries, files: list[File], depth: int) -> None:
        """Among loose files, a checkpoint goes with its notebook, and a helper with the one that imports it."""
        loose = [file for file in files if len(file.parts) == depth + 1 and is_handed_in(file)]
        for file in files:
            if file.parts[depth:-1] == (CHECKPOINTS,) and (name := JUPYTER_COPY.sub("", stem(file.parts[-1]))) in plain:
                plain[name].append(file)
        for script in (
            file for file in loose if file.name.endswith(".py") and not glance(file, self.known.folder).has_an_attempt
        ):
            users = {
                stem(f.parts[-1])
                for f in loose
                if is_notebook(f) and script.parts[-1] in glance(f, self.known.folder).uses
            } & plain.keys()
            if users and plain.get(stem(script.parts[-1]), [script]) == [script]:
                plain.pop(stem(script.parts[-1]), None)
                if len(users) == 1:
                    plain[users.pop()].append(script)

    def _looks_like_a_class(self, works: list[str]) -> bool:
        in_folders = len({name.partition("/")[0] for name in works if "/" in name})
        return self._notebook not in works and (len(works) >= 3 or in_folders == len(works) == 2)

    def _may_be_a_section(self, works: list[str]) -> bool:
        """Among sections, a folder with one named notebook is a small section."""
        return self._looks_like_a_class(works) or (
            len(works) == 1 and works[0].partition("/")[0] not in (self._notebook, self._name)
        )

    def _origin(self, parts: Parts) -> str:
        return "/".join((self.root, *parts))


def _is_folder(files: list[File], depth: int) -> bool:
    return any(not file.load or len(file.parts) > depth + 1 for file in files)


def _timestamp(files: list[File], depth: int, assignment: str | None) -> str:
    """When nbgrader collected it. What lies deeper, or in a zip, the student wrote."""
    times = set()
    for file in files:
        is_there = file.parts[depth + 1 :] == ("timestamp.txt",) and assignment in (None, file.parts[depth])
        if is_there and file.load and not any(part.lower().endswith(".zip") for part in file.parts[depth - 1 :]):
            times.add(UNKNOWN)
            with suppress(Unreadable):
                times = times - {UNKNOWN} | {read_time(decode(file.load()[:100]))}
    return UNKNOWN if len(times) > 1 else "".join(times)


def _several(works: list[str]) -> str:
    return "\n".join(works[:100]) if len(works) > 1 else ""
