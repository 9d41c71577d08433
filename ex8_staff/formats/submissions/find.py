"""Works out which files go together, and under which name. The table in docs/submissions.md lists the layouts."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from ex8.errors import Ex8Error
from ex8_staff.formats.lms.names import Download
from ex8_staff.formats.submissions import collected, layout
from ex8_staff.formats.submissions.contents import files_by_path, stem, with_supplied_marked
from ex8_staff.formats.submissions.files import File
from ex8_staff.formats.submissions.items import Item, downloads_among
from ex8_staff.formats.submissions.layout import CourseFacts
from ex8_staff.formats.submissions.loose_files import group_by_name
from ex8_staff.formats.submissions.pieces import pieces_of_work
from ex8_staff.formats.submissions.walking import is_zip, walk
from ex8_staff.model.records import Label
from ex8_staff.textfiles import shown

MAX_PIECES_NAMED = 100


@dataclass
class Found:
    """The files that are filed under one name."""

    label: Label
    origin: str  # where it lies
    files: dict[str, File] = field(default_factory=dict)  # by their paths in the student's folder
    names_inside: str = ""  # the names inside it, a line each, if they may be other people's


def find_submissions(path: Path, skip: Path | None, resources: ExitStack, course: CourseFacts) -> list[Found]:
    """Every submission in a folder, a zip or one file, except in `skip`. They can be read until `resources` closes."""
    files = with_supplied_marked(walk(path, skip, resources), course.handout)
    everything = Item(files, depth=0)
    path = path.resolve()
    named_path = _nearest_with_a_name(path, course.exercise)
    name = shown(named_path.name)
    origin = shown(named_path.as_posix())
    is_one_file = path.is_file() and not is_zip(path)

    download = downloads_among({name: everything}).get(name)
    if download and download.file and is_one_file:
        return [Found(download.label, origin, {download.file: files[0]})]
    if download:
        return [Found(download.label, origin, files_by_path(files, 0))]
    label = _label_of(named_path, course.exercise)
    if is_one_file:
        return [Found(label, origin, files_by_path(files, 0))]

    finder = _Finder(shown(path.as_posix()), course, is_in_a_zip=path.is_file())
    found = list(finder.in_top_folder(everything, label, origin))
    if not found:
        raise Ex8Error(f"There are no submissions in {path}.")
    return found


def _nearest_with_a_name(path: Path, exercise: str) -> Path:
    """The path itself or, if that is just called ex8, the folder that it is in."""
    for place in (path, *path.parents):
        if stem(place.name) not in (exercise, ""):
            return place
    return path


def _label_of(path: Path, exercise: str) -> Label:
    """For the path as one student's work. It may be their folder in nbgrader's submitted/."""
    name = shown(path.name)
    timestamp = path / exercise / collected.TIMESTAMP
    if not timestamp.is_file():
        return Label(stem(name))
    student = Item([File((name, exercise, timestamp.name), timestamp.read_bytes)], depth=1)
    return Label(stem(name), "nbgrader", handed_in=collected.collection_time(student, exercise))


@dataclass
class _Finder:
    """Goes down through the folders. layout.py says what each one is."""

    root: str  # the path that the instructor named
    course: CourseFacts
    is_in_a_zip: bool

    def in_top_folder(self, folder: Item, label: Label, origin: str) -> Iterator[Found]:
        """The path that was named, or a folder that it wraps. `label` and `origin` apply if it is one student's."""
        items = layout.possible_submissions(folder, self.course)
        has_nbgraders_files = not collected.COURSE_FILES.isdisjoint(folder.children())

        if collected.SUBMITTED in items and (has_nbgraders_files or len(items) == 1):
            yield from self._in_submitted(items[collected.SUBMITTED])
        elif label.name == collected.SUBMITTED and all(item.is_folder for item in items.values()):
            yield from self._in_submitted(folder)
        elif layout.is_one_students(folder, label.name, origin, self.course, self.is_in_a_zip):
            pieces = pieces_of_work(folder, label.name, self.course.handout)
            yield Found(label, origin, files_by_path(folder.files, folder.depth), _named_if_several(pieces))
        elif self._is_only_a_wrapper(items):
            name, wrapper = items.popitem()
            if stem(name) == self.course.exercise:  # that name says nothing, so the outer one stays
                yield from self.in_top_folder(wrapper, label, origin)
            else:
                yield from self.in_top_folder(wrapper, Label(stem(name)), self._origin(wrapper))
        else:
            yield from self._in_class(folder, prefix="")

    def _is_only_a_wrapper(self, items: dict[str, Item]) -> bool:
        if len(items) != 1 or downloads_among(items):
            return False
        [name] = items
        return layout.is_wrapper(items[name], name, self.course)

    def _in_class(self, folder: Item, prefix: str) -> Iterator[Found]:
        """A folder that holds several students. `prefix` names the sections that it lies in."""
        items = layout.possible_submissions(folder, self.course)
        downloads = downloads_among(items)
        yield from self._in_download(items, downloads)

        others = {}
        for name, item in items.items():
            # A download comes with an index, and people keep its worksheet beside it.
            is_paperwork = bool(downloads) and name.lower().endswith((".html", ".csv"))
            if name not in downloads and not is_paperwork:
                others[name] = item
        yield from self._by_their_names(group_by_name(others, folder, self.course.handout), prefix)

    def _by_their_names(self, items: dict[str, Item], prefix: str) -> Iterator[Found]:
        """Files and folders that people named. Each is a student's, or a section."""
        pieces = {}
        for name, item in items.items():
            if item.is_folder:
                pieces[name] = pieces_of_work(item, name, self.course.handout)
        likely_sections = layout.folders_that_look_like_sections(pieces, self.course)

        for name, item in items.items():
            label = Label(prefix + name)
            origin = self._origin(item)
            collected_at = collected.collection_time(item, self.course.exercise)
            if not item.is_folder:
                yield Found(label, origin, files_by_path(item.files, item.depth - 1))
            elif name == collected.SUBMITTED:
                yield from self._in_submitted(item)
            elif collected_at:
                label = Label(label.name, "nbgrader", handed_in=collected_at)
                yield Found(label, origin, files_by_path(item.files, item.depth))
            elif layout.holds_several_students(item, name, origin, self.course, name in likely_sections):
                yield from self._in_class(item, prefix=f"{label.name}/")
            else:
                found = Found(label, origin, files_by_path(item.files, item.depth))
                if pieces[name] != [self.course.notebook]:  # even one piece may be named for a classmate
                    found.names_inside = _named(pieces[name])
                yield found

    def _in_download(self, items: dict[str, Item], downloads: dict[str, Download]) -> Iterator[Found]:
        """Files and folders that an LMS named. Those with the same label are one submission."""
        by_label: dict[Label, Found] = {}
        for name, download in downloads.items():
            if download.label not in by_label:
                by_label[download.label] = Found(download.label, self._origin(items[name]))
            if download.file is not None:
                _add_downloaded(by_label[download.label], items[name], download.file)

        for label, found in by_label.items():
            # One unknown user's files, all alone, may be a class whose names only look like Canvas's.
            if len(by_label) == 1 and label.route == "canvas" and not self.course.is_student(label.lms_id):
                found.names_inside = _named_if_several(self._pieces_in_canvas_files(found))
            yield found

    def _pieces_in_canvas_files(self, found: Found) -> list[str]:
        """By the names that the student gave them. Canvas calls a second upload ex8-1.ipynb, which is no new piece."""
        files = []
        for path, file in found.files.items():
            files.append(replace(file, parts=tuple(path.split("/"))))
        pieces = pieces_of_work(Item(files, depth=0), "", self.course.handout)
        return [piece for piece in pieces if not piece.startswith(f"{self.course.exercise}-")]

    def _in_submitted(self, submitted: Item) -> Iterator[Found]:
        """nbgrader's folder. If no assignment there has the exercise's name, all are taken to be this one."""
        has_the_exercise = collected.has_assignment(submitted, self.course.exercise)
        for name, student in layout.possible_submissions(submitted, self.course).items():
            work = student
            if has_the_exercise:
                work = collected.without_other_assignments(student, self.course.exercise)
            if student.has_anything_handed_in and not work.has_anything_handed_in:
                continue  # they handed in other assignments only
            label = Label(stem(name), "nbgrader", handed_in=collected.collection_time(work))
            yield Found(label, self._origin(student), files_by_path(work.files, work.depth))

    def _origin(self, item: Item) -> str:
        return "/".join((self.root, *item.path))


def _add_downloaded(found: Found, item: Item, students_name: str) -> None:
    """Adds the item's files, under the name that the student gave it in place of the LMS's."""
    for path, file in files_by_path(item.files, item.depth).items():
        is_inside_the_item = len(file.parts) > item.depth
        if students_name and is_inside_the_item:
            path = f"{students_name}/{path}"
        elif students_name:
            path = students_name
        if path in found.files:  # neither may be lost
            path = file.name
        found.files[path] = file


def _named(pieces: list[str]) -> str:
    return "\n".join(pieces[:MAX_PIECES_NAMED])


def _named_if_several(pieces: list[str]) -> str:
    return _named(pieces) if len(pieces) > 1 else ""
