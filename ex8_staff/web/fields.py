"""The types of a handler's parameters: what a form or an address may hold."""

from typing import Annotated

from fastapi import Depends, Form, Query, Request
from pydantic import AfterValidator, BeforeValidator, Field
from starlette.datastructures import FormData

from ex8.english import clipped
from ex8.errors import Ex8Error


def tidied(text: str) -> str:
    """Without the spaces round it, and without NUL, which PostgreSQL cannot store."""
    return text.replace("\0", "").strip()


def _zero_if_empty(value: object) -> object:
    return value or 0


Text = Annotated[str, AfterValidator(tidied)]
WholeNumber = Annotated[int, Field(ge=0, lt=10**9), BeforeValidator(_zero_if_empty)]

FormText = Annotated[Text, Form()]
FormWholeNumber = Annotated[WholeNumber, Form()]
QueryText = Annotated[Text, Query()]
QueryWholeNumber = Annotated[WholeNumber, Query()]
TickedStudents = Annotated[tuple[str, ...], Form(alias="student")]


async def sent_form(request: Request) -> FormData:
    """The whole form, for fields whose names depend on the exercise, such as `points-3`."""
    return await request.form()


SentForm = Annotated[FormData, Depends(sent_form)]


def text_field(form: FormData, name: str) -> str:
    """Empty if the form has no such text."""
    value = form.get(name)
    if isinstance(value, str):
        return tidied(value)
    return ""


def typed_number(text: str, what: str) -> float | None:
    """With a decimal point or comma, or None if nothing was typed. `what` names the field in a refusal."""
    if not text:
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise Ex8Error(f"{what} should be a number, not {clipped(text, 30)!r}.") from None
