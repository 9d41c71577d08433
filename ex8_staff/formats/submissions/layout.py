"""Decides whether a folder is one student's or holds several, as "What PATH can be" in docs/submissions.md says."""

from collections.abc import Callable
from dataclasses import dataclass

from ex8.config import FILE_NAME
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.contents import is_notebook, is_support_script, original_stem, stem
from ex8_staff.formats.submissions.files import SIDE_FOLDERS
from ex8_staff.formats.submissions.items import Item, downloads_among
from ex8_staff.formats.submissions.pieces import pieces_of_work


@dataclass(frozen=True)
class CourseFacts:
    """What the course knows that the files do not say."""

    handout: ExerciseFolder
    is_student: Callable[[str], bool] = lambda name: False  # whether that id is on the roster
    was_split: Callable[[str], bool] = lambda origin: False  # whether that folder has been graded as a class

    @property
    def exercise(self) -> str:
        """The exercise's name, such as ex8."""
        return self.handout.exercise.name

    @property
    def notebook(self) -> str:
        """The name of the handout's notebook."""
        return f"{self.exercise}.ipynb"


def possible_submissions(folder: Item, course: CourseFacts) -> dict[str, Item]:
    """What lies directly in the folder and may be someone's, by name. An empty folder counts, so it gets a row."""
    items = {}
    for name, item in folder.children().items():
        if is_support_script(name, course.handout):
            continue
        if item.is_folder and name.lower() in SIDE_FOLDERS:
            continue
        if item.has_anything_handed_in or (item.is_folder and name != course.exercise):
            items[name] = item
    return items


def holds_a_roster_id(folder: Item, course: CourseFacts) -> bool:
    """Whether a file or folder directly in it is named with a roster id."""
    return any(course.is_student(stem(name)) for name in possible_submissions(folder, course))


def is_one_students(folder: Item, name: str, origin: str, course: CourseFacts, is_in_a_zip: bool) -> bool:
    """For the path that the instructor named: it holds the handout's notebook, and nobody else's work beside it."""
    if course.notebook not in possible_submissions(folder, course) or holds_a_roster_id(folder, course):
        return False

    handout_files = {FILE_NAME, *course.handout.given_scripts}
    is_a_whole_handout = not handout_files.isdisjoint(folder.children())
    if course.is_student(name) or (is_in_a_zip and is_a_whole_handout):
        return not course.was_split(origin)

    for file in folder.loose_files:
        if original_stem(file.parts[-1]) == course.exercise:
            continue
        if is_notebook(file):
            return False
        if not file.name.endswith(".py") and not is_a_whole_handout:  # such as another student's PDF
            return False
    return len(pieces_of_work(folder, name, course.handout, always_count_scripts=True)) <= 1


def is_wrapper(item: Item, name: str, course: CourseFacts) -> bool:
    """Whether a folder that is alone in its parent only wraps the class or the handout, as zips often have it."""
    if not item.is_folder or course.is_student(stem(name)):
        return False
    if stem(name) == course.exercise:
        return True
    inside = possible_submissions(item, course)
    if downloads_among(inside) or holds_a_roster_id(item, course) or "submitted" in inside:
        return True
    if course.notebook in inside:
        return False
    return len(pieces_of_work(item, stem(name), course.handout)) > 1


def holds_several_students(folder: Item, name: str, origin: str, course: CourseFacts, looks_like_it: bool) -> bool:
    """For a folder in a class. The roster, an earlier grading and a download's names all count before its looks."""
    if course.is_student(name):
        return False
    if course.was_split(origin) or holds_a_roster_id(folder, course):
        return True
    downloads = downloads_among(possible_submissions(folder, course))
    people = {download.label for download in downloads.values()}
    return len(people) > 1 or looks_like_it


def folders_that_look_like_sections(pieces_by_folder: dict[str, list[str]], course: CourseFacts) -> set[str]:
    """Of folders that lie side by side, those whose pieces of work alone suggest several students."""
    if _look_like_single_students(list(pieces_by_folder.values()), course):
        return set()
    sections = {name for name, pieces in pieces_by_folder.items() if _looks_like_a_class(pieces, course)}
    if not sections:
        return set()
    # Beside a folder of several students, one that holds only student-01.ipynb is a section of one.
    for name, pieces in pieces_by_folder.items():
        if len(pieces) == 1 and _first_part(pieces[0]) not in (course.notebook, course.exercise):
            sections.add(name)
    return sections


def _look_like_single_students(folders: list[list[str]], course: CourseFacts) -> bool:
    """One folder holds just the handout's notebook, or at least half hold one loose piece of work."""
    if [course.notebook] in folders:
        return True
    with_one_piece = [pieces for pieces in folders if len(pieces) == 1 and "/" not in pieces[0]]
    return len(with_one_piece) >= len(folders) / 2


def _looks_like_a_class(pieces: list[str], course: CourseFacts) -> bool:
    """Three or more pieces of work, or two in separate subfolders, unless it has the handout's notebook."""
    if course.notebook in pieces:
        return False
    subfolders = {_first_part(piece) for piece in pieces if "/" in piece}
    return len(pieces) >= 3 or len(subfolders) == 2


def _first_part(path: str) -> str:
    return path.partition("/")[0]
