"""What a file's or a folder's name says about whose it is."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

CANVAS = re.compile(r"(?:LATE_)?(?P<name>[^_]*)(?:_LATE)?_(?P<id>\d+)_(?:(?P<file>\d+)_.+|(?:text|link)\.html)")
MOODLE = re.compile(r"(?P<name>.*)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)(?:_.*)?")
ENDINGS = re.compile(r"(\.(ipynb|py|zip|pdf|html?|txt|json|docx?|md|png|jpe?g|rar|7z|tar|t?gz))+$", re.IGNORECASE)
# Words that name the assignment, a version or a pile of submissions, and so no person.
IMPERSONAL = re.compile(
    r"(?<![^\W_])(?:(?:ex|exercise|assignment|homework|hw|ps|lab|week|untitled|copy|draft|version|v|attempt|try"
    r"|final|part)(?:[ _-]?\d{1,2})?|of|my|old|new|latest|backup|blank|original|fixed|done|solved|solutions?|answers?"
    r"|work|scratch|notes|test|notebook|handout|main|submitted|submissions?|class|students|downloads|files)"
    r"(?![^\W_])|\(\d+\)"
)


@dataclass(frozen=True)
class Identity:
    student: str
    name: str = ""
    email: str = ""
    canvas_id: str | None = None
    moodle_id: str | None = None

    @property
    def from_lms(self) -> bool:
        return bool(self.canvas_id or self.moodle_id)


def stem(name: str) -> str:
    """Only known endings go, or j.doe and j.roe would be one student."""
    return ENDINGS.sub("", name) or name


def personal_words(*names: str) -> frozenset[str]:
    text = IMPERSONAL.sub(" ", " / ".join(map(stem, names)).lower())
    return frozenset(word for word in re.findall(r"[^\W_]+", text) if not (len(word) == 1 and word.isdigit()))


def identify(entries: Iterable[str]) -> dict[str, Identity]:
    """Who owns each of the entries of one folder."""
    canvas = {entry: CANVAS.fullmatch(entry) for entry in entries}
    # Canvas numbers every file differently. Names such as lab_2026_08_x only look like its own.
    file_numbers = Counter(match["file"] for match in canvas.values() if match and match["file"])
    found = {}
    for entry, match in canvas.items():
        if moodle := MOODLE.fullmatch(entry):
            found[entry] = Identity(f"{moodle['name']}_{moodle['id']}", moodle["name"], moodle_id=moodle["id"])
        elif match and _is_canvas(match, file_numbers):
            # An anonymous download's number is not the user's id.
            found[entry] = Identity(
                f"{match['name']}_{match['id']}",
                canvas_id=f"anon-{match['id']}" if match["name"] == "anon" else match["id"],
            )
        else:
            found[entry] = Identity(stem(entry))
    return found


def _is_canvas(match: re.Match[str], file_numbers: Counter[str]) -> bool:
    dated = re.fullmatch(r"20\d\d", match["id"]) and re.fullmatch(r"[01]\d", match["file"] or "")
    return not dated and file_numbers[match["file"]] <= 1 and bool(personal_words(match["name"]) or not match["name"])
