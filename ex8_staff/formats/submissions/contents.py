"""What kind of file each one is: the handout's, a student's, a notebook, a helper."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ex8.config import FILE_NAME
from ex8.judging.keyfile import KEY_FILE
from ex8_staff.exercise.folder import ExerciseFolder
from ex8_staff.formats.submissions.files import File

ENDINGS = re.compile(r"(\.(ipynb|py|zip|pdf|html?|txt|json|docx?|md|png|jpe?g|rar|7z|tar|t?gz))+$", re.IGNORECASE)
JUPYTER_COPY = re.compile(r"(-Copy\d+|-checkpoint)+$")
SUPPLIED = {FILE_NAME, KEY_FILE, "run.py", "requirements.txt", "readme.md", "timestamp.txt", "token.pkl"}
# Each starts with fixed text, which makes it quick to find among saved pictures.
IMPORT = re.compile(rb"import [^\n\\#;]*")
FROM_IMPORT = re.compile(rb"from [\w.]+ import")
RUN = re.compile(rb"%run [^\n\\]*")


@dataclass(frozen=True)
class FileSummary:
    """What a search of a file's text shows, without parsing it."""

    may_hold_answers: bool  # it defines one of the exercise's functions, or is too damaged to tell
    files_used: frozenset[str]  # the names of the files that it may import or run


@lru_cache(maxsize=10_000)
def summarise(file: File, handout: ExerciseFolder) -> FileSummary:
    """Reads the file once, however often it is asked about."""
    content = file.content_if_readable()
    may_hold_answers = _is_damaged(file, content) or _defines_an_answer(content, handout)
    return FileSummary(may_hold_answers, _files_used(content))


def _is_damaged(file: File, content: bytes) -> bool:
    is_cut_short = is_notebook(file) and not content.rstrip().endswith(b"}")
    is_not_utf8 = b"\0" in content[:4]
    return is_cut_short or is_not_utf8


def _defines_an_answer(content: bytes, handout: ExerciseFolder) -> bool:
    for function in handout.exercise.answers:
        for definition in (rf"def +{function}\b", rf"class +{function}\b", rf"{function} *="):
            if re.search(definition.encode(), content):
                return True
    return False


def _files_used(content: bytes) -> frozenset[str]:
    """Any word after `import` or `%run` may name one."""
    imports = b" ".join(IMPORT.findall(content) + FROM_IMPORT.findall(content)).decode(errors="replace")
    runs = b" ".join(RUN.findall(content)).decode(errors="replace")
    names = set(re.findall(r"[\w.-]+", runs))
    for module in re.findall(r"[\w-]+", f"{imports} {runs}"):
        names.add(f"{module}.py")
    return frozenset(names)


def stem(name: str) -> str:
    """A name less its ending. Only known endings go, or j.doe and j.roe would be one student."""
    return ENDINGS.sub("", name) or name


def original_stem(name: str) -> str:
    """The stem of the file that Jupyter copied: ex8-Copy1.ipynb and ex8-checkpoint.ipynb both give ex8."""
    return JUPYTER_COPY.sub("", stem(name))


def with_supplied_marked(files: list[File], handout: ExerciseFolder) -> list[File]:
    """Sets `is_supplied` on the handout's files, but not on the scripts beside the notebook, which may be edited."""
    given = tuple(f"/{name}" for name in handout.given_files if name not in handout.given_scripts)
    # The handout's ex8/ package, whichever version it is.
    packages = {file.parts[:-1] for file in files if file.parts[-2:] == ("ex8", "grader.py")}

    marked = []
    for file in files:
        is_in_a_package = any(file.parts[:end] in packages for end in range(len(file.parts)))
        is_given = file.parts[-1].lower() in SUPPLIED or f"/{file.name}".endswith(given)
        if is_given or (is_in_a_package and not is_notebook(file)):
            file = replace(file, is_supplied=True)
        marked.append(file)
    return marked


def is_support_script(name: str, handout: ExerciseFolder) -> bool:
    """Whether it is a script that students may edit, but that is never a submission by itself."""
    return name in handout.given_scripts or name == "submission.py"


def is_handed_in(file: File) -> bool:
    """Not a folder, nor something that came with the handout. In a side folder, only code counts."""
    if not file.load or file.is_supplied:
        return False
    return not file.is_aside or file.name.endswith((".ipynb", ".py"))


def is_notebook(file: File) -> bool:
    """Goes by its name alone."""
    return bool(file.load) and file.name.lower().endswith(".ipynb")


def files_by_path(files: list[File], depth: int) -> dict[str, File]:
    """Those that were handed in, by their paths less the first `depth` parts."""
    by_path: dict[str, File] = {}
    for file in files:
        if not is_handed_in(file):
            continue
        path = "/".join(file.parts[depth:]) or file.parts[-1]
        while path in by_path:  # a zip may hold one name twice, and neither file may be lost
            path = f"again/{path}"
        by_path[path] = file
    return by_path
