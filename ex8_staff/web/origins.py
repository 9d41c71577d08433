"""Where a form that several pages share goes back to."""

from typing import Annotated

from fastapi import Depends, Form

from ex8_staff.web.fields import FormWholeNumber, Text
from ex8_staff.web.responses import link


class FormOrigin:
    """The page that a form was on."""

    def __init__(self, page: Annotated[Text, Form(alias="from")] = "", at: FormWholeNumber = 0) -> None:
        self.page = page
        self.at = at

    def address(self, student: str = "") -> str:
        """Of that page or, in the queue, of what now stands in its place."""
        if self.page == "student" and student:
            return link("student", id=student)
        if self.page == "review":
            return link("review", at=self.at)
        return "review-all"


Origin = Annotated[FormOrigin, Depends()]
