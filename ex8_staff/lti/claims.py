"""Reads what a launch's token says: who is launching, and what their class offers."""

from typing import Any

from dateutil.parser import isoparse

from ex8.english import clipped
from ex8_staff.lti.person import Person, filled_in

CORE = "https://purl.imsglobal.org/spec/lti/claim/"
ROSTER_SERVICE = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
MARKS_SERVICE = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
ASSIGNMENT_PARAMETER = "ex8_assignment"  # a custom parameter, which the LMS keeps with a link


class Claims:
    """Of a token whose signature has been checked. If it names no person or no class, making this raises."""

    def __init__(self, claims: dict[str, Any]) -> None:
        self._claims = claims
        self.person = self._person()
        context = claims[f"{CORE}context"]
        self.class_id = clipped(str(context["id"]))
        self.class_title = clipped(str(context.get("title") or ""))
        self.product = filled_in(self._part(f"{CORE}tool_platform", "product_family_code"))
        self.nonce = clipped(str(claims.get("nonce")))

    @property
    def roster_url(self) -> str | None:
        """Where the class's roster can be fetched, if the LMS offers it."""
        return self._part(ROSTER_SERVICE, "context_memberships_url")

    @property
    def column_url(self) -> str:
        """The address for marks of the link that was opened, if it is graded."""
        return _text(self._part(MARKS_SERVICE, "lineitem"))

    @property
    def link_title(self) -> str:
        """What the LMS calls the link that was opened."""
        title = self._part(f"{CORE}resource_link", "title") or self._part(f"{CORE}resource_link", "id")
        return clipped(str(title))

    @property
    def named_assignment(self) -> str:
        """The one that a teacher chose for the link. A link that was added by its address names none."""
        return clipped(_text(self._part(f"{CORE}custom", ASSIGNMENT_PARAMETER)))

    @property
    def due(self) -> float | None:
        """A student's own due date or, for a teacher, the earliest. 0 if there is none; None if it is not told."""
        written = self._part(f"{CORE}custom", "due_at")
        if written == "":
            return 0
        try:
            moment = isoparse(filled_in(written))
        except ValueError:
            return None
        return moment.timestamp() if moment.tzinfo else None

    @property
    def return_url(self) -> str:
        """Where a teacher's browser takes the link that they are adding to the LMS."""
        return str(self._part(DEEP_LINKING, "deep_link_return_url"))

    def _person(self) -> Person:
        claims = self._claims
        school_id = self._part(f"{CORE}lis", "person_sourcedid")
        return Person.described(claims["sub"], claims[f"{CORE}roles"], claims, school_id, claims.get(f"{CORE}custom"))

    def _part(self, claim: str, name: str) -> Any:
        """None if the claim, or that part of it, is missing."""
        parts = self._claims.get(claim) or {}
        return parts.get(name)


def _text(value: object) -> str:
    return str(value or "").strip()
