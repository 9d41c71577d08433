"""The one step that every notebook takes on its way to students.

Only ### BEGIN SOLUTION regions are cut from a cell's text. Whatever else nbgrader or otter would hide is refused.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from ex8.errors import Ex8Error
from ex8_staff.exercise.folder import SOURCE

BEGIN = "BEGIN SOLUTION"
END = "END SOLUTION"
GIVEN_TEXT = (".py", ".md")

# Other metadata may hold anything: otter keeps its tests there, widgets their state, and Colab a cell's old outputs.
NOTEBOOK_METADATA = {"kernelspec", "language_info"}
CELL_METADATA = {"nbgrader", "deletable", "editable", "tags", "jupyter", "collapsed", "scrolled", "slideshow"}
TELLING_TAG = re.compile(r"solution|^hidden$|otter_ignore", re.IGNORECASE)

_REGION = (
    r"(BEGIN|END)[ \t_-]*"
    r"(SOLUTION([ \t]+NO[ \t]+PROMPT)?|HIDDEN[ \t_-]*TESTS?|MARK(ING)?[ \t_-]*SCHEME"
    r"|TEST[ \t]*CONFIG|TESTS|QUESTION|PROMPT|IGNORE|PLUGIN)\b"
)
# In small letters these are ordinary words too, so they count only where they stand alone.
MARKERS = (
    re.compile(rf"\b{_REGION}"),
    re.compile(rf"^\W*{_REGION}\W*$", re.IGNORECASE),
    re.compile(r"#\s*(SOLUTION\b|(HASHED\s+)?AUTOTEST\b|ASSIGNMENT\s+CONFIG|(HIDDEN|IGNORE|SEED)\W*$)"),
    re.compile(r"^\s*(\*\*|<strong>)solution:?(\*\*|</strong>)", re.IGNORECASE),
)
MARKERS_IN_CODE = (
    *MARKERS,
    re.compile(rf"#\s*({_REGION}|solution(\s+no\s+prompt)?)\W*$", re.IGNORECASE),
    re.compile(r"^\s*#+\s*(hidden(\s*tests?)?|ignore|assignment\s+config)\W*$", re.IGNORECASE),
)


def problems_in_source(notebook: NotebookNode) -> Iterator[str]:
    """Each answer that would reach students."""
    for place, cell in enumerate(notebook.cells, 1):
        try:
            shown = _outside_solutions(cell.source)
        except ValueError as error:
            yield f"{SOURCE}, cell {place} {error}."
            continue
        marker = _marker_in(shown, cell.cell_type != "markdown") or _marker_on(cell)
        if marker:
            yield (
                f"{SOURCE}, cell {place} has {marker}, but students would see it all. Put an answer between "
                f"### {BEGIN} and ### {END}, a rubric or a test in exercise.py, and delete the rest."
            )


def releasable(source: NotebookNode) -> NotebookNode:
    """Strip it, in place, until its solution regions are all that students may not see."""
    _refuse(list(problems_in_source(source)))
    return _stripped(source)


def given_content(place: str, path: Path) -> bytes:
    """A given file as students get it. Their code can read the file itself while it is graded, so nothing is cut."""
    content = path.read_bytes()
    suffix = path.suffix.lower()
    problems = []
    if suffix == ".ipynb":
        notebook = _read_notebook(place, content)
        for number, cell in enumerate(notebook.cells, 1):
            marker = _marker_in(cell.source, cell.cell_type != "markdown") or _marker_on(cell)
            if marker:
                problems.append(f"{place}, cell {number} has {marker}, but students are given that file whole.")
        _refuse(problems)
        return f"{nbformat.writes(_stripped(notebook))}\n".encode()
    if suffix in GIVEN_TEXT:
        for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
            if marker := _marker_in(line, is_code=suffix == ".py"):
                _refuse([f"{place}, line {number} has {marker}, but students are given that file whole."])
    return content


def _read_notebook(place: str, content: bytes) -> NotebookNode:
    try:
        return nbformat.reads(content.decode(), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError):
        raise Ex8Error(f"The exercise gives students {place}, which is not a notebook.") from None


def _refuse(problems: list[str]) -> None:
    if problems:
        raise Ex8Error("\n  ".join(["The exercise is not ready:", *problems]))


def _outside_solutions(source: str) -> str:
    """What nbgrader leaves of a cell. A ValueError says what is wrong with its regions."""
    shown = []
    is_inside = False
    unpaired = f"needs one ### {END} for each ### {BEGIN}"
    for line in source.split("\n"):
        if BEGIN in line:
            if is_inside:
                raise ValueError(unpaired)
            if re.search(r"\w", line.partition(BEGIN)[0]):
                raise ValueError(f"needs ### {BEGIN} on a line of its own")
            is_inside = True
        elif END in line:
            if not is_inside:
                raise ValueError(unpaired)
            is_inside = False
        elif not is_inside:
            shown.append(line)
    if is_inside:
        raise ValueError(unpaired)
    return "\n".join(shown)


def _marker_in(text: str, is_code: bool) -> str:
    for line in text.split("\n"):
        for pattern in MARKERS_IN_CODE if is_code else MARKERS:
            if found := pattern.search(line):
                return f'"{found[0].strip()}"'
    return ""


def _marker_on(cell: NotebookNode) -> str:
    """Metadata that calls the whole cell an answer."""
    for tag in cell.metadata.get("tags", []):
        if TELLING_TAG.search(tag):
            return f'the tag "{tag}"'
    if cell.metadata.get("nbgrader", {}).get("solution") and BEGIN not in cell.source:
        return "nbgrader's label for an answer"
    return ""


def _stripped(notebook: NotebookNode) -> NotebookNode:
    _keep_only(notebook.metadata, NOTEBOOK_METADATA)
    for cell in notebook.cells:
        _keep_only(cell.metadata, CELL_METADATA)
        if cell.cell_type == "code":
            cell.outputs = []
            cell.execution_count = None
        if "attachments" in cell:
            shown = unquote(_outside_solutions(cell.source))
            _keep_only(cell.attachments, {name for name in cell.attachments if _shows(shown, name)})
    return notebook


def _shows(text: str, attachment: str) -> bool:
    return bool(re.search(rf"attachment:{re.escape(unquote(attachment))}(?![\w.-])", text))


def _keep_only(values: NotebookNode, names: set[str]) -> None:
    for name in set(values) - names:
        del values[name]
