"""What a notebook sends to the endpoint, and the work that is stored for it."""

from typing import Annotated

from fastapi import HTTPException
from pydantic import BaseModel, Field, StringConstraints

from ex8.english import clipped
from ex8.written import MAX_ANSWER
from ex8_staff.submissions.files import Unreadable
from ex8_staff.submissions.read import MAX_CELLS, MAX_FILES, check_limits, tidied
from ex8_staff.submissions.work import Cell, Work

ModulePath = Annotated[str, StringConstraints(pattern=r"^([\w -][\w .-]*/){0,10}[\w -][\w .-]*\.py$", max_length=200)]


class Code(BaseModel):
    cells: list[str] = Field(max_length=MAX_CELLS, description="What the kernel ran, in order.")
    modules: dict[ModulePath, str] = Field({}, max_length=MAX_FILES, description="The student's own files, by path.")
    answers: dict[Annotated[str, StringConstraints(pattern=r"^q\d{1,3}$")], str] = Field(
        {}, max_length=MAX_FILES, description="To the written questions, by name."
    )


def work_from(code: Code) -> Work:
    cells = [Cell(f"cell [{number}]", tidied(source)) for number, source in enumerate(code.cells, 1)]
    work = Work({"The notebook": [cell for cell in cells if cell.source]} if cells else {})
    work.answers = {name: clipped(tidied(text), MAX_ANSWER) for name, text in code.answers.items()}
    for name, text in code.modules.items():
        work.scripts[name] = tidied(text)
    try:
        check_limits([*(cell.source for cell in cells), *work.scripts.values()])
    except Unreadable as problem:
        raise HTTPException(413, f"the submission {problem}") from None
    return work
