"""What a folder's files say about how many people's work it holds."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ex8.config import FILE_NAME
from ex8.judging.keyfile import KEY_FILE
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.submissions.files import File, Unreadable

ENDINGS = re.compile(r"(\.(ipynb|py|zip|pdf|html?|txt|json|docx?|md|png|jpe?g|rar|7z|tar|t?gz))+$", re.IGNORECASE)
JUPYTER_COPY = re.compile(r"(-Copy\d+|-checkpoint)+$")
SUPPLIED = {FILE_NAME, KEY_FILE, "run.py", "requirements.txt", "readme.md", "timestamp.txt", "token.pkl"}
# Each starts with fixed text, which makes it quick to find among saved pictures.
IMPORTS = [re.compile(pattern) for pattern in (rb"import [^\n\\#;]*", rb"from [\w.]+ import")]
RUNS = re.compile(rb"%run [^\n\\]*")


@dataclass(frozen=True)
class Glance:
    """What a file's text shows without parsing it."""

    has_an_attempt: bool  # or may have: a notebook that cannot be read
    uses: frozenset[str]  # the names of the files that it may import or run


@lru_cache(maxsize=10_000)
def glance(file: File, folder: ExerciseFolder) -> Glance:
    answers = [pattern.encode() for name in folder.exercise.tasks for pattern in (rf"def +{name}\b", rf"{name} *=")]
    try:
        content = file.load() if file.load else b""
    except Unreadable:
        content = b""
    imported = b" ".join(line for pattern in IMPORTS for line in pattern.findall(content)).decode(errors="replace")
    run = b" ".join(RUNS.findall(content)).decode(errors="replace")
    modules = {f"{name}.py" for name in re.findall(r"[\w-]+", f"{imported} {run}")}
    is_damaged = is_notebook(file) and not content.rstrip().endswith(b"}") or b"\0" in content[:4]
    return Glance(
        is_damaged or any(re.search(answer, content) for answer in answers),
        frozenset({*modules, *re.findall(r"[\w.-]+", run)}),
    )


def stem(name: str) -> str:
    """Only known endings go, or j.doe and j.roe would be one student."""
    return ENDINGS.sub("", name) or name


def with_supplied_marked(files: list[File], folder: ExerciseFolder) -> list[File]:
    """The scripts beside the notebook are not marked, since students may edit them."""
    given = tuple(f"/{name}" for name in folder.given_files if name not in folder.given_scripts)
    engines = {file.parts[:-1] for file in files if file.parts[-2:] == ("ex8", "grader.py")}  # of any version

    def is_supplied(file: File) -> bool:
        in_engine = any(file.parts[:end] in engines for end in range(len(file.parts))) and not is_notebook(file)
        return in_engine or file.parts[-1].lower() in SUPPLIED or f"/{file.name}".endswith(given)

    return [replace(file, is_supplied=True) if is_supplied(file) else file for file in files]


def nobodys_own(folder: ExerciseFolder) -> set[str]:
    """Files that may be edited, but are never a submission by themselves."""
    return {*folder.given_scripts, "submission.py"}


def is_handed_in(file: File) -> bool:
    """Not a folder, nor something that came with the handout."""
    if not file.load or file.is_supplied:
        return False
    return not file.is_aside or file.name.endswith((".ipynb", ".py"))


def is_notebook(file: File) -> bool:
    return bool(file.load) and file.name.lower().endswith(".ipynb")


def different_works(
    folder: ExerciseFolder, files: list[File], depth: int, owner: str, with_scripts: bool = False
) -> list[str]:
    """The names, below this depth, of files that could each be a whole submission.

    Jupyter's copies of a notebook count as one. What another file imports or runs is part of that file, and so are
    the scripts around the handout's own notebook.
    """
    code = [f for f in files if is_handed_in(f) and not f.is_aside and f.name.lower().endswith((".ipynb", ".py"))]
    with_scripts |= not any(file.parts[depth:] == (f"{folder.exercise.name}.ipynb",) for file in code)
    candidates = [f for f in code if is_notebook(f) or (with_scripts and f.parts[-1] not in nobodys_own(folder))]
    if len(candidates) > 1:
        used = {name for file in code for name in glance(file, folder).uses - {file.parts[-1]}}
        candidates = [file for file in candidates if glance(file, folder).has_an_attempt and file.parts[-1] not in used]
    works: dict[tuple[str, ...], str] = {}
    for file in candidates:
        path = [JUPYTER_COPY.sub("", stem(part)) for part in file.parts[depth:]]
        works.setdefault(
            tuple(part for part in path if part not in (folder.exercise.name, owner)), "/".join(file.parts[depth:])
        )
    return sorted(works.values())
