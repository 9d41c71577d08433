"""Points a student to the part that comes next, with a link to its heading."""

import os
import re
import sys
from html import escape
from pathlib import Path
from urllib.parse import quote

from ex8.kernel import current_kernel
from ex8.parts import PartId
from ex8.saved import cells_of

BLUE = "#2b6cb0"
AMBER = "#e5a000"
STYLE = (
    "border-left: 4px solid {colour}; background-color: {colour}22; padding: 0.5em 1em; max-width: 54em; "
    "scroll-margin: 6em 0"
)
SCRIPT = Path(__file__).with_suffix(".js")


def point_to(part: PartId, title: str, notebook: Path, remark: str = "") -> None:
    """Say that this part is next."""
    _point("Next", BLUE, part, title, notebook, remark)


def point_back_to(part: PartId, title: str, notebook: Path, remark: str) -> None:
    """Say that this part was tried and fails, in a way that cannot be taken for progress."""
    _point("Not passed yet", AMBER, part, title, notebook, remark)


def say_all_done() -> None:
    """For when no part is left."""
    text = "Every part is done."
    _show(text, f"<b>{text}</b>", BLUE)


def _point(lead: str, colour: str, part: PartId, title: str, notebook: Path, remark: str) -> None:
    """The part's name is a link if one of the notebook's headings has it."""
    name = f"Part {part}" if isinstance(part, int) else f"Question {part}"
    label = f"{name}: {title}"
    link = escape(label)
    heading = _heading_naming(name, notebook)
    if heading:
        anchor = quote(heading.replace(" ", "-"), safe=":")  # as Jupyter names a heading
        link = f'<a href="#{anchor}" target="_self" style="text-decoration: underline">{link}</a>'
    _show(f"{lead}: {label}. {remark}".strip(), f"<b>{lead}: {link}.</b> {escape(remark)}", colour)


def _heading_naming(name: str, notebook: Path) -> str:
    for cell in cells_of(notebook):
        found = re.search(rf"^#+ +({name}\b.*)", cell.source, re.MULTILINE)
        if found:
            return found[1].strip()
    return ""


def _show(text: str, html: str, colour: str) -> None:
    if os.environ.get("NBGRADER_EXECUTION"):  # nobody is watching, and the script would end up in a feedback page
        return
    if not current_kernel():
        print(text)
        return
    style = STYLE.format(colour=colour)
    box = f'<div class="ex8-next" style="{style}">{html}<script>{SCRIPT.read_text(encoding="utf-8")}</script></div>'
    sys.modules["IPython.display"].display({"text/html": box, "text/plain": text}, raw=True)
