"""What a notebook sends to the endpoint, and the work that is stored for it."""

from typing import Annotated

from fastapi import HTTPException
from pydantic import BaseModel, Field, StringConstraints

from ex8.claims import Claim
from ex8.pictures import Album, used_in
from ex8.written import within_limit
from ex8_staff.formats.submissions.files import Unreadable
from ex8_staff.formats.submissions.outputs import cleaned
from ex8_staff.formats.submissions.read import MAX_CELLS, MAX_FILES, check_limits, tidied
from ex8_staff.model.work import Cell, Work

ModulePath = Annotated[str, StringConstraints(pattern=r"^([\w -][\w .-]*/){0,10}[\w -][\w .-]*\.py$", max_length=200)]


class Code(BaseModel):
    cells: list[str] = Field(max_length=MAX_CELLS, description="What the kernel ran, in order.")
    assignment: str = Field("", max_length=255, description="The name of the exercise.")
    modules: dict[ModulePath, str] = Field({}, max_length=MAX_FILES, description="The student's own files, by path.")
    answers: dict[Annotated[str, StringConstraints(pattern=r"^q\d{1,3}$")], str] = Field(
        {}, max_length=MAX_FILES, description="To the written questions, by name."
    )
    pictures: dict[str, str] = Field({}, description="In base64, by the id that an answer gives as picture:ID.")
    claims: list[Claim] = Field([], description="The parts that passed the self-check. They never earn a point.")


def work_from(code: Code) -> Work:
    """What is stored for it. Code that is over the limits is refused."""
    cells = [Cell(f"cell [{number}]", tidied(source)) for number, source in enumerate(code.cells, 1)]
    work = Work()
    if cells:
        work.notebooks["The notebook"] = [cell for cell in cells if cell.source]
    album = Album()
    work.answers = {}  # they come apart from the notebook, even if there are none
    for name, text in code.answers.items():
        without_pictures = album.take_from(text)
        work.answers[name] = within_limit(tidied(without_pictures))
    for name, encoded in used_in(work.answers, code.pictures).items():
        album.keep(name, encoded)
    work.pictures = album.pictures
    work.claims = cleaned(code.claims)
    for name, text in code.modules.items():
        work.scripts[name] = tidied(text)
    try:
        check_limits([*(cell.source for cell in cells), *work.scripts.values()])
    except Unreadable as problem:
        raise HTTPException(413, f"the submission {problem}") from None
    return work
