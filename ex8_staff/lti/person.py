"""One of the LMS's users, as a launch or its roster describes them."""

import json
from dataclasses import dataclass
from typing import Any

from ex8.english import clipped

MAX_DETAIL = 200  # characters of a name, an email address or an id
# Custom parameters, with the variables that Canvas is to fill them from. No other LMS has these.
CANVAS_PARAMETERS = {
    "canvas_user_id": "$Canvas.user.id",
    "due_at": "$Canvas.assignment.earliestEnrollmentDueAt.iso8601",
    "sections": "$com.instructure.User.sectionNames",
    "own_sections_only": "$Canvas.course.sectionRestricted",
}


@dataclass(frozen=True)
class Person:
    """As the LMS vouches for them."""

    id: str
    roles: list[str]
    name: str = ""
    email: str = ""
    school_id: str = ""
    canvas_id: str = ""
    sections: tuple[str, ...] = ()
    is_kept_to_sections: bool = False

    @staticmethod
    def described(user: object, roles: list[Any], details: dict[str, Any], school_id: object, custom: Any) -> "Person":
        """`details` has their name and email address, and `custom` the custom parameters."""
        custom = custom or {}
        canvas_id = filled_in(custom.get("canvas_user_id"))
        return Person(
            id=clipped(str(user)),
            roles=[str(role) for role in roles],
            name=filled_in(details.get("name")),
            email=filled_in(details.get("email")),
            school_id=filled_in(school_id),
            canvas_id=canvas_id if canvas_id.isdecimal() else "",
            sections=_sections(custom.get("sections")),
            is_kept_to_sections=filled_in(custom.get("own_sections_only")).lower() == "true",
        )

    @property
    def is_a_test_user(self) -> bool:
        """Such as the one that Canvas makes for its Student View."""
        return any(role.endswith("#TestUser") for role in self.roles)

    @property
    def role(self) -> str:
        """In this class: "instructor", "assistant", "student" or nothing."""
        if self.is_a_test_user:
            return ""
        # The others are roles in the whole institution.
        in_class = [role for role in self.roles if "/membership" in role or "/" not in role]
        names = {role.rpartition("#")[2] for role in in_class}
        is_assistant = any("TeachingAssistant" in role for role in in_class)
        if "Administrator" in names:
            return "instructor"
        if "Instructor" in names and not is_assistant:  # TeachingAssistant is a kind of Instructor, so both may come
            return "instructor"
        if "Learner" in names:  # even beside TeachingAssistant, which Open edX calls students who help in its forum
            return "student"
        if is_assistant:
            return "assistant"
        return ""

    @property
    def is_staff(self) -> bool:
        return self.role in ("instructor", "assistant")

    @property
    def called(self) -> str:
        """What staff may know them by."""
        if self.name and self.email:
            return f"{self.name} ({self.email})"
        return self.name or self.email or f"User {self.id}"


def filled_in(value: object) -> str:
    """As text. Where an LMS has no value, it may send the variable's name, such as $Person.sourcedId."""
    text = str(value or "").strip()
    if text.startswith("$"):
        return ""
    return clipped(text, MAX_DETAIL)


def _sections(value: Any) -> tuple[str, ...]:
    """Canvas gives a list of names, in JSON."""
    try:
        names = json.loads(value)
    except (TypeError, ValueError):
        return ()
    if not isinstance(names, list):
        return ()
    return tuple(dict.fromkeys(clipped(str(name), MAX_DETAIL) for name in names))
