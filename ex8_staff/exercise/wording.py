"""What a written question asks, in the handout's words."""

import json
import re

from ex8.written import STUB
from ex8_staff.exercise.folder import SOURCE, ExerciseFolder
from ex8_staff.exercise.source import SOLUTION


def wording_of(folder: ExerciseFolder, question: str) -> str:
    """The Markdown from below its heading to the place for the answer, or to the next heading."""
    lines = _text_lines(folder)
    headings = [place for place, line in enumerate(lines) if line.startswith("#")]
    for start, end in zip(headings, [*headings[1:], len(lines)], strict=False):
        if re.search(rf"\b{question}\b", lines[start]):
            section = "\n".join(lines[start + 1 : end])
            return section.partition(STUB)[0].strip()
    return ""


def _text_lines(folder: ExerciseFolder) -> list[str]:
    lines = []
    for cell in json.loads((folder.path / SOURCE).read_bytes())["cells"]:
        if cell["cell_type"] == "markdown":
            lines += SOLUTION.sub(STUB, "".join(cell["source"])).split("\n")
            lines.append("")
    return lines
