"""Work that was graded again under a better name replaces what was stored before.

That happens when the same files are graded with a section, or a doubtful folder's files are graded one by one.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from ex8_staff.model.records import Submission


@dataclass
class Refiled:
    kept: list[Submission]
    former_names: dict[int, set[str]]  # by the id of a submission that replaced others


def without_replaced(files: list[Submission]) -> Refiled:
    copies: dict[tuple[str, str], list[Submission]] = defaultdict(list)
    sources: dict[str, set[str]] = defaultdict(set)  # by name
    for file in files:
        if file.origin:
            copies[file.origin, file.digest].append(file)
            sources[file.label.name].add(file.source)
    split = split_folders({file.origin for file in files})

    refiled = Refiled([], defaultdict(set))
    for file in files:
        replacements = [other for other in copies[file.origin, file.digest] if _replaces(other, file, sources)]
        for other in replacements:
            refiled.former_names[other.id].add(file.label.name)
        was_split = bool(file.names_inside) and file.origin in split
        if not replacements and not was_split:
            refiled.kept.append(file)
    return refiled


def split_folders(origins: set[str]) -> set[str]:
    """The folders whose contents have been graded as several submissions."""
    submissions_below: Counter[str] = Counter()
    for origin in origins:
        for slash in re.finditer("/", origin):
            submissions_below[origin[: slash.start()]] += 1
    return {folder for folder, count in submissions_below.items() if count > 1}


def _replaces(other: Submission, file: Submission, sources: dict[str, set[str]]) -> bool:
    """Both are the same files from the same place."""
    if other.label.name.endswith(f"/{file.label.name}"):
        return True
    if not (file.section and other.section):
        return False
    # They were graded with two sections, so one was mistyped: the one where another folder's work has the same name.
    return len(sources[file.label.name]) > 1 and len(sources[other.label.name]) == 1
