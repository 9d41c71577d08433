"""The links among which a teacher chooses when they add an assignment to the LMS. LTI calls that deep linking."""

from typing import Any, NamedTuple

from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from ex8_staff.gradebook.book import Gradebook
from ex8_staff.lti.claims import ASSIGNMENT_PARAMETER


class SignedLink(NamedTuple):
    """The link to one assignment."""

    assignment: str
    title: str
    token: str


def signed_links(message: Any, books: list[Gradebook], launch_url: str) -> list[SignedLink]:
    """One for each of these assignments, in reply to the teacher's launch."""
    return [_signed_link(message, book, _link_title(book, books), launch_url) for book in books]


def _link_title(book: Gradebook, books: list[Gradebook]) -> str:
    """No two assignments get the same, or their activities would look alike in the LMS."""
    title = book.policy.folder.exercise.title
    titles = [each.policy.folder.exercise.title for each in books]
    return title if titles.count(title) == 1 else f"{title} ({book.assignment.name})"


def _signed_link(message: Any, book: Gradebook, title: str, launch_url: str) -> SignedLink:
    name = book.assignment.name
    column = LineItem().set_score_maximum(book.policy.full_marks).set_label(title)
    link = _LinkInANewWindow().set_url(launch_url).set_title(title).set_lineitem(column)
    link.set_custom_params({ASSIGNMENT_PARAMETER: name})
    return SignedLink(name, title, message.get_deep_link().get_response_jwt([link]))


class _LinkInANewWindow(DeepLinkResource):
    """In the LMS's frame, a launch needs a further click."""

    def to_dict(self) -> dict[str, object]:
        """The library leaves the window out."""
        return super().to_dict() | {"window": {"targetName": "_blank"}}
